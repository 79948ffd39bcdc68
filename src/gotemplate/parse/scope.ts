/** The variables in scope. A lookup takes constant time however many there are. */
export class Scope<Meaning> {
  readonly #visible = new Map<string, Meaning>();
  /** Each declaration, with the one that it hides. */
  readonly #declared: { name: string; hidden: Meaning | undefined }[] = [];

  declare(name: string, meaning: Meaning): void {
    this.#declared.push({ name, hidden: this.#visible.get(name) });
    this.#visible.set(name, meaning);
  }

  lookUp(name: string): Meaning | undefined {
    return this.#visible.get(name);
  }

  /** What `work` declares ends with it. */
  nested<Result>(work: () => Result): Result {
    const size = this.#declared.length;
    const result = work();
    for (const { name, hidden } of this.#declared.splice(size).reverse()) {
      if (hidden === undefined) this.#visible.delete(name);
      else this.#visible.set(name, hidden);
    }
    return result;
  }
}
