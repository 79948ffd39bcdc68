import { copyOf, type Condition, type KubeObject } from '../kube/objects.ts';
import { storedBytes } from './status-size.ts';

/** The conditions that the engine adds to any owner. Each is there only while it is true. */
export const EngineCondition = { Suspended: 'Suspended', PruneHeld: 'PruneHeld', Contested: 'Contested' } as const;

/** Well under the schema's 32,768, as a parent's outputs repeat its children's messages. */
const LONGEST_MESSAGE = 4096;

export function condition(type: string, holds: boolean, reason: string, message: string): Condition {
  return { type, status: holds ? 'True' : 'False', reason, message };
}

export function conditionsOf(object: KubeObject): Condition[] {
  return (object.status as { conditions?: Condition[] } | undefined)?.conditions ?? [];
}

/** Cuts a message to about `longest` bytes, as stored. */
export function shorten(message: string, longest = LONGEST_MESSAGE): string {
  let kept = message.slice(0, longest);
  for (let bytes; (bytes = storedBytes(kept) - '""'.length) > longest;) {
    kept = kept.slice(0, Math.floor((kept.length * longest) / bytes));
  }
  // A cut may split a surrogate pair, which the server would store as another character.
  return Buffer.from(kept.length < message.length ? `${kept.slice(0, -1)}…` : message).toString();
}

/** A condition keeps its time for as long as its status stays. */
export function withTimes(conditions: Condition[], owner: KubeObject): Condition[] {
  const previous = conditionsOf(owner);
  const now = timestamp();
  return conditions.map((next) => {
    const same = previous.find(({ type, status }) => type === next.type && status === next.status);
    return copyOf(next, {
      message: shorten(next.message),
      observedGeneration: next.observedGeneration ?? owner.metadata.generation,
      lastTransitionTime: same?.lastTransitionTime ?? now,
    });
  });
}

export function timestamp(): string {
  return `${new Date().toISOString().slice(0, 19)}Z`;
}

/** The first few of many messages, a line each. */
export function firstFew(messages: readonly string[], most = 5): string {
  const more = messages.length - most;
  return [...messages.slice(0, most), ...(more > 0 ? [`and ${more} more`] : [])].join('\n');
}

const SUMMARY_TYPES = ['Ready', 'Valid', 'Provisioned'];

/** The condition that says what is wrong with an owner, if anything is. */
export function troubleIn(conditions: Condition[]): Condition | undefined {
  const failing = conditions.filter(({ status }) => status === 'False');
  const summary = failing.find(({ type }) => SUMMARY_TYPES.includes(type));
  // A summary may only point at the condition that has the cause.
  const cause = summary && failing.find(({ reason }) => reason === summary.reason);
  return (
    conditions.find(({ type }) => type === EngineCondition.PruneHeld || type === EngineCondition.Contested) ?? cause
  );
}
