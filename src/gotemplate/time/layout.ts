import { memoize } from '../memoize.ts';
import { MONTHS, readClock, WEEKDAYS, type Instant, type Reading } from './instant.ts';

export const RFC3339 = '2006-01-02T15:04:05Z07:00';
export const RFC3339_NANO = '2006-01-02T15:04:05.999999999Z07:00';
export const DEFAULT_LAYOUT = '2006-01-02 15:04:05.999999999 -0700 MST';

const ELEMENT =
  /(January|Jan(?![a-z])|Monday|Mon(?![a-z])|MST|0[1-6]|002|15|2006|_2(?!006)|__2|[1-5]|PM|pm|[-Z]07(?:0000|:00:00|00|:00)?|[.,](?:0+|9+)(?!\d))/;

/** A layout as alternating pieces: literal text at even indexes, elements of the reference time at odd ones. */
export const splitLayout = memoize((layout: string): readonly string[] => layout.split(ELEMENT));

function padded(value: number, width = 2): string {
  return (value < 0 ? '-' : '') + String(Math.abs(value)).padStart(width, '0');
}

const NAMED_ELEMENTS = new Map<string, (clock: Reading) => string | number | undefined>([
  ['2006', ({ year }) => padded(year, 4)],
  ['06', ({ year }) => padded(Math.abs(year) % 100)],
  ['January', ({ month }) => MONTHS[month - 1]],
  ['Jan', ({ month }) => MONTHS[month - 1]?.slice(0, 3)],
  ['1', ({ month }) => month],
  ['01', ({ month }) => padded(month)],
  ['Monday', ({ weekday }) => WEEKDAYS[weekday]],
  ['Mon', ({ weekday }) => WEEKDAYS[weekday]?.slice(0, 3)],
  ['2', ({ day }) => day],
  ['_2', ({ day }) => String(day).padStart(2)],
  ['02', ({ day }) => padded(day)],
  ['__2', ({ yearDay }) => String(yearDay).padStart(3)],
  ['002', ({ yearDay }) => padded(yearDay, 3)],
  ['15', ({ hour }) => padded(hour)],
  ['3', ({ hour }) => hour % 12 || 12],
  ['03', ({ hour }) => padded(hour % 12 || 12)],
  ['4', ({ minute }) => minute],
  ['04', ({ minute }) => padded(minute)],
  ['5', ({ second }) => second],
  ['05', ({ second }) => padded(second)],
  ['PM', ({ hour }) => (hour < 12 ? 'AM' : 'PM')],
  ['pm', ({ hour }) => (hour < 12 ? 'am' : 'pm')],
  ['MST', ({ abbreviation, offset }) => abbreviation || formatOffset('-0700', offset)],
]);

export const isFraction = (element: string): boolean => element.startsWith('.') || element.startsWith(',');

function formatOffset(element: string, offset: number): string {
  if (offset === 0 && element.startsWith('Z')) return 'Z';
  const west = offset <= -60;
  const size = west ? -offset : offset;
  const fields = [Math.trunc(size / 3600), Math.trunc(size / 60) % 60, size % 60];
  return (west ? '-' : '+') + element.slice(1).replace(/\d\d/g, () => padded(fields.shift() ?? 0));
}

function formatFraction(element: string, nanosecond: number): string {
  const fraction = element.charAt(0) + padded(nanosecond, 9).slice(0, element.length - 1);
  return element.endsWith('9') ? fraction.replace(/[.,]?0*$/, '') : fraction;
}

function formatElement(element: string, clock: Reading): string {
  const named = NAMED_ELEMENTS.get(element);
  if (named) return String(named(clock));
  return isFraction(element) ? formatFraction(element, clock.nanosecond) : formatOffset(element, clock.offset);
}

/** Go's `Time.Format`. */
export function formatTime(instant: Instant, layout: string): string {
  const clock = readClock(instant);
  return splitLayout(layout)
    .map((piece, index) => (index % 2 === 0 ? piece : formatElement(piece, clock)))
    .join('');
}
