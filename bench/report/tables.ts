import { isCapped } from '../operator/measure.ts';

const NONE = '–';

export const figure = (value) =>
  Number.isFinite(value)
    ? value.toLocaleString('en', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 })
    : NONE;

const duration = (ms) => (ms === undefined ? NONE : ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);
/** A row that is the median of several samples shows the cost of one. */
const each = (side, field) => side?.[field] / (side?.samples ?? 1);

export const ratioOf = ({ subject, floor }) => subject.ms / floor?.ms;
export const rateOf = ({ reached, ms }) => reached / (ms / 1000);

/** Of each row's rounds, the one with the median ratio. */
export function rowsOf({ rows }, table) {
  const own = rows.filter((row) => row.table === table);
  return [...new Set(own.map(({ name }) => name))].map((name) => {
    const rounds = own.filter((row) => row.name === name).sort((first, second) => ratioOf(first) - ratioOf(second));
    return { ...rounds[rounds.length >> 1], ratios: table === 'operator' ? rounds.map(ratioOf) : [] };
  });
}

export function progressOf({ name, subject, floor, steps }) {
  if (steps) return `${name}: ${Object.values(steps).map(outcome).join(', ')}`;
  return `${name}: ${duration(subject.ms)}${floor ? `, floor ${duration(floor.ms)}` : ''}`;
}

function outcome(step) {
  if (!step) return NONE;
  return isCapped(step)
    ? `${figure(step.reached)} of ${figure(step.wanted)} in ${duration(step.ms)}`
    : duration(step.ms);
}

const OPERATOR_COLUMNS = {
  Scenario: ({ name }) => name,
  Tenon: ({ subject }) => duration(subject.ms),
  Floor: ({ floor }) => duration(floor?.ms),
  Ratio: (row) => figure(ratioOf(row)),
  Requests: ({ subject }) => figure(each(subject, 'requests')),
  "Floor's": ({ floor }) => figure(each(floor, 'requests')),
  'CPU s': ({ subject }) => figure(each(subject, 'cpu')),
  'CPU ratio': ({ subject, floor }) => figure(subject.totalCpu / floor?.totalCpu),
  'Peak MB': ({ subject }) => figure(subject.peakMb),
  Notes: ({ note, ratios, subject }) =>
    [
      note,
      subject.samples && `slowest of ${subject.samples}: ${duration(subject.slowestMs)}`,
      ratios.length > 1 && `ratios ${figure(ratios[0])} to ${figure(ratios.at(-1))}`,
    ]
      .filter(Boolean)
      .join('; '),
};

const PEER_COLUMNS = {
  Controller: ({ name }) => name,
  'First fill': ({ steps }) => outcome(steps.fill),
  'Objects/s': ({ steps }) => figure(rateOf(steps.fill)),
  Edit: ({ steps }) => outcome(steps.edit),
  'New namespace': ({ steps }) => outcome(steps.newNamespace),
  'Requests/object': ({ steps: { fill } }) => figure(fill.requests / fill.reached),
  'CPU ms/object': ({ steps: { fill } }) => figure((fill.cpu * 1000) / fill.reached),
  'Peak MB': ({ steps }) => figure(Math.max(...Object.values(steps).map(({ peakMb }) => peakMb))),
};

/** Markdown, by names such as `operator-1000`. */
export function tablesOf(results) {
  const tables = {};
  for (const [table, columns] of Object.entries({ operator: OPERATOR_COLUMNS, peers: PEER_COLUMNS })) {
    const rows = rowsOf(results, table);
    if (rows.length === 0) continue;
    const headings = Object.keys(columns);
    const rules = headings.map((heading, index) => (index === 0 || heading === 'Notes' ? '---' : '--:'));
    const cells = rows.map((row) => Object.values(columns).map((cell) => cell(row)));
    const lines = [headings, rules, ...cells].map((line) => `| ${line.join(' | ')} |`);
    tables[`${table}-${results.size}`] = `N = ${figure(results.size)}, on ${results.machine}:\n\n${lines.join('\n')}`;
  }
  return tables;
}
