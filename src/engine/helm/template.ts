import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { toError } from '../../kube/errors.ts';
import { stringifyJson } from '../../kube/json.ts';
import { parseDocuments, type ManifestDocument } from '../../kube/manifests.ts';
import { isRecord, type KubeObject } from '../../kube/objects.ts';
import { ChartError, type ChartRequest } from '../render/contract.ts';
import { HelmFailure, type HelmSession } from './command.ts';

export interface Capabilities {
  kubeVersion: string;
  /** Both `apps/v1` and `apps/v1/Deployment`. */
  apiVersions: string[];
}

const MAX_RELEASE_NAME = 53;
const HIDDEN = 'the details are hidden because the values hold data from a Secret';
const TEMPLATE_POSITION =
  /^(?:template: |(?:execution|parse) error at \(|YAML parse error on )?([\w./-]+\/templates\/[\w./-]+(?::\d+){0,2})/;

export function checkReleaseName(name: string): void {
  if (name.length > MAX_RELEASE_NAME || !/^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/.test(name)) {
    throw new ChartError(
      'render',
      `${JSON.stringify(name)} is not a Helm release name (at most ${MAX_RELEASE_NAME} lowercase letters, digits, ` +
        "dashes and dots); change helm.releaseName, or the instance's name, which is its default",
    );
  }
}

/** Runs `helm template`, which keeps CRDs, drops hooks, and finds nothing with `lookup`. */
export async function templateChart(
  { directory, run }: HelmSession,
  archive: Buffer,
  request: ChartRequest,
  { kubeVersion, apiVersions }: Capabilities,
): Promise<string> {
  const chart = join(directory, 'chart.tgz');
  await writeFile(chart, archive);
  const args = [
    ...['template', '--include-crds', '--no-hooks', '--values=-'],
    `--namespace=${request.namespace}`,
    `--kube-version=${kubeVersion}`,
    ...apiVersions.map((apiVersion) => `--api-versions=${apiVersion}`),
    ...['--', request.releaseName, chart],
  ];
  try {
    return await run(args, stringifyJson(request.values));
  } catch (error) {
    if (!(error instanceof HelmFailure)) throw error;
    throw new ChartError('render', request.confidential ? positionOnly(error.message) : error.message);
  }
}

export function decodeOutput(output: string, { confidential }: ChartRequest): KubeObject[] {
  try {
    return parseDocuments(output).map(checkedObject);
  } catch (error) {
    const reason = confidential ? HIDDEN : toError(error).message;
    throw new ChartError('decode', `the chart's output is not a list of Kubernetes objects: ${reason}`);
  }
}

function checkedObject({ object, document }: ManifestDocument): KubeObject {
  const identity = [object.apiVersion, object.kind, isRecord(object.metadata) && object.metadata.name];
  if (identity.every((field) => typeof field === 'string' && field)) return object as KubeObject;
  throw new Error(`document ${document} needs apiVersion, kind and metadata.name`);
}

function positionOnly(message: string): string {
  if (message.startsWith("values don't meet")) return `the values do not meet the chart's schema; ${HIDDEN}`;
  const position = TEMPLATE_POSITION.exec(message)?.[1];
  return `the chart failed${position ? ` at ${position}` : ''}; ${HIDDEN}`;
}
