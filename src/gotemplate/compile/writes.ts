import type { GoFunction } from '../functions/define.ts';
import type { PipelineNode } from '../parse/nodes.ts';
import { DICT } from '../values/types.ts';
import type { Input } from './arguments.ts';

/** Works out whether a template body writes only to dicts that it made itself, and so never to its data. */
export class Writes {
  /** The variables that only ever hold the result of `dict`. */
  readonly #ownSlots = new Set<number>();
  /** `undefined` stands for a dict that is not simply a variable. */
  readonly #writtenSlots = new Set<number | undefined>();

  get mayReachData(): boolean {
    return [...this.#writtenSlots].some((slot) => slot === undefined || !this.#ownSlots.has(slot));
  }

  noteDeclaration({ isAssignment, commands }: PipelineNode, slots: readonly number[]): void {
    const head = commands.at(-1)?.operands[0];
    if (!isAssignment && head?.kind === 'function' && head.text === 'dict')
      slots.forEach((slot) => this.#ownSlots.add(slot));
  }

  noteAssignment(slots: readonly number[]): void {
    slots.forEach((slot) => this.#ownSlots.delete(slot));
  }

  noteCall({ changes, parameters }: GoFunction, inputs: readonly Input[]): void {
    if (changes) this.#writtenSlots.add(changes === 'dict' ? inputs[parameters.indexOf(DICT)]?.slot : undefined);
  }
}
