// From what the user gave to a settled cluster, for every command that needs one.
import { ownDefinitions } from '../apis/definitions.ts';
import { controllersFor } from '../apis/index.ts';
import { RejectedError } from '../engine/offline/given.ts';
import { builtInResources, KUBERNETES_VERSION } from '../engine/offline/kinds.ts';
import { isInvented } from '../engine/offline/server.ts';
import { currentOf, settle, type Settled } from '../engine/offline/settle.ts';
import type { SettleOptions } from '../engine/offline/state.ts';
import { describeOwner, MARKS_ANNOTATION, OWNER_LABEL, says } from '../engine/marks.ts';
import { createRenderer } from '../engine/render/renderer.ts';
import { kindText } from '../engine/record.ts';
import { once } from '../gotemplate/lazy.ts';
import { copyOf, identityOf, refOf, type KubeObject, type ObjectMeta, type Resource } from '../kube/objects.ts';
import { tuneForBulk } from './bulk.ts';
import type { ClusterFlags } from './connection.ts';
import { readInputs, type InputOptions } from './inputs.ts';
import { placeOfField, type Input } from './locate.ts';
import { InputError, type Problem } from './problem.ts';
import { DEFAULT_RELEASE, settingsFor, type ReleaseFlags } from './release.ts';
import { note, someOf, withProgress } from './terminal.ts';

export interface InputFlags extends InputOptions, ReleaseFlags, ClusterFlags {
  filename?: string[];
  cluster?: boolean;
}

export type Setup = Pick<SettleOptions, 'settings' | 'namespace'> & Partial<SettleOptions>;

/** Random functions derive from this when there is no cluster's key, so their results are the same each time. */
const STAND_IN_KEY = 'tenon';
export const definitions = once(ownDefinitions);

export function readFlaggedInputs(paths: string[], flags: InputFlags, releaseNamespace?: string): Promise<Input[]> {
  const chartNamespace = flags.namespace ?? flags.releaseNamespace ?? releaseNamespace ?? DEFAULT_RELEASE.namespace;
  return readInputs([...(flags.filename ?? []), ...paths], { ...flags, chartNamespace });
}

export async function readRequiredInputs(paths: string[], flags: InputFlags, releaseNamespace?: string) {
  const inputs = await readFlaggedInputs(paths, flags, releaseNamespace);
  if (inputs.length > 0) return inputs;
  const advice =
    'Give files, folders or a chart, or - for standard input. With -R, folders are read with their subfolders';
  throw new InputError([{ message: 'no objects were given', advice }]);
}

export function offlineSetup(inputs: readonly Input[], flags: InputFlags): Setup {
  const objects = inputs.map(({ object }) => object);
  return { settings: settingsFor(objects, flags), namespace: flags.namespace ?? 'default' };
}

/** Settles the inputs alone, or with `--cluster` over the live cluster, and hands the result to `use`. */
export async function withSettled<T>(
  paths: string[],
  flags: InputFlags,
  use: (settled: Settled, inputs: Input[]) => T | Promise<T>,
): Promise<T> {
  if (!flags.cluster) {
    const inputs = await readRequiredInputs(paths, flags);
    return use(await simulate(inputs, offlineSetup(inputs, flags)), inputs);
  }
  const { findInstallation, withCluster } = await import('./connection.ts');
  return withCluster(flags, async (connection) => {
    const installation = await findInstallation(connection, flags);
    const inputs = await readRequiredInputs(paths, flags, installation.settings.namespace);
    if (!installation.secretKey) noteMissingKey();
    return use(await simulate(inputs, { ...installation, namespace: connection.namespace }), inputs);
  });
}

export function noteMissingKey(): void {
  note("cannot read Tenon's key Secret, so what random functions give will differ from the cluster's");
}

export function noteGuesses({ world }: Settled, used: readonly Resource[]): void {
  for (const { kind, apiVersion, plural, namespaced } of [...world.guessed].filter((guess) => used.includes(guess))) {
    const guess = `${namespaced ? 'namespaced' : 'cluster-scoped'}, with the plural ${plural}`;
    note(`took ${kind} (${apiVersion}) to be ${guess}. To be sure, give its CRD too, or use --cluster`);
  }
}

export async function simulate(inputs: readonly Input[], setup: Setup): Promise<Settled> {
  const { settings, cluster, secretKey = STAND_IN_KEY } = setup;
  await tuneForBulk(inputs.length);
  let charts: ReturnType<typeof chartRenderer> | undefined;
  try {
    const settled = await withProgress('Rendering', (onProgress) =>
      settle({
        objects: inputs.map(({ object }) => object),
        controllers: controllersFor(settings),
        definitions: definitions(),
        render: createRenderer({ limits: settings.renderLimits, workers: false }).render,
        renderChart: async (request) => (await (charts ??= chartRenderer(cluster))).renderChart(request),
        onProgress,
        ...setup,
        secretKey,
      }),
    );
    const suspended = [...settled.owners.values()].filter(({ reached, object }) => reached && says(object, 'suspend'));
    if (suspended.length > 0)
      note(`suspended, and so left as they are: ${someOf(suspended.map(({ key }) => describeOwner(key)))}`);
    return settled;
  } catch (error) {
    throw error instanceof RejectedError ? new InputError(rejectionsIn(inputs, error)) : error;
  } finally {
    (await charts)?.close();
  }
}

export function rejectionsIn(inputs: readonly Input[], { rejections }: RejectedError): Problem[] {
  const byObject = new Map(inputs.map((input) => [input.object, input]));
  return rejections.map(({ object, path, message }) => ({
    message,
    place: placeOfField(byObject.get(object)!, path.length > 0 ? path : ['kind']),
  }));
}

async function chartRenderer(cluster: SettleOptions['cluster']) {
  const { createChartRenderer } = await import('../engine/helm/charts.ts');
  const { capabilitiesOf } = await import('../engine/helm/capabilities.ts');
  const resources = [...builtInResources(), ...definitions().map(({ resource }) => resource)];
  const builtIn = {
    kubeVersion: KUBERNETES_VERSION,
    apiVersions: resources.flatMap((kind) => [kind.apiVersion, kindText(kind)]),
  };
  return createChartRenderer({ capabilities: async () => (cluster ? capabilitiesOf(cluster.discovery) : builtIn) });
}

/** Without Tenon's bookkeeping, and without what holds a UID that only a cluster can give. */
export function presentable(object: KubeObject): KubeObject {
  const metadata: Record<string, unknown> = {};
  const { labels, annotations, ownerReferences, uid } = object.metadata;
  const isMadeUp = uid !== undefined && isInvented(uid);
  for (const field in object.metadata) {
    let shown: unknown = object.metadata[field as keyof ObjectMeta];
    if (field === 'labels') shown = without(labels, (key, text) => key === OWNER_LABEL || isInvented(text));
    else if (field === 'annotations') shown = without(annotations, (key) => key === MARKS_ANNOTATION);
    else if (field === 'ownerReferences') {
      const real = ownerReferences?.filter((reference) => !isInvented(String(reference.uid)));
      shown = real?.length ? real : undefined;
    } else if (isMadeUp && (field === 'uid' || field === 'creationTimestamp')) continue;
    if (shown !== undefined) metadata[field] = shown;
  }
  return copyOf(object, { metadata });
}

/** Nothing if it is left empty. */
function without(map: Record<string, string> | undefined, isHidden: (key: string, value: string) => boolean) {
  if (!map) return undefined;
  const keys = Object.keys(map);
  const kept = keys.filter((key) => !isHidden(key, map[key]!));
  if (kept.length === 0) return undefined;
  return kept.length === keys.length ? map : Object.fromEntries(kept.map((key) => [key, map[key]]));
}

/** What the owners apply, in an order that `kubectl apply` accepts and that does not depend on that of the files. */
export function* eachRendered({ placements }: Settled): Generator<KubeObject> {
  const sorted = [...placements.values()].map((placement) => {
    const { stage, namespace = '', kind, name } = placement.wanted;
    return { order: `${Math.min(stage, 1)} ${namespace} ${stage} ${kind} ${name}`, placement };
  });
  sorted.sort((first, second) => (first.order < second.order ? -1 : 1));
  for (const { placement } of sorted) yield presentable(placement.applied);
}

export const renderedObjects = (settled: Settled): KubeObject[] => [...eachRendered(settled)];

/** Those that were given too, all as the API server would return them. */
export function everyObject(settled: Settled): KubeObject[] {
  const given = [...settled.given].filter(([key]) => !settled.removals.has(key)).map(([, object]) => object);
  const rendered = renderedObjects(settled).filter((object) => !settled.given.has(identityOf(refOf(object))));
  return [...given, ...rendered].map((object) => presentable(currentOf(settled, object)));
}
