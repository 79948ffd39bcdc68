import { identityOf, refOf, type KubeObject } from '../../kube/objects.ts';
import { inParallel } from '../../kube/parallel.ts';
import { explainWrite } from '../explain.ts';
import { combine, Failure, Reason } from '../failure.ts';
import { prerequisitesOf } from '../wanted.ts';
import { converge, isMarkedRight, stepFor, verify, type Pass, type Result, type Target } from './converge.ts';
import { PARALLEL_WRITES } from './runtime.ts';

export interface Applied {
  failure?: Failure;
  waitsForSiblings: boolean;
  waitMs?: number;
}

const AMENDMENT_MANAGER = 'tenon-amendments';

/** Applies what differs, in order, and goes on past a failure with whatever does not depend on it. */
export async function applyTargets(pass: Pass, targets: readonly Target[]): Promise<Applied> {
  const results = new Map<Target, Result>();
  const blocked = new Set<string>();
  let refusedByRbac = false;
  for (const batch of batchesOf(pass, targets)) {
    await inParallel(batch.targets, PARALLEL_WRITES, async (target) => {
      // A missing rule is found by the first create, and then what was rendered before stays as it was.
      if ((refusedByRbac && !batch.creates) || prerequisitesOf(target.wanted).some((key) => blocked.has(key))) return;
      const earlier = batch.creates && blocked.size > 0 ? pass.claimant.desired.createAfter?.(target.wanted) : [];
      if (earlier?.some((ref) => blocked.has(identityOf(ref)))) return;
      const result = await converge(pass, target);
      if (result === 'done') return;
      results.set(target, result);
      if (result instanceof Failure || !target.shelf.get(target.wanted)) blocked.add(target.wanted.key);
      if (result instanceof Failure && result.reason === Reason.Forbidden && batch.creates) refusedByRbac = true;
    });
  }
  const unfinished = results.size === 0 ? [] : targets.map((target) => results.get(target));
  const waits = unfinished.filter((result) => typeof result === 'number');
  return {
    failure: combine(unfinished.filter((result) => result instanceof Failure)),
    waitsForSiblings: unfinished.includes('siblings'),
    waitMs: waits.length > 0 ? waits.reduce((least, wait) => Math.min(least, wait)) : undefined,
  };
}

/** What needs a request, by stage, and within a stage creates first. */
function batchesOf(pass: Pass, targets: readonly Target[]): { creates: boolean; targets: Target[] }[] {
  let replacesVolatile = false;
  const isRight = (target: Target) => {
    const live = target.shelf.get(target.wanted);
    if (!live || target.claim.busy || stepFor(pass, target, live).action !== 'keep') {
      replacesVolatile ||= target.wanted.volatile;
      return false;
    }
    verify(target.claim, live);
    return isMarkedRight(pass, live);
  };
  const due = new Set(targets.filter((target) => !isRight(target)));
  // Keys and certificates of one render belong together, so none is replaced alone.
  if (replacesVolatile) {
    for (const target of targets) if (target.wanted.volatile) due.add(Object.assign(target, { force: true }));
  }
  const batches: { creates: boolean; targets: Target[] }[] = [];
  for (const target of due) {
    const creates = !target.shelf.get(target.wanted);
    (batches[target.wanted.stage * 2 + (creates ? 0 : 1)] ??= { creates, targets: [] }).targets.push(target);
  }
  return batches.filter(Boolean);
}

/** Sets fields on an object that Tenon does not own, and never creates it. */
export async function amend({ runtime }: Pass, account: string, amendment: KubeObject): Promise<Failure | undefined> {
  try {
    const resource = await runtime.discovery.resolve(amendment);
    const client = runtime.sources.clientFor(account);
    const existing = await client.get(resource, amendment.metadata, { metadataOnly: true });
    const metadata = { ...amendment.metadata, uid: existing?.metadata.uid };
    if (existing)
      await client.apply(resource, { ...amendment, metadata }, { fieldManager: AMENDMENT_MANAGER, metadataOnly: true });
    return undefined;
  } catch (error) {
    return explainWrite(error, refOf(amendment));
  }
}
