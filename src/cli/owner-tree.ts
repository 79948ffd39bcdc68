// The cluster's owners as a tree, with how each is doing.
import { controllersFor } from '../apis/index.ts';
import type { ManagedResourceStatus } from '../apis/managed-resources/schema.ts';
import { conditionsOf, EngineCondition, troubleIn } from '../engine/conditions.ts';
import { defaultSettings } from '../engine/settings.ts';
import { OWNER_LABEL, readMarks, says } from '../engine/marks.ts';
import { add } from '../engine/offline/shelf.ts';
import { parseKindText, readRecord } from '../engine/record.ts';
import { UnknownKindError } from '../kube/errors.ts';
import { refOf, type Kind, type KubeObject, type ObjectRef, type Resource } from '../kube/objects.ts';
import { unlessForbidden, type Connection } from './connection.ts';
import { InputError } from './problem.ts';

export const STATES = ['Failed', 'Held', 'Contested', 'Deleting', 'Pending', 'Suspended', 'Frozen', 'Ready'] as const;

export interface Cause {
  message: string;
  /** For a ManagedResource: where it fails so. */
  namespaces?: string[];
}

export interface OwnerNode extends ObjectRef {
  state: (typeof STATES)[number];
  reason?: string;
  causes: Cause[];
  children: OwnerNode[];
  objects: ObjectRef[];
}

export const OWNER_KINDS = controllersFor(defaultSettings('', '')).map(({ kind }) => kind);

/** Those of the kinds that the cluster has. */
export async function served({ discovery }: Connection, kinds: readonly Kind[]): Promise<Resource[]> {
  const resolving = kinds.map((kind) =>
    discovery.resolve(kind).catch((error: unknown) => {
      if (error instanceof UnknownKindError) return [];
      throw error;
    }),
  );
  return (await Promise.all(resolving)).flat();
}

export interface Survey {
  /** Every owner, whether or not it is the child of another. */
  nodes: Map<OwnerNode, KubeObject>;
  /** The kinds that the user may not list. */
  unseen: string[];
}

export async function survey(connection: Connection, namespace: string | undefined): Promise<Survey> {
  const { client } = connection;
  const unseen = new Set<string>();
  const listAll = async (resources: Resource[], query: object, fallback?: string) => {
    const lists = resources.map(async (resource) => {
      const list =
        (await unlessForbidden(client.list(resource, query))) ??
        (fallback && (await unlessForbidden(client.list(resource, { ...query, namespace: fallback }))));
      if (!list) unseen.add(resource.kind);
      return list ? list.items : [];
    });
    return (await Promise.all(lists)).flat();
  };
  const installed = await served(connection, OWNER_KINDS);
  if (installed.length === 0)
    throw new InputError([{ message: 'found no Tenon in this cluster', advice: 'Check --context' }]);
  const resources = installed.filter(({ namespaced }) => namespaced || !namespace);
  const owners = await listAll(resources, { namespace });
  if (resources.every(({ kind }) => unseen.has(kind))) {
    throw new InputError([
      {
        message: "you may not list any of Tenon's kinds here",
        advice: namespace ? undefined : 'Name a namespace of yours with -n',
      },
    ]);
  }
  const kinds = new Set(owners.flatMap((owner) => readRecord(owner)?.kinds ?? []));
  const query = { labelSelector: OWNER_LABEL, metadataOnly: true };
  const rendered = await listAll(await served(connection, [...kinds].map(parseKindText)), query, namespace);

  const nodes = new Map(owners.map((owner) => [toNode(owner), owner]));
  const byUid = new Map([...nodes].map(([node, { metadata }]) => [metadata.uid, node]));
  for (const object of new Map([...rendered, ...owners].map((each) => [each.metadata.uid, each])).values()) {
    const parent = byUid.get(readMarks(object)?.uid);
    const child = byUid.get(object.metadata.uid);
    if (!child) parent?.objects.push(refOf(object));
    else if (parent && !descendsFrom(parent, child)) parent.children.push(child);
  }
  return { nodes, unseen: [...unseen] };
}

/** Marks can be forged, and must not make the tree a ring. */
function descendsFrom(node: OwnerNode, ancestor: OwnerNode): boolean {
  return node === ancestor || ancestor.children.some((child) => descendsFrom(node, child));
}

function toNode(owner: KubeObject): OwnerNode {
  const conditions = conditionsOf(owner);
  const ofType = (type: string) => conditions.find((condition) => condition.type === type);
  const failure =
    troubleIn(conditions.filter(({ type }) => !Object.hasOwn(EngineCondition, type))) ??
    conditions.find(({ type, status }) => type === 'OutputsResolved' && status === 'False');
  const [held, contested, deleting] = [EngineCondition.PruneHeld, EngineCondition.Contested, 'Deleting'].map(ofType);
  const { generation = 0, deletionTimestamp } = owner.metadata;
  const isCurrent = conditions.some(({ observedGeneration = generation }) => observedGeneration >= generation);
  const tests: [OwnerNode['state'], unknown][] = [
    ['Deleting', deletionTimestamp],
    ['Suspended', says(owner, 'suspend')],
    ['Pending', !isCurrent],
    ['Failed', failure],
    ['Held', held],
    ['Contested', contested],
    ['Frozen', ofType('Synced')?.reason === 'Frozen'],
  ];
  const state = tests.find(([, holds]) => holds)?.[0] ?? 'Ready';
  const byNamespace = (owner.status as ManagedResourceStatus | undefined)?.failures;
  const causes: Cause[] = [
    ...(byNamespace?.map(({ message, namespaces }) => ({ message, namespaces })) ?? []),
    ...[byNamespace ? undefined : failure, held, contested, deleting].flatMap((found) =>
      found ? { message: found.message } : [],
    ),
  ];
  if (state === 'Pending') causes.unshift({ message: 'the operator has not reported on this version yet' });
  return { ...refOf(owner), state, reason: (failure ?? held ?? contested)?.reason, causes, children: [], objects: [] };
}

/** How many failing namespaces a ManagedResource's status had no room for. */
export function unlistedFailures({ causes }: OwnerNode, owner: KubeObject): number {
  const { failedCount = 0 } = (owner.status ?? {}) as ManagedResourceStatus;
  return causes.reduce((left, { namespaces = [] }) => left - namespaces.length, failedCount);
}

/** Adds failures that the status does not list. */
export function addFailures(node: OwnerNode, failures: { namespace: string; message: string }[]): void {
  const listed = new Set(node.causes.flatMap(({ namespaces = [] }) => namespaces));
  const groups = new Map(node.causes.flatMap(({ message, namespaces }) => (namespaces ? [[message, namespaces]] : [])));
  for (const { namespace, message } of failures) if (!listed.has(namespace)) add(groups, message, namespace);
  const grouped = [...groups].flatMap(([message, namespaces]) =>
    namespaces.length > 0 ? { message, namespaces } : [],
  );
  node.causes = [...grouped, ...node.causes.filter(({ namespaces }) => !namespaces)];
}
