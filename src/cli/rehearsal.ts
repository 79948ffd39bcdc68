// Settles files over the live cluster, with the accounts' rights and the API server's verdict on every write.
import { writerOf } from '../engine/offline/apply.ts';
import { DryRuns, type Verdict } from '../engine/offline/dry-run.ts';
import { permitByRbac, RBAC_KINDS } from '../engine/offline/rights.ts';
import type { Settled } from '../engine/offline/settle.ts';
import type { Wanted } from '../engine/wanted.ts';
import { inParallel } from '../kube/parallel.ts';
import { unlessForbidden, type Installation } from './connection.ts';
import type { Input } from './locate.ts';
import { noteMissingKey, simulate } from './simulation.ts';
import { isKind } from './templates.ts';
import { count, note, withProgress } from './terminal.ts';

export interface Rehearsal {
  settled: Settled;
  verdictOn: (wanted: Wanted) => Verdict | undefined;
}

const PARALLEL_DRY_RUNS = 16;

export async function rehearse(inputs: Input[], installation: Installation, namespace: string): Promise<Rehearsal> {
  const { cluster } = installation;
  const permit = (await mayReadRbac(installation)) ? permitByRbac : undefined;
  if (!permit) note("cannot list the cluster's roles and bindings, so missing RBAC may go unnoticed");
  if (!installation.secretKey) noteMissingKey();
  const rightsChange = inputs.some(({ object }) => RBAC_KINDS.some((kind) => isKind(object, kind)));
  const dryRuns = new DryRuns(cluster, rightsChange);
  const verdicts = new Map<string, Verdict>();
  const verdictOn = ({ key, hash }: Wanted) => verdicts.get(`${key} ${hash}`);

  // A refusal fails its owner, which then prunes nothing, so the cluster settles differently.
  for (;;) {
    const refusal = (wanted: Wanted) => verdictOn(wanted)?.failure;
    const settled = await simulate(inputs, { ...installation, namespace, permit, refusal });
    const due = [...settled.placements.values()].filter(
      ({ action, wanted }) => action !== 'keep' && !verdictOn(wanted),
    );
    let done = 0;
    await withProgress('Checking with the API server', (advance) =>
      inParallel(due, PARALLEL_DRY_RUNS, async (placement) => {
        const { key, hash } = placement.wanted;
        verdicts.set(`${key} ${hash}`, await dryRuns.check(placement, writerOf(settled, placement.unit)));
        advance(++done, due.length - done);
      }),
    );
    if (due.some(({ wanted }) => refusal(wanted))) continue;
    const unchecked = [...verdicts.values()].filter(({ forbidden }) => forbidden).length;
    if (unchecked > 0)
      note(`you may not dry-run ${count(unchecked, 'write')}, so invalid and immutable fields may go unnoticed`);
    return { settled, verdictOn };
  }
}

async function mayReadRbac({ cluster: { client, discovery } }: Installation): Promise<boolean> {
  const firstPages = RBAC_KINDS.map(async (kind) =>
    unlessForbidden(client.pages(await discovery.resolve(kind), { pageSize: 1, metadataOnly: true }).next()),
  );
  return (await Promise.all(firstPages)).every(Boolean);
}
