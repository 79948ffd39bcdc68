import { describeHold } from '../engine/brake.ts';
import { add } from '../engine/offline/shelf.ts';
import type { Settled } from '../engine/offline/settle.ts';
import { describeRef } from '../kube/objects.ts';
import { ACTIONS, changesOf, type Change } from './changes.ts';
import { findInstallation, withCluster } from './connection.ts';
import { paintDiff } from './differences.ts';
import { describeFailed, failuresOf, toProblems, withoutName, type OwnerFailure } from './failures.ts';
import { formatData, type DataFormat } from './output.ts';
import { print } from './print.ts';
import { formatProblems, type Problem } from './problem.ts';
import { rehearse } from './rehearsal.ts';
import { requireRules } from './rules.ts';
import { readRequiredInputs, type InputFlags } from './simulation.ts';
import { count, indent, painterFor, printable, someOf, type Paint } from './terminal.ts';

export interface DiffFlags extends InputFlags {
  output: DataFormat | 'text';
  all?: boolean;
}

const COLOURS = { delete: 'red', recreate: 'red', create: 'green' } as const;

export function diff(paths: string[], flags: DiffFlags): Promise<number> {
  return withCluster(flags, async (connection) => {
    const installation = await findInstallation(connection, flags);
    const hasFiles = paths.length > 0 || flags.filename;
    const inputs = hasFiles ? await readRequiredInputs(paths, flags, installation.settings.namespace) : [];
    requireRules(inputs);
    const rehearsal = await rehearse(inputs, installation, connection.namespace);
    const { settled } = rehearsal;
    const changes = await changesOf(rehearsal);
    const failures = [...failuresOf(settled), ...failedRemovals(settled)];
    const holds = [
      ...new Map([...settled.removals.values()].flatMap(({ hold }) => (hold ? [[hold.token, hold]] : []))).values(),
    ];

    if (flags.output === 'text') {
      const paint = painterFor(process.stdout);
      const warnings = holds.map((hold): Problem => ({ severity: 'warning', message: describeHold(hold) }));
      const problems = [...toProblems(failures, inputs, settled), ...warnings];
      const sections = grouped(changes).map((group) => formatGroup(group, flags, paint));
      if (problems.length > 0) sections.push(formatProblems(problems, paint));
      await print(sections.map((section) => `${section}\n`).join(''));
      process.stderr.write(`${summary(changes, failures)}\n`);
    } else {
      const listed = failures.map((failure) => ({
        owner: describeFailed(failure),
        reason: failure.reason,
        message: failure.message,
      }));
      await print(formatData({ changes, failures: listed, holds }, flags.output));
    }
    return changes.length + failures.length > 0 ? 1 : 0;
  });
}

function failedRemovals({ removals }: Settled): OwnerFailure[] {
  const failed = [...removals.values()].flatMap(({ owner, failure }) =>
    failure ? { owner, reason: failure.reason, message: failure.message } : [],
  );
  return [...new Map(failed.map((failure) => [`${failure.owner.key} ${failure.message}`, failure])).values()];
}

/** Changes that are the same stand together, and so do those that differ only in their namespace's name. */
export function grouped(changes: readonly Change[]): Change[][] {
  const groupBy = (items: readonly Change[]) => {
    const groups = new Map<string, Change[]>();
    for (const change of items) {
      const { action, apiVersion, kind, name, held, remark, diff } = change;
      add(groups, JSON.stringify([action, apiVersion, kind, name, held, remark, diff]), change);
    }
    return [...groups.values()];
  };
  const exact = groupBy(changes);
  const originals = new Map(exact.flatMap(([change, other]) => (other ? [] : [[generalised(change!), change!]])));
  const alike = groupBy([...originals.keys()]).map((group) => (group.length > 1 ? group : [originals.get(group[0]!)!]));
  const rank = ([change]: Change[]) => ACTIONS.indexOf(change!.action);
  return [...exact.filter(({ length }) => length > 1), ...alike].sort(
    (first, second) => rank(first) - rank(second) || second.length - first.length,
  );
}

function generalised(change: Change): Change {
  const namespace = change.namespace ?? (change.kind === 'Namespace' ? change.name : undefined);
  const [name, remark, diff] = [change.name, change.remark, change.diff].map(
    (text) => text && withoutName(text, namespace),
  );
  return { ...change, namespace, name: name!, remark, diff };
}

function formatGroup(group: Change[], { all }: DiffFlags, paint: Paint): string {
  const [change] = group as [Change];
  const { action, kind, name, held, remark, diff } = change;
  const most = all ? Infinity : 5;
  const subject = group.length > 1 ? `${kind} ${name}` : describeRef(change);
  const colour = COLOURS[action as keyof typeof COLOURS] ?? 'yellow';
  const lines = [paint(['bold', colour], printable(`${action} ${subject}${held ? ' (held by the brake)' : ''}`))];
  if (group.length > 1) {
    const namespaces = group.map(({ namespace = '' }) => namespace);
    lines.push(`  this change in ${count(group.length, 'namespace')}: ${someOf(namespaces, most)}`);
  }
  lines.push(
    `  by ${someOf([...new Set(group.map(({ owner }) => owner))], all ? Infinity : 2)}${remark ? `: ${remark}` : ''}`,
  );
  const body = diff === '' ? "only Tenon's own marks change\n" : paintDiff(printable(diff ?? ''), paint);
  return `${lines.join('\n')}\n${indent(body, 2)}`;
}

function summary(changes: readonly Change[], failures: readonly OwnerFailure[]): string {
  const tally = (amount: number, what: string) => (amount > 0 ? `${amount.toLocaleString('en-US')} ${what}` : []);
  const parts = [
    ...ACTIONS.toReversed().flatMap((action) =>
      tally(changes.filter((change) => change.action === action && !change.held).length, `to ${action}`),
    ),
    tally(changes.filter(({ held }) => held).length, 'held by the brake'),
    failures.length > 0 ? count(failures.length, 'failure') : [],
  ].flat();
  return parts.length > 0 ? `Plan: ${parts.join(', ')}.` : 'No changes.';
}
