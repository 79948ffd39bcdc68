import type moment from 'moment-timezone';
import { FunctionError } from '../errors.ts';
import { lazyModule } from '../lazy.ts';

/** What a zone's clocks show during one period: the abbreviation, and seconds east of UTC. */
export interface Period {
  readonly abbreviation: string;
  readonly offset: number;
}

export interface Zone {
  readonly name: string;
  periodAt(unixSeconds: number): Period;
  periodNamed(abbreviation: string, wallSeconds: number): Period | undefined;
}

export function fixedZone(name: string, offset: number): Zone {
  const period = { abbreviation: name, offset };
  return { name, periodAt: () => period, periodNamed: (wanted) => (wanted === name ? period : undefined) };
}

export const UTC = fixedZone('UTC', 0);

/** UTC on every host, so that the CLI and the operator render alike. Go tells it from `time.UTC`, as `%#v` shows. */
export const LOCAL = fixedZone('UTC', 0);

// Intl has the offsets but not the abbreviations, and the host may have no zone files.
const zoneDatabase = lazyModule<typeof moment>('moment-timezone');

const CALENDAR_CYCLE = 146_097 * 86_400;
const LAST_CYCLE_START = Date.UTC(2099, 0) / 1000;

/** The library lists changes up to 2499. Dates and weekdays, and so the yearly rules, repeat every 400 years. */
function withinRules(seconds: number): number {
  return seconds < LAST_CYCLE_START ? seconds : LAST_CYCLE_START + ((seconds - LAST_CYCLE_START) % CALENDAR_CYCLE);
}

/** Go's `time.LoadLocation`. */
export function loadZone(name: string): Zone {
  if (name === '' || name === 'UTC') return UTC;
  if (name === 'Local') return LOCAL;
  if (name.includes('..') || /^[/\\]/.test(name)) throw new FunctionError('time: invalid location name');
  const rules = /^[A-Z][\w/+-]{0,63}$/.test(name) ? zoneDatabase().tz.zone(name) : null;
  // The library ignores case, and Go does not.
  if (rules?.name !== name) throw new FunctionError(`unknown time zone ${name}`);

  const period = (index: number): Period => ({
    abbreviation: rules.abbrs[index] ?? '',
    offset: 0 - Math.round((rules.offsets[index] ?? 0) * 60),
  });
  const periodAt = (seconds: number) => {
    const milliseconds = withinRules(seconds) * 1000;
    return period(rules.untils.findIndex((until) => milliseconds < until));
  };
  return {
    name,
    periodAt,
    periodNamed(abbreviation, wallSeconds) {
      const named = rules.abbrs.flatMap((each, index) => (each === abbreviation ? [period(index)] : []));
      const offsets = new Set(named.map(({ offset }) => offset));
      const inForce = Array.from(offsets, (offset) => periodAt(wallSeconds - offset));
      return inForce.find((each) => each.abbreviation === abbreviation) ?? named[0];
    },
  };
}
