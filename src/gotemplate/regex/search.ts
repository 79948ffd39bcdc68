import type { Budget } from '../runtime/budget.ts';
import { lastRuneStart, runeAt, runeWidth } from '../values/bytes.ts';
import { BEGIN_TEXT, Op, type Program } from './program.ts';

const BEGIN_LINE = 1;
const END_LINE = 2;
const END_TEXT = 8;
const WORD_BOUNDARY = 16;
const NO_WORD_BOUNDARY = 32;

const MOVES_PER_CHARGE = 4096;
const FRAME = 3;
/** Four of the matcher's moves take about as long as one step of the budget. */
const MOVES_PER_STEP_SHIFT = 2;

const isWordCharacter = (code: number) =>
  (code >= 97 && code <= 122) || (code >= 65 && code <= 90) || (code >= 48 && code <= 57) || code === 95;

/** For a short array, calling `fill` costs more than this loop. */
function filled(numbers: number[], value: number): number[] {
  for (let index = 0; index < numbers.length; index++) numbers[index] = value;
  return numbers;
}

/** Sets a bit, and says whether it was clear. */
function enter(entered: number[] | Uint16Array, bit: number): boolean {
  const word = entered[bit >>> 4]!;
  const mask = 1 << (bit & 15);
  entered[bit >>> 4] = word | mask;
  return (word & mask) === 0;
}

function conditionsAt(text: string, position: number): number {
  const before = position > 0 ? text.charCodeAt(position - 1) : -1;
  const after = position < text.length ? text.charCodeAt(position) : -1;
  return (
    (before < 0 ? BEGIN_TEXT | BEGIN_LINE : before === 10 ? BEGIN_LINE : 0) |
    (after < 0 ? END_TEXT | END_LINE : after === 10 ? END_LINE : 0) |
    (isWordCharacter(before) === isWordCharacter(after) ? NO_WORD_BOUNDARY : WORD_BOUNDARY)
  );
}

/**
 * Finds successive matches in one text, preferring what Go prefers. It backtracks, but enters each branch at each
 * position once, over all the matches, so its time is linear in the text. The matchers of re2js are not used because
 * they cannot be stopped part-way, and start afresh for each match, which is quadratic.
 */
export class Search {
  /** The start and end of each group in the current match, or -1. */
  readonly bounds: number[];
  readonly #program: Program;
  readonly #text: string;
  readonly #budget: Budget;
  /** One bit for each branch at each position. Typed arrays are slow to create, so short texts do without. */
  readonly #entered: number[] | Uint16Array;
  /** Frames of (instruction, lowest position, highest position) to try, or of (~slot, bound to restore, 0). */
  readonly #stack: number[] = [];
  #stackAllowance = 1024;
  #from = 0;
  #previousEnd = -1;

  constructor(program: Program, text: string, budget: Budget) {
    this.#program = program;
    this.#text = text;
    this.#budget = budget;
    const words = Math.ceil(((text.length + 1) * program.branchCount) / 16);
    if (words > 256) budget.reserve(words * 2);
    this.#entered = words > 256 ? new Uint16Array(words) : filled(new Array<number>(words), 0);
    this.bounds = filled(new Array<number>(program.groupNames.length * 2), -1);
  }

  get start(): number {
    return this.bounds[0]!;
  }

  get end(): number {
    return this.bounds[1]!;
  }

  tookPart(group: number): boolean {
    return (this.bounds[group * 2] ?? -1) >= 0;
  }

  group(index: number): string {
    const start = this.bounds[index * 2] ?? -1;
    return start < 0 ? '' : this.#text.slice(start, this.bounds[index * 2 + 1]);
  }

  /** Moves to the next match. As in Go, an empty match right after the previous match does not count. */
  advance(): boolean {
    while (this.#find()) {
      const { start, end } = this;
      const repeats = end === this.#previousEnd;
      this.#previousEnd = end;
      this.#from = end > start ? end : end + runeWidth(this.#text, end);
      // Branches entered at the match's end led to it, and so may succeed again. Those further on have failed.
      const { branchCount } = this.#program;
      for (let bit = end * branchCount; bit < (end + 1) * branchCount; bit++) {
        this.#entered[bit >>> 4]! &= ~(1 << (bit & 15));
      }
      if (!repeats) return true;
    }
    return false;
  }

  #charge(moves: number): void {
    this.#budget.step(1 + (moves >> MOVES_PER_STEP_SHIFT));
  }

  #find(): boolean {
    const { anchored, mayStartWith } = this.#program;
    const text = this.#text;
    const last = anchored ? 0 : text.length;
    if (this.#previousEnd >= 0) filled(this.bounds, -1);
    let position = this.#from;
    let found = false;
    while (position <= last) {
      const code = position < text.length ? text.charCodeAt(position) : 128;
      if ((code >= 128 || mayStartWith[code] === 1) && (found = this.#matchAt(position))) break;
      position += code < 128 ? 1 : runeWidth(text, position);
    }
    this.#charge(position - this.#from + this.bounds.length + this.#program.branchCount);
    return found;
  }

  /** The position after the character that this instruction accepts here, or -1. */
  #consume(instruction: number, position: number): number {
    const text = this.#text;
    if (position >= text.length) return -1;
    const code = text.charCodeAt(position);
    if (code < 128) return this.#program.acceptsAscii[instruction * 128 + code] === 1 ? position + 1 : -1;
    return this.#program.accepts(instruction, runeAt(text, position)) ? position + runeWidth(text, position) : -1;
  }

  /** The last position at which a greedy loop over one character can stop, or -1 if it has been here before. */
  #runLoop(loop: number, start: number): number {
    const { acceptsAscii, branchCount, branchIndex, next } = this.#program;
    const text = this.#text;
    const entered = this.#entered;
    const body = next[loop]!;
    const branch = branchIndex[loop]!;
    let last = -1;
    for (let position = start; position >= 0 && enter(entered, position * branchCount + branch);) {
      last = position;
      const code = position < text.length ? text.charCodeAt(position) : 128;
      if (code >= 128) position = this.#consume(body, position);
      else if (acceptsAscii[body * 128 + code] === 1) position++;
      else break;
    }
    return last;
  }

  #push(depth: number, target: number, low: number, high: number): number {
    if (depth > this.#stackAllowance) {
      this.#budget.reserve(this.#stackAllowance * 24);
      this.#stackAllowance *= 2;
    }
    const stack = this.#stack;
    stack[depth] = target;
    stack[depth + 1] = low;
    stack[depth + 2] = high;
    return depth + FRAME;
  }

  #matchAt(start: number): boolean {
    const { ops, next, argument, branchCount, branchIndex } = this.#program;
    const { bounds } = this;
    const text = this.#text;
    const stack = this.#stack;
    let at = this.#program.start;
    let position = start;
    let depth = 0;
    for (let moves = 0; ; moves++) {
      if (moves >= MOVES_PER_CHARGE) {
        this.#charge(moves);
        moves = 0;
      }
      switch (ops[at]) {
        case Op.rune:
          position = this.#consume(at, position);
          break;
        case Op.branch:
          if (enter(this.#entered, position * branchCount + branchIndex[at]!))
            depth = this.#push(depth, argument[at]!, position, position);
          else position = -1;
          break;
        case Op.loop: {
          // A greedy loop over one character needs a single frame for all the places where it could stop.
          const low = position;
          const high = this.#runLoop(at, low);
          moves += Math.max(high - low, 0);
          if (high >= 0) depth = this.#push(depth, argument[at]!, low, high);
          position = -1;
          break;
        }
        case Op.capture:
          depth = this.#push(depth, ~argument[at]!, bounds[argument[at]!]!, 0);
          bounds[argument[at]!] = position;
          break;
        case Op.assert:
          if ((argument[at]! & ~conditionsAt(text, position)) !== 0) position = -1;
          break;
        case Op.jump:
          break;
        case Op.match:
          bounds[0] = start;
          bounds[1] = position;
          this.#charge(moves);
          return true;
        default:
          position = -1;
      }
      at = next[at]!;
      while (position < 0) {
        if (depth === 0) {
          this.#charge(moves);
          return false;
        }
        const frame = depth - FRAME;
        at = stack[frame]!;
        if (at < 0) bounds[~at] = stack[frame + 1]!;
        else position = stack[frame + 2]!;
        if (at < 0 || position === stack[frame + 1]) depth = frame;
        else stack[frame + 2] = text.charCodeAt(position - 1) < 128 ? position - 1 : lastRuneStart(text, position);
      }
    }
  }
}
