import { SECOND } from './duration.ts';
import { LOCAL, UTC, type Period, type Zone } from './zone.ts';

/** Go's `time.Time`: nanoseconds since 1970, and the zone in which it is shown. */
export interface Instant {
  readonly nanos: bigint;
  readonly zone: Zone;
}

export interface WallClock {
  year: number;
  month: number;
  day: number;
  hour: number;
  minute: number;
  second: number;
  nanosecond: number;
}

export interface Reading extends WallClock, Period {
  weekday: number;
  yearDay: number;
}

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
export const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
export const ZERO_TIME: Instant = { nanos: -62_135_596_800n * SECOND, zone: UTC };

const DAY_MS = 86_400_000;
const DAY = 86_400n * SECOND;
// The calendar repeats every 400 years, which lets Date serve for years beyond its range.
const CYCLE_YEARS = 400;
const CYCLE_DAYS = 146_097;

export function floorDivide(value: bigint, divisor: bigint): bigint {
  return value / divisor - (value % divisor < 0n ? 1n : 0n);
}

export const unixSeconds = (instant: Instant): bigint => floorDivide(instant.nanos, SECOND);

export const localInstant = (nanos: bigint): Instant => ({ nanos, zone: LOCAL });

/** Days since 1970. Months and days beyond their range carry over. */
export function daysSinceEpoch(year: number, month: number, day: number): number {
  const carried = Math.floor((month - 1) / 12);
  const cycles = Math.floor((year + carried - 2000) / CYCLE_YEARS);
  const firstOfMonth = Date.UTC(year + carried - cycles * CYCLE_YEARS, month - 1 - carried * 12);
  return cycles * CYCLE_DAYS + firstOfMonth / DAY_MS + day - 1;
}

export function readClock(instant: Instant): Reading {
  const { abbreviation, offset } = instant.zone.periodAt(Number(unixSeconds(instant)));
  const wall = instant.nanos + BigInt(offset) * SECOND;
  const wholeDays = floorDivide(wall, DAY);
  const nanosOfDay = Number(wall - wholeDays * DAY);
  const days = Number(wholeDays);
  const cycles = Math.floor(days / CYCLE_DAYS);
  const date = new Date((days - cycles * CYCLE_DAYS) * DAY_MS);
  const year = date.getUTCFullYear() + cycles * CYCLE_YEARS;
  const seconds = Math.floor(nanosOfDay / 1e9);
  return {
    year,
    month: date.getUTCMonth() + 1,
    day: date.getUTCDate(),
    hour: Math.floor(seconds / 3600),
    minute: Math.floor(seconds / 60) % 60,
    second: seconds % 60,
    nanosecond: nanosOfDay % 1e9,
    weekday: date.getUTCDay(),
    yearDay: days - daysSinceEpoch(year, 1, 1) + 1,
    abbreviation,
    offset,
  };
}

/** Go's `time.Date`: the instant at which the zone's clocks show this. */
export function instantOf(clock: WallClock, zone: Zone): Instant {
  const secondOfDay = clock.hour * 3600 + clock.minute * 60 + clock.second;
  const wall = BigInt(daysSinceEpoch(clock.year, clock.month, clock.day)) * 86_400n + BigInt(secondOfDay);
  const guess = zone.periodAt(Number(wall)).offset;
  const { offset } = zone.periodAt(Number(wall) - guess);
  return { nanos: (wall - BigInt(offset)) * SECOND + BigInt(clock.nanosecond), zone };
}

export function addDate(instant: Instant, years: number, months: number, days: number): Instant {
  const clock = readClock(instant);
  const moved = { ...clock, year: clock.year + years, month: clock.month + months, day: clock.day + days };
  return instantOf(moved, instant.zone);
}

/** Rounds down, or to the nearest, multiple of `step` counted from the zero time. */
export function roundInstant(instant: Instant, step: bigint, to: 'down' | 'nearest'): Instant {
  if (step <= 0n) return instant;
  const elapsed = instant.nanos - ZERO_TIME.nanos;
  const excess = elapsed - floorDivide(elapsed, step) * step;
  const up = to === 'nearest' && excess * 2n >= step;
  return { nanos: instant.nanos - excess + (up ? step : 0n), zone: instant.zone };
}
