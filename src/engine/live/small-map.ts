/** A map that usually has one entry, in a quarter of the memory of a Map. There is one for each rendered object. */
export class SmallMap<Key extends object | string, Value> {
  #key: Key | undefined;
  #value: Value | undefined;
  /** Takes over from the second entry on. */
  #all: Map<Key, Value> | undefined;

  get size(): number {
    return this.#all?.size ?? (this.#key === undefined ? 0 : 1);
  }

  has(key: Key): boolean {
    return this.#all?.has(key) ?? this.#key === key;
  }

  get(key: Key): Value | undefined {
    return this.#key === key ? this.#value : this.#all?.get(key);
  }

  set(key: Key, value: Value): this {
    if (this.#key !== undefined && this.#key !== key) {
      this.#all = new Map([[this.#key, this.#value!]]);
      this.#key = this.#value = undefined;
    }
    if (this.#all) this.#all.set(key, value);
    else [this.#key, this.#value] = [key, value];
    return this;
  }

  delete(key: Key): boolean {
    if (this.#key !== key) return this.#all?.delete(key) ?? false;
    this.#key = this.#value = undefined;
    return true;
  }

  keys(): Iterable<Key> {
    return this.#all?.keys() ?? (this.#key === undefined ? [] : [this.#key]);
  }

  values(): Iterable<Value> {
    return this.#all?.values() ?? (this.#key === undefined ? [] : [this.#value!]);
  }
}
