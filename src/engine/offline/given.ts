// Puts the user's objects into the cluster, as `kubectl apply` would.
import { describeRef, identityOf, refOf, type KubeObject, type Resource } from '../../kube/objects.ts';
import { EDIT_ROLE } from '../authority.ts';
import { explainRead } from '../explain.ts';
import { mergeFieldSets } from '../field-coverage.ts';
import { withoutStringData } from '../wanted.ts';
import { formatPath, type Flaw } from './conform.ts';
import { editRole } from './edit-role.ts';
import { takeStock } from './holdings.ts';
import { definitionsIn } from './kinds.ts';
import { controllerOf, follow } from './owners.ts';
import { checkMetadata, merge, validate, withoutFields } from './server.ts';
import type { Run } from './state.ts';

export interface Rejection extends Flaw {
  /** One of the `objects` that were given. */
  object: KubeObject;
  message: string;
}

/** The API server would refuse some of the objects that were given. */
export class RejectedError extends Error {
  readonly rejections: readonly Rejection[];

  constructor(rejections: readonly Rejection[]) {
    super(rejections.map(({ message }) => message).join('\n'));
    this.rejections = rejections;
  }
}

/** A field that one of these set, and that the file no longer has, goes when the file is applied. */
const APPLIERS = new Set([
  'kubectl',
  'kubectl-client-side-apply',
  'helm',
  'kustomize-controller',
  'helm-controller',
  'argocd-controller',
]);

const MANAGED_BY = 'app.kubernetes.io/managed-by';

export interface Checked {
  object: KubeObject;
  resource: Resource;
}

/** Each object in its namespace and with its defaults. Rejects with a RejectedError. */
export async function checkGiven({
  objects,
  world,
  namespace,
}: Pick<Run, 'objects' | 'world' | 'namespace'>): Promise<Checked[]> {
  world.define(objects.flatMap(definitionsIn));
  const checked: Checked[] = [];
  const rejections: Rejection[] = [];
  for (const given of objects) {
    const flaws: Flaw[] = [];
    const resource = await world.resolve(given).catch((error: unknown) => {
      flaws.push({ path: [], problem: explainRead(error).message });
    });
    checkMetadata(given, flaws);
    const object = validate(given, world.schemaOf(given), flaws);
    for (const { path, problem } of flaws) {
      const message = `${describeRef(refOf(given))}: ${`${formatPath(path)} ${problem}`.trim()}`;
      rejections.push({ object: given, path, problem, message });
    }
    if (!resource || flaws.length > 0) continue;
    const metadata = {
      ...object.metadata,
      namespace: resource.namespaced ? given.metadata.namespace || namespace : undefined,
    };
    delete metadata.managedFields;
    checked.push({ resource, object: withoutStringData({ ...object, metadata }) });
  }
  if (rejections.length > 0) throw new RejectedError(rejections);
  return checked;
}

export async function putGiven(run: Run, checked: Checked[]): Promise<void> {
  const { world, cluster } = run;
  if (!cluster) world.put(identityOf(EDIT_ROLE), editRole(run.objects), undefined);
  for (const { object, resource } of checked) {
    const key = identityOf(refOf(object));
    // An exported owner's status would freeze it, or say what it did elsewhere.
    if (controllerOf(run, object)) delete object.status;
    const live = await cluster?.get(resource, refOf(object));
    const stored = world.put(
      key,
      cluster ? await layOver(run, resource, live, object) : object,
      live ?? run.given.get(key),
    );
    run.given.set(key, stored);
    follow(run, stored, resource);
  }
  if (!cluster) takeStock(run, run.given.values());
}

async function layOver(run: Run, resource: Resource, live: KubeObject | undefined, object: KubeObject) {
  const { name, namespace, labels, annotations } = object.metadata;
  const metadata = { name, namespace, labels, annotations };
  if (!live) return { ...object, metadata };
  const entries = (await run.cluster!.metadata(resource, refOf(object)))?.metadata.managedFields ?? [];
  const applied = entries.filter(({ manager = '' }) => APPLIERS.has(manager)).map(({ fieldsV1 = {} }) => fieldsV1);
  const kept = withoutFields(live, applied.reduce(mergeFieldSets, {}));
  // Helm adds this label as it installs, so it is not in the files.
  if (live.metadata.labels?.[MANAGED_BY] === 'Helm') metadata.labels = { [MANAGED_BY]: 'Helm', ...labels };
  // An owner's spec is taken whole: the file says what it is to be, whoever wrote it before.
  if (run.owners.has(identityOf(refOf(object)))) delete kept.spec;
  return merge(kept, { ...object, metadata });
}
