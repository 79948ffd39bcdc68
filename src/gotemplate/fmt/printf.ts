import type { Budget } from '../runtime/budget.ts';
import { encodeRune, runeAt, runeWidth } from '../values/bytes.ts';
import { integerOf, typeName, type Value } from '../values/value.ts';
import { Printer } from './printer.ts';
import type { Directive } from './scalars.ts';

/** Go's bound on widths, precisions and argument indexes. */
const MAX_NUMBER = 1e6;

/** One run of Go's Sprintf, with all of its flags, argument indexes and error forms. */
export class FormatReader {
  readonly #format: string;
  readonly #args: readonly Value[];
  readonly #printer: Printer;
  /** Without it, each unclosed `[` would search the rest of the format. */
  readonly #lastClose: number;
  #position = 0;
  #nextArgument = 0;
  #isReordered = false;
  #hasBadIndex = false;

  constructor(format: string, args: readonly Value[], budget: Budget) {
    this.#format = format;
    this.#args = args;
    this.#lastClose = format.lastIndexOf(']');
    this.#printer = new Printer(budget);
  }

  run(): string {
    for (;;) {
      const percent = this.#format.indexOf('%', this.#position);
      this.#printer.write(this.#format.slice(this.#position, percent < 0 ? undefined : percent));
      if (percent < 0) break;
      this.#position = percent + 1;
      this.#directive();
    }
    if (!this.#isReordered && this.#nextArgument < this.#args.length) this.#reportExtra();
    return this.#printer.toString();
  }

  #directive(): void {
    this.#hasBadIndex = false;
    const flags = this.#take('#0+- ');
    let minus = flags.includes('-');

    let afterIndex = this.#argumentIndex();
    let width: number | undefined;
    if (this.#accept('*')) {
      width = this.#numberArgument();
      if (width === undefined) this.#printer.write('%!(BADWIDTH)');
      else if (width < 0) [width, minus] = [-width, true];
      afterIndex = false;
    } else {
      width = this.#number();
      if (afterIndex && width !== undefined) this.#hasBadIndex = true;
    }

    let precision: number | undefined;
    if (this.#position + 1 < this.#format.length && this.#accept('.')) {
      if (afterIndex) this.#hasBadIndex = true;
      afterIndex = this.#argumentIndex();
      if (this.#accept('*')) {
        precision = this.#numberArgument();
        if (precision !== undefined && precision < 0) precision = undefined;
        if (precision === undefined) this.#printer.write('%!(BADPREC)');
        afterIndex = false;
      } else precision = this.#number() ?? 0;
    }
    if (!afterIndex) this.#argumentIndex();

    if (this.#position >= this.#format.length) return this.#printer.write('%!(NOVERB)');
    const verb = encodeRune(runeAt(this.#format, this.#position));
    this.#position += runeWidth(this.#format, this.#position);
    const [sharp, plus, isV] = [flags.includes('#'), flags.includes('+'), verb === 'v' || verb === 'w'];
    this.#apply({
      verb,
      minus,
      width,
      precision,
      zero: flags.includes('0'),
      space: flags.includes(' '),
      sharp: sharp && !isV,
      plus: plus && !isV,
      goSyntax: sharp && isV,
      fieldNames: plus && isV,
    });
  }

  #apply(directive: Directive): void {
    const { verb } = directive;
    if (verb === '%') this.#printer.write('%');
    else if (this.#hasBadIndex) this.#printer.write(`%!${verb}(BADINDEX)`);
    else if (this.#nextArgument >= this.#args.length) this.#printer.write(`%!${verb}(MISSING)`);
    else this.#printer.print(this.#args[this.#nextArgument++] as Value, directive);
  }

  #reportExtra(): void {
    this.#args.slice(this.#nextArgument).forEach((value, index) => {
      this.#printer.write(index === 0 ? '%!(EXTRA ' : ', ');
      if (value !== null) this.#printer.write(`${typeName(value)}=`);
      this.#printer.print(value, { verb: 'v' });
    });
    this.#printer.write(')');
  }

  #accept(character: string): boolean {
    const found = this.#format[this.#position] === character;
    if (found) this.#position++;
    return found;
  }

  #take(characters: string): string {
    const start = this.#position;
    while (this.#position < this.#format.length && characters.includes(this.#format.charAt(this.#position)))
      this.#position++;
    return this.#format.slice(start, this.#position);
  }

  /** An absurdly long number swallows the rest of the format, as in Go. */
  #number(): number | undefined {
    const digits = this.#take('0123456789');
    if (!isTooLong(digits)) return digits === '' ? undefined : Number(digits);
    this.#position = this.#format.length;
    return undefined;
  }

  #numberArgument(): number | undefined {
    if (this.#nextArgument >= this.#args.length) return undefined;
    const number = Number(integerOf(this.#args[this.#nextArgument++]));
    return Math.abs(number) <= MAX_NUMBER ? number : undefined;
  }

  /** Reads `[n]`, and says whether it was well formed. */
  #argumentIndex(): boolean {
    if (!this.#accept('[')) return false;
    this.#isReordered = true;
    const close =
      this.#position + 2 <= this.#format.length && this.#position <= this.#lastClose
        ? this.#format.indexOf(']', this.#position)
        : -1;
    const digits = close < 0 ? '' : this.#format.slice(this.#position, close);
    if (close >= 0) this.#position = close + 1;
    const isWellFormed = /^\d+$/.test(digits) && !isTooLong(digits);
    const index = Number(digits) - 1;
    if (isWellFormed && index >= 0 && index < this.#args.length) this.#nextArgument = index;
    else this.#hasBadIndex = true;
    return isWellFormed;
  }
}

function isTooLong(digits: string): boolean {
  return Number(digits.slice(0, -1)) > MAX_NUMBER;
}
