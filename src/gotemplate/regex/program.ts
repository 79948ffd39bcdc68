import type { Budget } from '../runtime/budget.ts';
import { parsePattern } from './pattern.ts';

/** The operation codes of re2js, which are those of Go's `regexp/syntax`. */
const RE2 = {
  alt: 1,
  altMatch: 2,
  capture: 3,
  emptyWidth: 4,
  match: 6,
  nop: 7,
  rune: 8,
  exactRune: 9,
  any: 10,
  anyButNewline: 11,
};

interface Re2Instruction {
  op: number;
  out: number;
  arg: number;
  runes: ArrayLike<number>;
  matchRune(rune: number): boolean;
}

export const Op = { fail: 0, rune: 1, branch: 2, loop: 3, capture: 4, assert: 5, jump: 6, match: 7 } as const;

/** A pattern, as parsed and compiled by re2js, laid out in flat arrays for the matcher. */
export interface Program {
  readonly start: number;
  readonly ops: Uint8Array;
  readonly next: Int32Array;
  /** A branch's second choice, a capture's slot or an assertion's conditions. */
  readonly argument: Int32Array;
  /** Numbers the branches and loops, the only places at which the matcher must remember having been. */
  readonly branchIndex: Int32Array;
  readonly branchCount: number;
  /** At `instruction * 128 + code`: whether that instruction accepts that ASCII character. */
  readonly acceptsAscii: Uint8Array;
  readonly accepts: (instruction: number, rune: number) => boolean;
  /** Whether a match can start at each ASCII character. */
  readonly mayStartWith: Uint8Array;
  readonly anchored: boolean;
  /** The name of each group, or '' where it has none. Group 0 is the whole match. */
  readonly groupNames: readonly string[];
}

export const BEGIN_TEXT = 4;

function operationOf(instructions: readonly Re2Instruction[], index: number, { op, out }: Re2Instruction): number {
  if (op === RE2.alt || op === RE2.altMatch) {
    const body = instructions[out];
    return body && body.op >= RE2.rune && body.out === index ? Op.loop : Op.branch;
  }
  if (op >= RE2.rune) return Op.rune;
  const simple = { [RE2.capture]: Op.capture, [RE2.emptyWidth]: Op.assert, [RE2.nop]: Op.jump, [RE2.match]: Op.match };
  return simple[op] ?? Op.fail;
}

function firstCharacters(program: Pick<Program, 'start' | 'ops' | 'next' | 'argument' | 'acceptsAscii'>): Uint8Array {
  const possible = new Uint8Array(128);
  const reached = new Set([program.start]);
  for (const at of reached) {
    const op = program.ops[at];
    if (op === Op.match) return possible.fill(1);
    if (op === Op.rune) {
      program.acceptsAscii
        .subarray(at * 128, at * 128 + 128)
        .forEach((accepted, code) => (possible[code] ||= accepted));
    } else if (op !== Op.fail) reached.add(program.next[at] ?? 0);
    if (op === Op.branch || op === Op.loop) reached.add(program.argument[at] ?? 0);
  }
  return possible;
}

export function compileProgram(pattern: string, budget: Budget): Program {
  const { parsed, groupNames } = parsePattern(pattern, budget);
  const { inst: instructions, start } = parsed.re2().prog as { inst: Re2Instruction[]; start: number };
  const accepts = (at: number, rune: number): boolean => {
    const instruction = instructions[at];
    if (instruction?.op === RE2.anyButNewline) return rune !== 10;
    return instruction?.op === RE2.any || instruction?.matchRune(rune) === true;
  };
  const ops = Uint8Array.from(instructions, (instruction, at) => operationOf(instructions, at, instruction));
  const acceptsAscii = new Uint8Array(ops.length * 128);
  ops.forEach((op, at) => {
    if (op !== Op.rune) return;
    const { op: kind, runes } = instructions[at]!;
    // Most instructions are one exact character, and need not be asked about each of the others.
    const [first, last] = kind === RE2.exactRune ? [runes[0]!, runes[0]!] : [0, 127];
    for (let code = first; code <= last && code < 128; code++)
      acceptsAscii[at * 128 + code] = Number(accepts(at, code));
  });
  let branchCount = 0;
  const branchIndex = Int32Array.from(ops, (op) => (op === Op.branch || op === Op.loop ? branchCount++ : -1));
  const next = Int32Array.from(instructions, ({ out }) => out);
  const argument = Int32Array.from(instructions, ({ arg }) => arg);
  return {
    start,
    ops,
    next,
    argument,
    branchIndex,
    branchCount,
    acceptsAscii,
    accepts,
    mayStartWith: firstCharacters({ start, ops, next, argument, acceptsAscii }),
    anchored: ((parsed.re2().cond as number) & BEGIN_TEXT) !== 0,
    groupNames,
  };
}
