import { FunctionError } from '../errors.ts';
import { quoteBytes, SECOND } from './duration.ts';
import { daysSinceEpoch, instantOf, MONTHS, readClock, unixSeconds, WEEKDAYS } from './instant.ts';
import type { Instant, WallClock } from './instant.ts';
import { isFraction, splitLayout } from './layout.ts';
import { fixedZone, UTC, type Zone } from './zone.ts';

type NumericField = Exclude<keyof WallClock, 'nanosecond'> | 'yearDay';

const ONE_OR_TWO_DIGITS = /^\d\d?/;
const TWO_DIGITS = /^\d\d/;

/** For each numeric element: its field, its shape, and the range that is checked as soon as it is read. */
const NUMERIC_ELEMENTS = new Map<string, [field: NumericField, shape: RegExp, least?: number, most?: number]>([
  ['2006', ['year', /^\d{4}/]],
  ['06', ['year', /^[-+\d]\d/]],
  ['1', ['month', ONE_OR_TWO_DIGITS, 1, 12]],
  ['01', ['month', TWO_DIGITS, 1, 12]],
  ['2', ['day', ONE_OR_TWO_DIGITS]],
  ['_2', ['day', /^ ?\d\d?/]],
  ['02', ['day', TWO_DIGITS]],
  ['__2', ['yearDay', /^ {0,2}\d{1,3}/]],
  ['002', ['yearDay', /^\d{3}/]],
  ['15', ['hour', ONE_OR_TWO_DIGITS, 0, 23]],
  ['3', ['hour', ONE_OR_TWO_DIGITS, 0, 12]],
  ['03', ['hour', TWO_DIGITS, 0, 12]],
  ['4', ['minute', ONE_OR_TWO_DIGITS, 0, 59]],
  ['04', ['minute', TWO_DIGITS, 0, 59]],
  ['5', ['second', ONE_OR_TWO_DIGITS, 0, 59]],
  ['05', ['second', TWO_DIGITS, 0, 59]],
]);

const OFFSET_LIMITS = [
  ['hour', 24, 3600],
  ['minute', 60, 60],
  ['second', 60, 1],
] as const;

const ZONE_ABBREVIATION =
  /^(?:UTC|ChST|MeST|(?:GMT)?[-+]0*(?:2[0-3]|1?\d)(?!\d)|GMT|(?:[A-Z]{3,4}T|WITA|[A-Z]{3})(?![A-Z]))/;

class TimeReader {
  readonly #text: string;
  #rest: string;
  readonly #fields: Partial<Record<NumericField, number>> = {};
  #nanosecond = 0;
  #halfOfDay: string | undefined;
  #isUtc = false;
  #offset: number | undefined;
  #abbreviation = '';

  constructor(text: string) {
    this.#text = text;
    this.#rest = text;
  }

  read(layout: string, zone: Zone): Instant {
    const pieces = splitLayout(layout);
    pieces.forEach((piece, index) => {
      const before = this.#rest;
      const isLiteral = index % 2 === 0;
      if (isLiteral ? this.#literal(piece) : this.#element(piece, pieces[index + 2] ?? '')) return;
      const found = quoteBytes(isLiteral ? this.#rest : before);
      throw this.#error(` as ${quoteBytes(layout)}: cannot parse ${found} as ${quoteBytes(piece)}`);
    });
    if (this.#rest !== '') throw this.#error(`: extra text: ${quoteBytes(this.#rest)}`);
    return this.#place(this.#wallClock(), zone);
  }

  #error(detail: string): Error {
    return new FunctionError(`parsing time ${quoteBytes(this.#text)}${detail}`);
  }

  #take(shape: RegExp): string | undefined {
    const taken = shape.exec(this.#rest)?.[0];
    if (taken !== undefined) this.#rest = this.#rest.slice(taken.length);
    return taken;
  }

  /** A run of spaces in the layout stands for any run of spaces, or for the end of the text. */
  #literal(literal: string): boolean {
    for (const character of literal.replace(/ +/g, ' ')) {
      if (character === ' ') {
        if (this.#take(/^(?: +|$)/) === undefined) return false;
      } else if (this.#rest.startsWith(character)) this.#rest = this.#rest.slice(character.length);
      else return false;
    }
    return true;
  }

  #element(element: string, nextElement: string): boolean {
    switch (element) {
      case 'January':
      case 'Jan':
        this.#fields.month = this.#name(MONTHS, element === 'Jan') + 1;
        return this.#fields.month > 0;
      case 'Monday':
      case 'Mon':
        return this.#name(WEEKDAYS, element === 'Mon') >= 0;
      case 'PM':
      case 'pm':
        this.#halfOfDay = this.#take(element === 'PM' ? /^[AP]M/ : /^[ap]m/)?.toUpperCase();
        return this.#halfOfDay !== undefined;
      case 'MST':
        return this.#zoneAbbreviation();
    }
    if (isFraction(element)) return this.#fraction(element);
    if (/^[-Z]/.test(element)) return this.#zoneOffset(element);
    if (!this.#number(element)) return false;
    // Seconds may carry a fraction that the layout does not mention.
    return element !== '5' && element !== '05' ? true : isFraction(nextElement) || this.#fraction('.9');
  }

  #name(names: readonly string[], shortened: boolean): number {
    return names.findIndex((name) => this.#take(new RegExp(`^${shortened ? name.slice(0, 3) : name}`, 'i')));
  }

  #number(element: string): boolean {
    const rule = NUMERIC_ELEMENTS.get(element);
    const digits = rule && this.#take(rule[1]);
    if (!rule || digits === undefined) return false;
    const [field, , least = -Infinity, most = Infinity] = rule;
    const value = Number(digits);
    if (value < least || value > most) throw this.#error(`: ${field} out of range`);
    this.#fields[field] = element === '06' ? value + (value >= 69 ? 1900 : 2000) : value;
    return true;
  }

  #fraction(element: string): boolean {
    const optional = element.endsWith('9');
    const taken = this.#take(optional ? /^[.,]\d+/ : new RegExp(`^[.,][-+\\d]\\d{${element.length - 2}}`));
    if (taken === undefined) return optional;
    this.#nanosecond = Number(taken.slice(1, 10).padEnd(9, '0'));
    if (this.#nanosecond < 0) throw this.#error(': fractional second out of range');
    return true;
  }

  #zoneOffset(element: string): boolean {
    if (element.startsWith('Z') && this.#take(/^Z/)) return (this.#isUtc = true);
    const taken = this.#take(new RegExp(`^${element.replace(/[^:]/g, '[^]')}`));
    if (taken === undefined) return false;
    const stride = element.includes(':') ? 3 : 2;
    let offset = 0;
    let wellFormed = /^[-+]/.test(taken);
    let outOfRange: string | undefined;
    for (const [index, [field, most, seconds]] of OFFSET_LIMITS.entries()) {
      const digits = taken.slice(1 + index * stride, 3 + index * stride) || '00';
      if (!TWO_DIGITS.test(digits)) {
        wellFormed = false;
        break;
      }
      if (Number(digits) > most) outOfRange = field;
      offset += Number(digits) * seconds;
    }
    if (outOfRange) throw this.#error(`: time zone offset ${outOfRange} out of range`);
    this.#offset = taken.startsWith('-') ? 0 - offset : offset;
    return wellFormed;
  }

  #zoneAbbreviation(): boolean {
    const taken = this.#rest.length < 3 ? undefined : this.#take(ZONE_ABBREVIATION);
    if (taken === 'UTC') this.#isUtc = true;
    else this.#abbreviation = taken ?? '';
    return taken !== undefined;
  }

  #wallClock(): WallClock {
    const { year = 0, yearDay, minute = 0, second = 0 } = this.#fields;
    let { month, day, hour = 0 } = this.#fields;
    if (this.#halfOfDay !== undefined && hour <= 12) hour = (hour % 12) + (this.#halfOfDay === 'PM' ? 12 : 0);
    const time = { year, hour, minute, second, nanosecond: this.#nanosecond };
    if (yearDay !== undefined) {
      const implied = readClock(instantOf({ ...time, month: 1, day: yearDay }, UTC));
      if (implied.year !== year) throw this.#error(': day-of-year out of range');
      if ((month ??= implied.month) !== implied.month) throw this.#error(': day-of-year does not match month');
      if ((day ??= implied.day) !== implied.day) throw this.#error(': day-of-year does not match day');
    }
    month ??= 1;
    day ??= 1;
    if (day < 1 || daysSinceEpoch(year, month, day) >= daysSinceEpoch(year, month + 1, 1)) {
      throw this.#error(': day out of range');
    }
    return { ...time, month, day };
  }

  /** An offset or abbreviation that fits the default zone means that zone; any other makes a zone of its own. */
  #place(clock: WallClock, zone: Zone): Instant {
    const asUtc = instantOf(clock, UTC);
    const shifted = (offset: number) => asUtc.nanos - BigInt(offset) * SECOND;
    const wall = Number(unixSeconds(asUtc));
    const name = this.#abbreviation;
    if (this.#isUtc) return asUtc;
    if (this.#offset !== undefined) {
      const period = zone.periodAt(wall - this.#offset);
      const fits = period.offset === this.#offset && (name === '' || name === period.abbreviation);
      return { nanos: shifted(this.#offset), zone: fits ? zone : fixedZone(name, this.#offset) };
    }
    if (name === '') return instantOf(clock, zone);
    const period = zone.periodNamed(name, wall);
    if (period) return { nanos: shifted(period.offset), zone };
    return { nanos: asUtc.nanos, zone: fixedZone(name, name.startsWith('GMT') ? Number(name.slice(3)) * 3600 : 0) };
  }
}

/** Go's `time.ParseInLocation`. */
export function parseTime(layout: string, text: string, zone: Zone): Instant {
  return new TimeReader(text).read(layout, zone);
}
