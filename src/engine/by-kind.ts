import type { Kind } from '../kube/objects.ts';

/** A map by apiVersion and kind. It builds no key, which for each object of a large render would add up. */
export class ByKind<Value> {
  readonly #versions = new Map<string, Map<string, Value>>();

  get({ apiVersion, kind }: Kind): Value | undefined {
    return this.#versions.get(kind)?.get(apiVersion);
  }

  has({ apiVersion, kind }: Kind): boolean {
    return this.#versions.get(kind)?.has(apiVersion) ?? false;
  }

  set({ apiVersion, kind }: Kind, value: Value): Value {
    this.#versions.set(kind, (this.#versions.get(kind) ?? new Map<string, Value>()).set(apiVersion, value));
    return value;
  }

  delete({ apiVersion, kind }: Kind): void {
    this.#versions.get(kind)?.delete(apiVersion);
  }
}
