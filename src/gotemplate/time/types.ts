// time.Time, time.Duration and their companions as template values, with the methods that a template can call.
import { FunctionError } from '../errors.ts';
import { define, type FunctionTable, type GoFunction } from '../functions/define.ts';
import type { Budget } from '../runtime/budget.ts';
import { withMethods } from '../values/methods.ts';
import { INT, INT64, STRING, UINT64, type GoType } from '../values/types.ts';
import { Float, intOf, Pointer, Scalar, Struct, type Value } from '../values/value.ts';
import { clampDuration, formatDuration, magnitude, quoteBytes, roundDuration } from './duration.ts';
import { HOUR, MICROSECOND, MILLISECOND, MINUTE, SECOND } from './duration.ts';
import { addDate, floorDivide, MONTHS, readClock, roundInstant, unixSeconds, WEEKDAYS, ZERO_TIME } from './instant.ts';
import type { Instant, Reading } from './instant.ts';
import { DEFAULT_LAYOUT, formatTime, RFC3339_NANO } from './layout.ts';
import { LOCAL, UTC, type Zone } from './zone.ts';

export type Time = Struct<Instant>;

function namedNumber(name: string, names: readonly string[], first: number): GoType<bigint> {
  return withMethods<bigint>({ name, kind: 'int' }, (type) => ({
    String: define([type], (value) => names[Number(value) - first] ?? ''),
  }));
}

const MONTH = namedNumber('time.Month', MONTHS, 1);
const WEEKDAY = namedNumber('time.Weekday', WEEKDAYS, 0);

export const durationValue = (nanos: bigint): Value => new Scalar(DURATION, BigInt.asIntN(64, nanos));

export const DURATION: GoType<bigint> = withMethods<bigint>({ name: 'time.Duration', kind: 'int64' }, (type) => {
  const whole = (unit: bigint) => define([type], (nanos) => nanos / unit);
  const fractional = (unit: bigint) =>
    define([type], (nanos) => new Float(Number(nanos / unit) + Number(nanos % unit) / Number(unit)));
  return {
    String: define([type], formatDuration),
    Nanoseconds: whole(1n),
    Microseconds: whole(MICROSECOND),
    Milliseconds: whole(MILLISECOND),
    Seconds: fractional(SECOND),
    Minutes: fractional(MINUTE),
    Hours: fractional(HOUR),
    Abs: define([type], (nanos) => durationValue(clampDuration(magnitude(nanos)))),
    Round: define([type, type], (nanos, step) => durationValue(roundDuration(nanos, step))),
    Truncate: define([type, type], (nanos, step) => durationValue(step > 0n ? nanos - (nanos % step) : nanos)),
  };
});

const LOCATION: GoType = { name: 'time.Location', kind: 'struct', fields: [{ name: 'name', type: STRING }] };
const zoneOf = (location: Pointer) => (location.target as Struct<Zone> | null)?.native ?? UTC;
const LOCATION_POINTER = withMethods<Pointer>({ name: '*time.Location', kind: 'ptr', elem: LOCATION }, (type) => ({
  String: define([type], (location) => zoneOf(location).name),
}));

const locationValue = (zone: Zone) => new Pointer(LOCATION_POINTER, new Struct(LOCATION, [zone.name], zone));
// `eq` compares times by their fields, and the location among them by identity.
const SHARED_LOCATIONS = new Map([
  [UTC, new Pointer(LOCATION_POINTER, null)],
  [LOCAL, locationValue(LOCAL)],
]);

export function timeValue(instant: Instant): Time {
  const seconds = unixSeconds(instant);
  const wall = new Scalar(UINT64, instant.nanos - seconds * SECOND);
  const location = SHARED_LOCATIONS.get(instant.zone) ?? locationValue(instant.zone);
  return new Struct(TIME, [wall, seconds - ZERO_TIME.nanos / SECOND, location], instant);
}

/** `formatTime` for a layout that a template chose. */
export function formatWithin(budget: Budget, instant: Instant, layout: string): string {
  budget.step(20 + layout.length * 2);
  budget.reserve(layout.length * 64);
  return formatTime(instant, layout);
}

function goSyntax(instant: Instant): string {
  const { year, month, day, hour, minute, second, nanosecond } = readClock(instant);
  const { zone } = instant;
  const location = zone === UTC ? 'UTC' : zone === LOCAL ? 'Local' : `Location(${quoteBytes(zone.name)})`;
  const fields = [year, `time.${MONTHS[month - 1]}`, day, hour, minute, second, nanosecond, `time.${location}`];
  return `time.Date(${fields.join(', ')})`;
}

function toJson({ native }: Time): string {
  const { year } = readClock(native);
  if (year >= 0 && year <= 9999) return formatTime(native, RFC3339_NANO);
  throw new FunctionError(
    'json: error calling MarshalJSON for type time.Time: Time.MarshalJSON: year outside of range [0,9999]',
  );
}

function timeMethods(type: GoType<Time>): FunctionTable {
  const getter = (read: (instant: Instant) => Value) => define([type], ({ native }) => read(native));
  const reading = (read: (clock: Reading) => Value) => getter((instant) => read(readClock(instant)));
  const since1970 = (unit: bigint) => getter(({ nanos }) => BigInt.asIntN(64, floorDivide(nanos, unit)));
  const comparing = (judge: (difference: bigint) => Value): GoFunction =>
    define([type, type], (left, right) => judge(left.native.nanos - right.native.nanos));
  return {
    String: getter((instant) => formatTime(instant, DEFAULT_LAYOUT)),
    GoString: getter(goSyntax),
    Format: define([type, STRING], function ({ native }, layout) {
      return formatWithin(this, native, layout);
    }),
    Year: reading(({ year }) => intOf(BigInt(year))),
    Month: reading(({ month }) => new Scalar(MONTH, BigInt(month))),
    Day: reading(({ day }) => day),
    Hour: reading(({ hour }) => hour),
    Minute: reading(({ minute }) => minute),
    Second: reading(({ second }) => second),
    Nanosecond: reading(({ nanosecond }) => nanosecond),
    Weekday: reading(({ weekday }) => new Scalar(WEEKDAY, BigInt(weekday))),
    YearDay: reading(({ yearDay }) => yearDay),
    Unix: since1970(SECOND),
    UnixMilli: since1970(MILLISECOND),
    UnixMicro: since1970(MICROSECOND),
    UnixNano: since1970(1n),
    IsZero: getter(({ nanos }) => nanos === ZERO_TIME.nanos),
    Location: getter(({ zone }) => locationValue(zone)),
    UTC: getter(({ nanos }) => timeValue({ nanos, zone: UTC })),
    Local: getter(({ nanos }) => timeValue({ nanos, zone: LOCAL })),
    In: define([type, LOCATION_POINTER], ({ native }, location) => timeValue({ ...native, zone: zoneOf(location) })),
    Add: define([type, DURATION], ({ native }, nanos) => timeValue({ ...native, nanos: native.nanos + nanos })),
    AddDate: define([type, INT, INT, INT], ({ native }, years, months, days) =>
      timeValue(addDate(native, years, months, days)),
    ),
    Round: define([type, DURATION], ({ native }, step) => timeValue(roundInstant(native, step, 'nearest'))),
    Truncate: define([type, DURATION], ({ native }, step) => timeValue(roundInstant(native, step, 'down'))),
    Sub: comparing((difference) => durationValue(clampDuration(difference))),
    Before: comparing((difference) => difference < 0n),
    After: comparing((difference) => difference > 0n),
    Equal: comparing((difference) => difference === 0n),
    Compare: comparing((difference) => Math.sign(Number(difference))),
  };
}

export const TIME: GoType<Time> = withMethods<Time>(
  {
    name: 'time.Time',
    kind: 'struct',
    fields: [
      { name: 'wall', type: UINT64 },
      { name: 'ext', type: INT64 },
      { name: 'loc', type: LOCATION_POINTER },
    ],
    toJson,
    uncallable: new Map([
      ...['Date', 'Clock'].map((name) => [name, `function ${name} has 3 return values; should be 1 or 2`] as const),
      ...Object.entries({ ISOWeek: 'int', Zone: 'int', ZoneBounds: 'time.Time' }).map(
        ([name, type]) =>
          [name, `invalid function signature for ${name}: second return value should be error; is ${type}`] as const,
      ),
    ]),
  },
  timeMethods,
);

/** The instant in a value that is exactly a time.Time. */
export function instantIn(value: Value): Instant | undefined {
  return value instanceof Struct && value.type === TIME ? (value.native as Instant) : undefined;
}
