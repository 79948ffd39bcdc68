export interface Location {
  /** From 1. */
  readonly line: number;
  /** Bytes from the start of the line, from 0, as Go counts. */
  readonly column: number;
}

/** A template's name and text, both as bytes. */
export class Source {
  readonly name: string;
  readonly bytes: string;
  #lineStarts: number[] | undefined;

  constructor(name: string, bytes: string) {
    this.name = name;
    this.bytes = bytes;
  }

  locate(position: number): Location {
    const starts = (this.#lineStarts ??= this.#findLineStarts());
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] as number) <= position) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: position - (starts[low] as number) };
  }

  #findLineStarts(): number[] {
    const starts = [0];
    for (let end = this.bytes.indexOf('\n'); end >= 0; end = this.bytes.indexOf('\n', end + 1)) starts.push(end + 1);
    return starts;
  }
}
