import { coarseDuration, MICROSECOND, MILLISECOND, SECOND } from '../../time/duration.ts';
import { floorDivide, localInstant } from '../../time/instant.ts';
import { DURATION, formatWithin, TIME, timeValue } from '../../time/types.ts';
import { loadZone } from '../../time/zone.ts';
import { ANY, STRING } from '../../values/types.ts';
import { Float, integerOf, typeName } from '../../values/value.ts';
import { truncateFloat } from '../conversion.ts';
import { dateArgument, durationArgument, formatDate, formatSeconds, HTML_DATE, readDate } from '../dates.ts';
import { define, type FunctionTable } from '../define.ts';
import { castInt64 } from './conversion.ts';

const toUnixIn = (unit: bigint) =>
  define([TIME], ({ native }) => String(BigInt.asIntN(64, floorDivide(native.nanos, unit))));

function fromUnixIn(unit: bigint) {
  return define([ANY], function (count) {
    return timeValue(localInstant(castInt64(this, count) * unit));
  });
}

export const dateFunctions = {
  date: define([STRING, ANY], function (layout, date) {
    return formatWithin(this, dateArgument(this, date), layout);
  }),
  dateInZone: define([STRING, ANY, STRING], function (layout, date, zone) {
    return formatDate(this, layout, date, loadZone(zone));
  }),
  htmlDateInZone: define([ANY, STRING], function (date, zone) {
    return formatDate(this, HTML_DATE, date, loadZone(zone));
  }),
  toLocalDate: define([STRING, STRING, STRING], function (layout, zone, text) {
    return readDate(this, layout, text, loadZone(zone));
  }),
  toUnixMilli: toUnixIn(MILLISECOND),
  toUnixMicro: toUnixIn(MICROSECOND),
  fromUnix: fromUnixIn(SECOND),
  fromUnixMilli: fromUnixIn(MILLISECOND),
  fromUnixMicro: fromUnixIn(MICROSECOND),
  duration: define([ANY], (seconds) => {
    if (seconds instanceof Float) return formatSeconds(truncateFloat(seconds.value));
    return formatSeconds(typeName(seconds) === 'int' ? (integerOf(seconds) as bigint) : seconds);
  }),
  durationRound: define([ANY], function (value) {
    const nanos = typeName(value) === DURATION.name ? (integerOf(value) as bigint) : durationArgument(this, value);
    return nanos === 0n ? '0s' : (nanos < 0n ? '-' : '') + (coarseDuration(nanos) ?? '');
  }),
} satisfies FunctionTable;
