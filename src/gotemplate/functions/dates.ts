import type { Context } from '../runtime/context.ts';
import { clampDuration, coarseDuration, formatDuration, parseDuration, roundDuration } from '../time/duration.ts';
import { MILLISECOND, SECOND } from '../time/duration.ts';
import { localInstant, unixSeconds, ZERO_TIME, type Instant } from '../time/instant.ts';
import { parseTime } from '../time/parse.ts';
import { formatWithin, instantIn, TIME, timeValue, type Time } from '../time/types.ts';
import { loadZone, LOCAL, UTC, type Zone } from '../time/zone.ts';
import { ANY, STRING } from '../values/types.ts';
import { integerOf, typeName, type Value } from '../values/value.ts';
import { define, type FunctionTable } from './define.ts';
import { orElse } from './explained.ts';

export const HTML_DATE = '2006-01-02';

const now = (context: Context) => localInstant(BigInt(context.now()) * MILLISECOND);

/** A time, or seconds since 1970. Both libraries take anything else, even a float, to mean the present. */
export function dateArgument(context: Context, date: Value): Instant {
  const seconds = /^int(?:32|64)?$/.test(typeName(date)) ? integerOf(date) : undefined;
  return seconds === undefined ? (instantIn(date) ?? now(context)) : localInstant(seconds * SECOND);
}

export function formatDate(context: Context, layout: string, date: Value, zone: Zone): string {
  return formatWithin(context, { nanos: dateArgument(context, date).nanos, zone }, layout);
}

export function readDate(context: Context, layout: string, text: string, zone: Zone): Time {
  context.step(40 + layout.length * 8 + text.length);
  context.reserve(layout.length * 64 + text.length * 16);
  return timeValue(parseTime(layout, text, zone));
}

export function readDuration(context: Context, text: string): bigint {
  context.step(10 + text.length * 4);
  context.reserve(text.length * 16);
  return parseDuration(text);
}

const elapsedSince = (context: Context, { nanos }: Instant) => clampDuration(now(context).nanos - nanos);

/** The duration that `durationRound` sees in a value: zero for all that it does not understand. */
export function durationArgument(context: Context, value: Value): bigint {
  if (typeof value === 'string') return orElse(() => readDuration(context, value), 0n);
  const instant = instantIn(value);
  if (instant) return elapsedSince(context, instant);
  return typeof value === 'bigint' ? value : 0n;
}

/** Formats a count of seconds, given as an int64 or in decimal digits. */
export function formatSeconds(value: Value): string {
  const digits = typeof value === 'string' && /^[-+]?\d+$/.test(value) ? value.replace(/(?<=^[-+]?)0+\B/, '') : '0';
  const seconds = typeof value === 'bigint' ? value : clampDuration(BigInt(digits.slice(0, 21)));
  return formatDuration(BigInt.asIntN(64, seconds * SECOND));
}

function modifyDate(this: Context, change: string, { native }: Time): Time {
  return timeValue({ ...native, nanos: native.nanos + readDuration(this, change) });
}

const zoneOrUtc = (name: string) => orElse(() => loadZone(name), UTC);

const dateInZone = define([STRING, ANY, STRING], function (layout, date, zone) {
  return formatDate(this, layout, date, zoneOrUtc(zone));
});

const dateModify = define([STRING, TIME], function (change, date) {
  return orElse(() => modifyDate.call(this, change, date), date);
});

const mustDateModify = define([STRING, TIME], modifyDate);

export const dateFunctions = {
  now: define([], function () {
    return timeValue(now(this));
  }),
  ago: define([ANY], function (date) {
    const instant = dateArgument(this, date);
    return formatDuration(roundDuration(elapsedSince(this, instant), SECOND));
  }),
  date: define([STRING, ANY], function (layout, date) {
    return formatDate(this, layout, date, LOCAL);
  }),
  dateInZone,
  date_in_zone: dateInZone,
  htmlDate: define([ANY], function (date) {
    return formatDate(this, HTML_DATE, date, LOCAL);
  }),
  htmlDateInZone: define([ANY, STRING], function (date, zone) {
    return formatDate(this, HTML_DATE, date, zoneOrUtc(zone));
  }),
  dateModify,
  date_modify: dateModify,
  mustDateModify,
  must_date_modify: mustDateModify,
  toDate: define([STRING, STRING], function (layout, text) {
    return orElse(() => readDate(this, layout, text, LOCAL), timeValue(ZERO_TIME));
  }),
  mustToDate: define([STRING, STRING], function (layout, text) {
    return readDate(this, layout, text, LOCAL);
  }),
  unixEpoch: define([TIME], ({ native }) => String(unixSeconds(native))),
  duration: define([ANY], formatSeconds),
  durationRound: define([ANY], function (duration) {
    return coarseDuration(durationArgument(this, duration)) ?? '0s';
  }),
} satisfies FunctionTable;
