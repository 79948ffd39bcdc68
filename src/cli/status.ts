import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../engine/failure.ts';
import { compareText } from '../engine/listing.ts';
import { describeRef, type Kind, type KubeObject, type ObjectRef } from '../kube/objects.ts';
import { WatchCache } from '../kube/watch-cache.ts';
import { findInstallation, withCluster, type ClusterFlags, type Connection } from './connection.ts';
import { asInput, failuresOf, withoutName } from './failures.ts';
import { findKind } from './kinds.ts';
import { formatData, type DataFormat } from './output.ts';
import { print } from './print.ts';
import { addFailures, OWNER_KINDS, served, STATES, survey, unlistedFailures } from './owner-tree.ts';
import type { Cause, OwnerNode } from './owner-tree.ts';
import { InputError } from './problem.ts';
import { rehearse } from './rehearsal.ts';
import type { ReleaseFlags } from './release.ts';
import { isKind } from './templates.ts';
import { CLEAR_SCREEN, count, note, painterFor, printable, type Paint } from './terminal.ts';

export interface StatusFlags extends ClusterFlags, ReleaseFlags {
  output: DataFormat | 'text';
  allNamespaces?: boolean;
  all?: boolean;
  watch?: boolean;
}

const MOST_SHOWN = 5;
const REFRESH_MS = 1000;
const isWell = (rank: number) => rank >= STATES.indexOf('Frozen');
const isFailing = (rank: number) => rank <= STATES.indexOf('Contested');

export function status(selector: string | undefined, flags: StatusFlags): Promise<number> {
  if (flags.allNamespaces) flags.namespace = undefined;
  return withCluster(flags, async (connection) => {
    const noted = new Set<string>();
    const noteOnce = (message: string) => noted.has(message) || (noted.add(message) && note(message));
    const look = () => findRoots(connection, selector, flags, noteOnce);
    if (flags.watch) return watch(connection, flags, look);
    const roots = await look();
    await print(format(roots, flags));
    return Number(roots.some((root) => isFailing(worst(root))));
  });
}

async function watch(connection: Connection, flags: StatusFlags, look: () => Promise<OwnerNode[]>): Promise<never> {
  const events = new EventEmitter();
  const onChange = () => void events.emit('change');
  const caches = (await served(connection, OWNER_KINDS)).map((resource) => {
    const scope = { namespace: resource.namespaced ? flags.namespace : undefined, metadataOnly: true };
    return new WatchCache(connection.client, resource, {
      ...scope,
      transform: ({ metadata }) => metadata.resourceVersion,
      onChange,
    });
  });
  try {
    for (let shown: string | undefined; ; await sleep(REFRESH_MS)) {
      const changed = once(events, 'change');
      const roots = await look().catch((error: unknown) => {
        if (shown === undefined) throw error;
        note(messageOf(error));
      });
      if (!roots) continue;
      const text = format(roots, flags);
      const separator = { text: process.stdout.isTTY ? CLEAR_SCREEN : '\n', yaml: '---\n', json: '' }[flags.output];
      if (text !== shown) await print(`${shown === undefined ? '' : separator}${text}`);
      shown = text;
      await changed;
    }
  } finally {
    for (const cache of caches) cache.stop();
  }
}

async function findRoots(
  connection: Connection,
  selector: string | undefined,
  flags: StatusFlags,
  tell: (message: string) => void,
) {
  const [kindName, name] = selector?.split('/') ?? [];
  const isOwner = (kind: Kind) => OWNER_KINDS.some((own) => isKind(kind, own));
  const kind = kindName ? await findKind(connection.discovery, kindName, isOwner) : undefined;
  if (kind && !isOwner(kind)) {
    throw new InputError([
      { message: `${kind.kind} is not one of Tenon's kinds`, advice: `Try tenon why ${selector}` },
    ]);
  }
  const { nodes, unseen } = await survey(connection, kind?.namespaced === false ? undefined : flags.namespace);
  if (unseen.length > 0) tell(`you may not list ${unseen.join(', ')}, so those are left out`);
  const chosen = [...nodes.keys()].filter((node) => (!kind || isKind(node, kind)) && (!name || node.name === name));
  if (name && chosen.length === 0) throw new InputError([{ message: `${kind!.kind} ${name} does not exist` }]);
  if (chosen.length === 0) tell('there are no owners');
  for (const node of chosen) await completeFailures(node, nodes.get(node)!, connection, flags);
  const children = new Set(chosen.flatMap((node) => node.children));
  return sorted(chosen.filter((node) => !children.has(node)));
}

/** A status lists only so many failures. The rest are found by rendering the owner here, as the operator does. */
async function completeFailures(node: OwnerNode, owner: KubeObject, connection: Connection, flags: StatusFlags) {
  if (unlistedFailures(node, owner) <= 0) return;
  let cause = 'they do not fail when rendered here';
  try {
    const { settled } = await rehearse(
      [asInput(owner)],
      await findInstallation(connection, flags),
      connection.namespace,
    );
    const own = failuresOf(settled).filter((failure) => failure.owner.object.metadata.uid === owner.metadata.uid);
    addFailures(
      node,
      own.flatMap(({ namespace, message }) =>
        namespace ? { namespace, message: withoutName(message, namespace) } : [],
      ),
    );
  } catch (error) {
    cause = `cannot render them here: ${messageOf(error)}`;
  }
  const left = unlistedFailures(node, owner);
  if (left > 0)
    node.causes.push({ message: `and ${count(left, 'more namespace')}, named in the operator's log (${cause})` });
}

function worst(node: OwnerNode): number {
  return node.children.reduce((rank, child) => Math.min(rank, worst(child)), STATES.indexOf(node.state));
}

function sorted(nodes: OwnerNode[]): OwnerNode[] {
  const byName = (first: ObjectRef, second: ObjectRef) => compareText(describeRef(first), describeRef(second));
  const ranks = new Map(nodes.map((node) => [node, Math.min(worst(node), STATES.indexOf('Frozen'))]));
  return nodes
    .map((node) => ({ node, rank: ranks.get(node)! }))
    .sort((first, second) => first.rank - second.rank || byName(first.node, second.node))
    .map(({ node }) => ({ ...node, children: sorted(node.children), objects: node.objects.toSorted(byName) }));
}

function format(roots: OwnerNode[], { output, all }: StatusFlags): string {
  if (output !== 'text') return formatData(JSON.parse(JSON.stringify({ owners: roots })), output);
  const paint = painterFor(process.stdout);
  return roots
    .flatMap((root) => linesOf(root, all ? Infinity : MOST_SHOWN, paint))
    .map((line) => `${line}\n`)
    .join('');
}

function linesOf(node: OwnerNode, most: number, paint: Paint): string[] {
  const { state, reason, causes, children, objects } = node;
  const rank = STATES.indexOf(state);
  const unwell = children.filter((child) => !isWell(worst(child)));
  const well = children.slice(unwell.length);
  const branches = [
    ...[...unwell, ...well.slice(0, most)].map((child) => linesOf(child, most, paint)),
    ...(well.length > most ? [[`and ${well.length - most} more that are ready`]] : []),
    ...objects.slice(0, most).map((object) => [printable(describeRef(object))]),
    ...(objects.length > most ? [[`and ${count(objects.length - most, 'more object')} (--all lists them)`]] : []),
  ];
  const colour = isFailing(rank) ? 'red' : isWell(rank) ? 'green' : 'yellow';
  const beneath =
    unwell.length > 0
      ? `, but ${unwell.length} of its ${children.length} children ${unwell.length > 1 ? 'are' : 'is'} not ready`
      : '';
  return [
    `${paint('bold', describeRef(node))}  ${paint(colour, printable(reason ? `${state} (${reason})` : state))}${beneath}`,
    ...causes.flatMap(causeLines).map((line) => `${branches.length > 0 ? '│' : ' '}  ${paint(colour, line)}`),
    ...branches.flatMap((lines, index) => {
      const [first, rest] = index === branches.length - 1 ? ['└─ ', '   '] : ['├─ ', '│  '];
      return lines.map((line, at) => (at === 0 ? first : rest) + line);
    }),
  ];
}

function causeLines({ message, namespaces }: Cause): string[] {
  const [only, other] = namespaces ?? [];
  const text = only && !other ? message.replaceAll('<namespace>', only) : message;
  const names = namespaces?.join(', ').match(/\S.{0,98}(?:,|$)/g) ?? [];
  const where = other ? [`  in ${count(namespaces!.length, 'namespace')}:`, ...names.map((line) => `    ${line}`)] : [];
  return printable([only && !other ? `namespace ${only}: ${text}` : text, ...where].join('\n')).split('\n');
}
