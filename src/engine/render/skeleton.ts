// A render's output with a placeholder in place of what each suspect action printed.

export interface Span {
  start: number;
  end: number;
}

/** A stretch of the output, and what stands for it. */
interface Edit extends Span {
  /** Where the replacement starts and ends in the skeleton. */
  from: number;
  to: number;
}

/** A number is a scalar in YAML and in JSON, quoted or not. */
const PLACEHOLDER = '1';
const KEY_COLON = /:(\s|$)/;
const COMMENT = /(^|\s)#/;

function isSpace(char: string | undefined): boolean {
  return char === ' ' || char === '\n' || char === '\t' || char === '\r';
}

export function trimEnd(text: string, { start, end }: Span): number {
  while (end > start && isSpace(text[end - 1])) end--;
  return end;
}

/**
 * Whether each action may keep the white space it starts with, which `nindent` needs. Before a key or in a comment it
 * may not, because there it would choose which node the line belongs to.
 */
function mayIndent(output: string, suspects: readonly Span[]): boolean[] {
  const gaps = [...suspects, { start: output.length }].map(({ start }, index) =>
    output.slice(suspects[index - 1]?.end ?? 0, start),
  );
  let inComment = false;
  const allowed = suspects.map((_, index) => {
    const lineStart = gaps[index]!.lastIndexOf('\n') + 1;
    inComment = (inComment && lineStart === 0) || COMMENT.test(gaps[index]!.slice(lineStart));
    return !inComment;
  });
  let beforeColon = false;
  for (let index = suspects.length - 1; index >= 0; index--) {
    const gap = gaps[index + 1]!;
    const lineEnd = gap.indexOf('\n');
    beforeColon = (beforeColon && lineEnd < 0) || KEY_COLON.test(lineEnd < 0 ? gap : gap.slice(0, lineEnd));
    if (beforeColon) allowed[index] = false;
  }
  return allowed;
}

export class Skeleton {
  readonly text: string;
  readonly #edits: Edit[] = [];
  /** The offsets of the placeholders that keep the white space before them. */
  readonly #indented: number[] = [];

  /** `suspects` are in order and do not overlap. Only those that `replaces` picks get a placeholder. */
  constructor(output: string, suspects: readonly Span[], replaces: (index: number) => boolean = () => true) {
    let text = '';
    let copied = 0;
    const replace = (start: number, end: number, replacement: string) => {
      if (start === end) return;
      text += output.slice(copied, start) + replacement;
      this.#edits.push({ start, end, from: text.length - replacement.length, to: text.length });
      copied = end;
    };
    const keepsIndent = mayIndent(output, suspects);
    suspects.forEach((suspect, index) => {
      if (!replaces(index)) return;
      const end = trimEnd(output, suspect);
      let { start } = suspect;
      while (start < end && isSpace(output[start])) start++;
      if (!keepsIndent[index]) replace(suspect.start, start, '');
      const isQuoted = end - start > 1 && output[start] === '"' && output[end - 1] === '"';
      replace(start, end, isQuoted && output[end - 2] !== '\\' ? `"${PLACEHOLDER}"` : PLACEHOLDER);
      if (keepsIndent[index] && suspect.start < start && start < end) this.#indented.push(this.#edits.at(-1)!.from);
      replace(end, suspect.end, '');
    });
    this.text = text + output.slice(copied);
  }

  /** Where the skeleton's character at `offset` starts in the output. */
  startOf(offset: number): number {
    const edit = this.#lastEditFrom(offset);
    if (!edit) return offset;
    return offset < edit.to ? edit.start : edit.end + offset - edit.to;
  }

  /** Where the skeleton's character before `offset` ends in the output. */
  endOf(offset: number): number {
    const edit = this.#lastEditFrom(offset - 1);
    return edit ? edit.end + Math.max(offset - edit.to, 0) : offset;
  }

  holdsPlaceholder({ start, end }: Span): boolean {
    return (this.#lastEditFrom(end - 1)?.to ?? 0) > start;
  }

  holdsIndentedPlaceholder({ start, end }: Span): boolean {
    const index = firstIndex(this.#indented.length, (at) => this.#indented[at]! >= start);
    return (this.#indented[index] ?? end) < end;
  }

  #lastEditFrom(offset: number): Edit | undefined {
    return this.#edits[firstIndex(this.#edits.length, (index) => this.#edits[index]!.from > offset) - 1];
  }
}

/** Binary search: the first index at which `holds` does, or `count`. */
export function firstIndex(count: number, holds: (index: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high;) {
    const middle = (low + high) >> 1;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}
