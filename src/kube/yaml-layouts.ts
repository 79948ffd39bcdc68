// Many objects differ only in their names. Each shape is laid out once, with gaps, and the rest fill those in.

/** With no space or line break in it, a string is written the same wherever it stands. */
const UNBROKEN = /^[!-~]*$/;
const GAP = /\bgap_(\d+)_\n/;
const [OPEN_LIST, OPEN_MAPPING, CLOSE, WORD] = [Symbol(), Symbol(), Symbol(), Symbol()];
const MOST_STEPS = 100_000;

/** One point in a walk through an object. Objects whose walks end at the same point have the same shape. */
class Step {
  next: Map<unknown, Step> | undefined;
  /** The last word that was met here, and its line's end: most are the same in every object. */
  word: string | undefined;
  written = '';
  isSeen = false;
  /** Text and the numbers of gaps, in turns. Null where the object's own text looks like a gap. */
  layout: (string | number)[] | null | undefined;
}

/** Gives what `format` gives, sooner. */
export class Layouts {
  readonly #format: (value: unknown) => string;
  readonly #formatWord: (word: string) => string;
  #start = new Step();
  #steps = 0;
  #words: string[] = [];

  constructor(format: (value: unknown) => string, formatWord: (word: string) => string) {
    this.#format = format;
    this.#formatWord = formatWord;
  }

  format(value: unknown): string {
    if (this.#steps > MOST_STEPS) [this.#start, this.#steps] = [new Step(), 0];
    const words: string[] = (this.#words = []);
    const end = this.#walk(value, this.#start);
    if (end.isSeen && end.layout === undefined) end.layout = this.#layOut(value);
    end.isSeen = true;
    if (!end.layout) return this.#format(value);
    let text = '';
    for (const part of end.layout) text += typeof part === 'string' ? part : words[part]!;
    return text;
  }

  #after(step: Step, token: unknown): Step {
    let next = step.next?.get(token);
    if (next) return next;
    this.#steps++;
    (step.next ??= new Map()).set(token, (next = new Step()));
    return next;
  }

  #walk(value: unknown, step: Step): Step {
    if (typeof value === 'string' && (value === step.word || UNBROKEN.test(value))) {
      if (value !== step.word) step.written = this.#formatWord((step.word = value));
      this.#words.push(step.written);
      return this.#after(step, WORD);
    }
    if (!isCollection(value)) return this.#after(step, value);
    if (Array.isArray(value)) {
      step = this.#after(step, OPEN_LIST);
      for (const item of value) step = this.#walk(item, step);
    } else {
      step = this.#after(step, OPEN_MAPPING);
      for (const key in value) step = this.#walk(value[key], this.#after(step, key));
    }
    return this.#after(step, CLOSE);
  }

  #layOut(value: unknown): Step['layout'] {
    let gaps = 0;
    const withGaps = (item: unknown): unknown => {
      if (!isCollection(item)) return typeof item === 'string' && UNBROKEN.test(item) ? `gap_${gaps++}_` : item;
      if (Array.isArray(item)) return item.map(withGaps);
      return Object.fromEntries(Object.entries(item).map(([key, field]) => [key, withGaps(field)]));
    };
    const parts = this.#format(withGaps(value)).split(GAP);
    return parts.length === 2 * gaps + 1 ? parts.map((part, index) => (index % 2 ? Number(part) : part)) : null;
  }
}

function isCollection(value: unknown): value is unknown[] | Record<string, unknown> {
  return typeof value === 'object' && value !== null && !ArrayBuffer.isView(value);
}
