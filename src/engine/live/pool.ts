/** Long enough that a user who lets go and asks again does not cost a new list. */
const LINGER_MS = 20_000;

export interface Pooled<Value> {
  readonly value: Value;
  readonly key: string;
  users: number;
  timer?: NodeJS.Timeout;
}

/** Shares one value per key, and stops it a while after its last user lets go. */
export class Pool<Value> {
  readonly #entries = new Map<string, Pooled<Value>>();
  readonly #stop: (value: Value) => void;
  #stopped = false;

  constructor(stop: (value: Value) => void) {
    this.#stop = stop;
  }

  peek(key: string): Value | undefined {
    return this.#entries.get(key)?.value;
  }

  values(): Value[] {
    return [...this.#entries.values()].map(({ value }) => value);
  }

  /** `held` is the user's own list of what it must release. */
  acquire(key: string, held: Set<Pooled<Value>>, create: () => Value): Pooled<Value> {
    if (this.#stopped) throw new Error('the operator is stopping');
    const entry = this.#entries.get(key) ?? { key, value: create(), users: 0 };
    this.#entries.set(key, entry);
    if (!held.has(entry)) {
      held.add(entry);
      entry.users++;
      clearTimeout(entry.timer);
    }
    return entry;
  }

  release(entry: Pooled<Value>, held: Set<Pooled<Value>>, linger = true): void {
    if (!held.delete(entry) || --entry.users > 0 || this.#stopped) return;
    if (linger) entry.timer = setTimeout(() => this.#remove(entry), LINGER_MS).unref();
    else this.#remove(entry);
  }

  releaseAll(held: Set<Pooled<Value>>): void {
    for (const entry of held) this.release(entry, held);
  }

  stop(): void {
    this.#stopped = true;
    for (const entry of this.#entries.values()) this.#remove(entry);
  }

  #remove(entry: Pooled<Value>): void {
    clearTimeout(entry.timer);
    this.#entries.delete(entry.key);
    this.#stop(entry.value);
  }
}
