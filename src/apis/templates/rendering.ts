import type { Renderers } from '../../engine/api.ts';
import { digest } from '../../engine/digest.ts';
import { Failure } from '../../engine/failure.ts';
import { says } from '../../engine/marks.ts';
import type { Reader } from '../../engine/reader.ts';
import { ChartError, RenderError, type ChartRequest, type Rendered } from '../../engine/render/contract.ts';
import { isTrusted, type Settings } from '../../engine/settings.ts';
import { refuseChartInjection } from './chart-guard.ts';
import type { Template } from './schema.ts';
import { checkRepository } from './trust.ts';

export interface Rendering extends Renderers {
  template: Template;
  reader: Reader;
  settings: Settings;
  instance: { name: string; namespace: string; labels: Record<string, string> };
  parameters: Record<string, unknown>;
  missingKey: 'error' | 'default';
  confidential?: boolean;
  guarded?: boolean;
}

const renderedSpecs = new WeakSet<Template['spec']>();

/** If so it parses, and need not be parsed again to tell. */
export const hasRendered = ({ spec }: Template): boolean => renderedSpecs.has(spec);

export async function renderTemplate(rendering: Rendering): Promise<Rendered> {
  const { spec } = rendering.template;
  const rendered = await (spec.helm
    ? renderHelm(rendering, await renderValues(rendering))
    : execute(rendering, spec.gotemplate ?? '', 'manifests'));
  renderedSpecs.add(spec);
  return rendered;
}

export function renderValues(rendering: Rendering): Promise<Rendered> {
  return execute(rendering, rendering.template.spec.helm?.valuesTemplate ?? '', 'values');
}

const isGuarded = ({ guarded, template }: Rendering) => guarded === true && !says(template, 'raw-output');

function execute(rendering: Rendering, source: string, output: 'manifests' | 'values'): Promise<Rendered> {
  const { render, settings, instance, parameters, missingKey, confidential } = rendering;
  return render({
    source,
    name: 'template',
    functions: 'sprig',
    missingKey,
    data: { parameters, instance },
    output,
    guard: isGuarded(rendering) ? 'always' : undefined,
    confidential,
    trusted: isTrusted(settings, instance.namespace),
  });
}

export async function renderHelm(rendering: Rendering, { values = {}, volatile }: Rendered): Promise<Rendered> {
  const { template, settings, instance, renderChart, confidential } = rendering;
  const { chart, releaseName, version = 'v3' } = template.spec.helm!;
  const { url, name, version: chartVersion } = chart.repository;
  checkRepository(template, settings);
  const request: ChartRequest = {
    repository: { url, name, version: chartVersion },
    credentials: await credentialsOf(rendering),
    helmVersion: version,
    releaseName: releaseName || instance.name,
    namespace: instance.namespace,
    values,
    confidential,
    trusted: isTrusted(settings, instance.namespace),
  };
  const rendered = await renderChart(request);
  if (isGuarded(rendering)) await refuseChartInjection(template, request, rendered, renderChart);
  if (!volatile) return rendered;
  // Any of the chart's objects may hold the values that change by themselves.
  const inputs = digest([volatile.digest, request.repository, request.releaseName, version]);
  return { objects: rendered.objects, volatile: { digest: inputs, objects: new Set(rendered.objects) } };
}

async function credentialsOf({ template, reader }: Rendering): Promise<Record<string, string> | undefined> {
  const name = template.spec.helm!.chart.repository.auth?.secretRef.name;
  const { namespace } = template.metadata;
  if (name === undefined) return undefined;
  const problem = (cause: string, retry = false) =>
    new Failure('AuthSecretUnavailable', `failed to get auth secret ${name} in namespace ${namespace}: ${cause}`, {
      retry,
    });
  const secret = await reader.get({ apiVersion: 'v1', kind: 'Secret', namespace, name }).catch((error: Failure) => {
    throw problem(error.message, error.retry);
  });
  if (!secret) throw problem('not found');
  const entries = Object.entries((secret.data ?? {}) as Record<string, string>);
  return Object.fromEntries(entries.map(([key, encoded]) => [key, Buffer.from(encoded, 'base64').toString()]));
}

const PREFIXES: Partial<Record<RenderError['phase'], string>> = {
  parse: 'failed to parse template: ',
  execute: 'failed to execute template: ',
};

/** Rethrows what is no fault of the template or its chart. */
export function renderFailure(error: unknown, reason: string): Failure {
  if (error instanceof RenderError)
    return new Failure(reason, `${PREFIXES[error.phase] ?? ''}${error.message}`, { cause: error });
  if (error instanceof ChartError)
    return new Failure(reason, error.message, { retry: error.phase !== 'decode', cause: error });
  if (error instanceof Failure) return new Failure(reason, error.message, { retry: error.retry });
  throw error;
}
