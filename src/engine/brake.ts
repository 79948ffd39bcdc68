import type { KubeObject } from '../kube/objects.ts';
import { digest } from './digest.ts';
import type { Held } from './held.ts';
import { APPROVE_ANNOTATION, describeOwner } from './marks.ts';
import type { Settings } from './settings.ts';

/** Deletions that wait for approval. */
export interface Hold {
  token: string;
  /** Both counts include what child instances have rendered. */
  deleting: number;
  holding: number;
  /** The owner or Template that takes the approval, as `Kind namespace/name`. */
  approveOn: string;
}

/** Whether one change deletes so much that it needs approval. `holding` is asked only when it matters. */
function exceedsBrake({ brake }: Settings, deleting: number, holding: () => number): boolean {
  return deleting > brake.objects && deleting > holding() * brake.fraction;
}

/** What the brake has ruled for one owner, as its status keeps it. The lists are fingerprints, end to end. */
export interface PendingPrune {
  /** What approves `held`. */
  token?: string;
  held?: string;
  approved?: string;
}

const FINGERPRINT_LENGTH = 8;
const FINGERPRINT = new RegExp(`.{${FINGERPRINT_LENGTH}}`, 'g');

/** The first 32 random bits of a UID. */
export const fingerprintOf = (uid: string): string => uid.slice(0, FINGERPRINT_LENGTH).padEnd(FINGERPRINT_LENGTH);

export function readPendingPrune({ status }: KubeObject) {
  const stored = (status as { pendingPrune?: PendingPrune } | undefined)?.pendingPrune;
  const split = (text = '') => new Set(text.match(FINGERPRINT));
  return stored && { token: stored.token, held: split(stored.held), approved: split(stored.approved) };
}

/** Names exactly these objects, so an approval covers nothing that comes after it. */
export function approvalToken(uids: string[]): string {
  return digest(uids.map(fingerprintOf).sort()).slice(0, 16);
}

export function isApproved(object: KubeObject | undefined, token: string): boolean {
  return object?.metadata.annotations?.[APPROVE_ANNOTATION] === token;
}

export function describeHold({ token, deleting, holding, approveOn }: Hold): string {
  return (
    `This change would delete ${deleting} of ${holding} objects, so nothing is deleted. ` +
    `Revert it, or approve it by annotating ${approveOn} with ${APPROVE_ANNOTATION}=${token}`
  );
}

interface Approver {
  key: string;
  object?: KubeObject;
}

/** One change, over the owners that give the same `brakeSubject`. */
export interface Change<Owner extends Approver, Item> {
  subject: Approver;
  /** What each would delete that the brake counts. */
  deletions: Map<Owner, Item[]>;
  affected(): Owner[];
  holdingsOf(owner: Owner): Item[];
  weightOf(held: Item): number;
}

/** One verdict for all the owners `together`, or else one for each that is over the limit alone. */
export function judgeDeletions<Owner extends Approver, Item extends Pick<Held, 'uid'>>(
  settings: Settings,
  change: Change<Owner, Item>,
) {
  const weigh = (objects: Item[]) => objects.reduce((sum, held) => sum + change.weightOf(held), 0);
  const verdict = (doomed: Item[], owners: () => Owner[], approver: Approver): Hold | 'approved' | undefined => {
    const deleting = weigh(doomed);
    const holding = () => weigh(owners().flatMap((owner) => change.holdingsOf(owner)));
    if (!exceedsBrake(settings, deleting, holding)) return undefined;
    const token = approvalToken(doomed.map(({ uid }) => uid));
    const approved = isApproved(change.subject.object, token) || isApproved(approver.object, token);
    return approved ? 'approved' : { token, deleting, holding: holding(), approveOn: describeOwner(approver.key) };
  };
  const losing = [...change.deletions].filter(([, doomed]) => doomed.length > 0);
  const all = losing.flatMap(([, doomed]) => doomed);
  const together = losing.length > 1 ? verdict(all, () => change.affected(), change.subject) : undefined;
  const holds = new Map(losing.map(([owner, doomed]) => [owner, together ?? verdict(doomed, () => [owner], owner)]));
  return { together, holds };
}
