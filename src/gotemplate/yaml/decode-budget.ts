import type { Budget } from '../runtime/budget.ts';
import { YamlError } from './error.ts';
import type { YamlNode } from './parse.ts';

const MAX_REPEATED_BYTES = 16 * 2 ** 20;
const REPEATED_NODE_BYTES = 64;
const VALUE_BYTES = 32;
const TOKEN_BYTES = 64;
/** A scalar is gathered word by word. */
const SCANNED_CHARACTER_BYTES = 12;

export function excessiveAliasing(node: YamlNode): YamlError {
  return new YamlError('document contains excessive aliasing', node.line);
}

/** What reading one stream may cost. Aliases are always limited; time and memory only within a render's budget. */
export class DecodeBudget {
  readonly #render: Budget | undefined;
  #repeatedBytes = 0;

  constructor(render?: Budget) {
    this.#render = render;
  }

  /** Before the quick reader starts on a text. */
  skim(length: number): void {
    this.#render?.step(length >> 2);
  }

  /** Before the full reader starts on a text. */
  scan(length: number): void {
    this.#render?.step(length);
    this.#render?.reserve(length * SCANNED_CHARACTER_BYTES);
  }

  /** The tree lasts only until its document is built, so it has to fit but is not charged. */
  token(countSoFar: number): void {
    this.#render?.step(4);
    this.#render?.reserve(countSoFar * TOKEN_BYTES);
  }

  value(): void {
    this.#render?.step(2);
    this.#render?.allocate(VALUE_BYTES);
  }

  /** A node reached through an alias. */
  repeat(node: YamlNode): void {
    const length = node.kind === 'scalar' ? node.text.length : 0;
    this.#repeatedBytes += REPEATED_NODE_BYTES + length;
    if (this.#repeatedBytes > MAX_REPEATED_BYTES) throw excessiveAliasing(node);
    this.#render?.allocate(length);
  }
}
