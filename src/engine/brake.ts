import type { KubeObject } from '../kube/objects.ts';
import { digest } from './digest.ts';
import { APPROVE_ANNOTATION } from './marks.ts';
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
export function exceedsBrake({ brake }: Settings, deleting: number, holding: () => number): boolean {
  return deleting > brake.objects && deleting > holding() * brake.fraction;
}

/** Names exactly these objects, so an approval covers nothing that comes after it. */
export function approvalToken(uids: string[]): string {
  return digest(uids.toSorted()).slice(0, 16);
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
