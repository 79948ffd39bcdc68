// The brake judges a change whole, and a parent's change reaches its children one write at a time.
import { identityOf, refOf } from '../../kube/objects.ts';
import { parentOf } from './children.ts';
import type { Runtime } from './runtime.ts';
import type { Group, Owner } from './state.ts';

const LONGEST_PARENT_WAIT_MS = 60_000;

/**
 * Whether a change that reached these members through their parents, or its undoing, is still on its way.
 * `Group.rollout` takes over once the watch shows a child as its parent wrote it.
 */
export function awaitsParents(runtime: Runtime, group: Group, children: Owner[]): boolean {
  if (children.some((child) => isBehindItsParent(runtime, child))) return true;
  const recent = children.filter(({ revisedAt }) => performance.now() - revisedAt < LONGEST_PARENT_WAIT_MS);
  const parents = recent.flatMap((child) => parentOf(runtime, child) ?? []).filter(({ active }) => active);
  if (parents.length === 0) return false;
  return parents.some(({ settled }) => !settled) || [...group.members].some((each) => isBehindItsParent(runtime, each));
}

function isBehindItsParent({ claims }: Runtime, { active, object, uid }: Owner): boolean {
  const written = claims.find(identityOf(refOf(object)))?.verified;
  return active && written?.uid === uid && (written.generation ?? 0) > (object.metadata.generation ?? 0);
}
