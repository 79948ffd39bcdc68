import type { LabelSelector } from './objects.ts';

type Labels = Record<string, string>;
type Requirement = NonNullable<LabelSelector['matchExpressions']>[number];

const NAME = /^[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?$/;
const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]*[a-z0-9])?$/;
const MAX_PREFIX_LENGTH = 253;
const NAME_RULE = 'at most 63 letters, digits, "-", "_" or ".", with a letter or digit at each end';

export function isLabelKey(key: string): boolean {
  const slash = key.indexOf('/');
  if (!NAME.test(key.slice(slash + 1)) || slash > MAX_PREFIX_LENGTH) return false;
  return (
    slash < 0 ||
    key
      .slice(0, slash)
      .split('.')
      .every((part) => DNS_LABEL.test(part))
  );
}

export function isLabelValue(value: string): boolean {
  return value === '' || NAME.test(value);
}

/** An empty selector matches everything. Throws on one that Kubernetes would refuse. */
export function compileSelector(selector: LabelSelector): (labels?: Labels) => boolean {
  const tests = requirementsOf(selector).map(({ key, operator, values }) => {
    const allowed = values?.length ? new Set<string | undefined>(values) : undefined;
    const wanted = operator === 'In' || operator === 'Exists';
    return (labels: Labels) => (Object.hasOwn(labels, key) && (allowed?.has(labels[key]) ?? true)) === wanted;
  });
  return (labels) => tests.every((test) => test(labels ?? {}));
}

/** The form that a `labelSelector` query takes. Equal selectors give equal strings. */
export function selectorToString(selector: LabelSelector): string {
  return requirementsOf(selector).map(requirementToString).sort().join(',');
}

/** Reads the form that `kubectl -l` takes, without its `<` and `>`. */
export function parseSelector(text: string): LabelSelector {
  if (!text.trim()) return {};
  const terms = text.split(/,(?![^()]*\))/);
  return { matchExpressions: terms.map((term) => validated(parseRequirement(term.trim()))) };
}

function parseRequirement(term: string): Requirement {
  const [, setKey, setOperator, members = ''] = /^(\S+)\s+(in|notin)\s*\((.*)\)$/.exec(term) ?? [];
  if (setKey) {
    const values = members.split(',').map((member) => member.trim());
    return { key: setKey, operator: setOperator === 'in' ? 'In' : 'NotIn', values };
  }
  const [, key, sign, value = ''] = /^([^\s!=]+)\s*(!=|==?)\s*(.*)$/.exec(term) ?? [];
  if (key) return { key, operator: sign === '!=' ? 'NotIn' : 'In', values: [value] };
  return term.startsWith('!')
    ? { key: term.slice(1).trim(), operator: 'DoesNotExist' }
    : { key: term, operator: 'Exists' };
}

function requirementToString({ key, operator, values }: Requirement): string {
  if (operator === 'Exists') return key;
  if (operator === 'DoesNotExist') return `!${key}`;
  const sorted = [...new Set(values)].sort();
  if (sorted.length === 1) return `${key}${operator === 'In' ? '=' : '!='}${sorted[0]}`;
  return `${key} ${operator.toLowerCase()} (${sorted.join(',')})`;
}

function requirementsOf({ matchLabels, matchExpressions }: LabelSelector): Requirement[] {
  const equalities = Object.entries(matchLabels ?? {}).map(([key, value]) => ({
    key,
    operator: 'In',
    values: [value],
  }));
  return [...equalities, ...(matchExpressions ?? [])].map(validated);
}

function validated(requirement: Requirement): Requirement {
  const problem = problemOf(requirement);
  if (problem) throw new Error(`invalid label selector: ${problem}`);
  return requirement;
}

function problemOf({ key, operator, values: given }: Requirement): string | undefined {
  const values = given ?? [];
  if (typeof key !== 'string' || !isLabelKey(key)) {
    return `the key ${JSON.stringify(key)} must be ${NAME_RULE}, after an optional DNS name and "/"`;
  }
  if (operator === 'In' || operator === 'NotIn') {
    if (values.length === 0) return `${operator} on "${key}" needs at least one value`;
  } else if (operator === 'Exists' || operator === 'DoesNotExist') {
    if (values.length > 0) return `${operator} on "${key}" takes no values`;
  } else {
    return `the operator ${JSON.stringify(operator)} on "${key}" must be In, NotIn, Exists or DoesNotExist`;
  }
  const bad = values.findIndex((value) => typeof value !== 'string' || !isLabelValue(value));
  return bad < 0 ? undefined : `the value ${JSON.stringify(values[bad])} of "${key}" must be a string of ${NAME_RULE}`;
}
