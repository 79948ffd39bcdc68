import { Failure, Reason } from '../../engine/failure.ts';
import type { Reader } from '../../engine/reader.ts';
import { formatValue, isGoBool, isGoFloat, marshalJson, quoteGo } from '../../gotemplate/index.ts';
import { isRecord } from '../../kube/objects.ts';
import { Absence, readSource, readsSecret, type GivenParameter } from './parameter-sources.ts';
import type { Template, TemplateInstance, TemplateInstanceStatus } from './schema.ts';

export type DeclaredParameter = NonNullable<Template['spec']['parameters']>[number];
export type ResolvedParameter = NonNullable<TemplateInstanceStatus['resolvedParameters']>[number];

export interface Parameters {
  values: Record<string, unknown>;
  /** For the status. */
  resolved: ResolvedParameter[];
  matchedNamespaces: string[];
  /** The names of those that came from a Secret. */
  secret: string[];
}

/** Status has to fit in etcd whatever a parameter lists. */
const LONGEST_EXPOSED = 64 * 1024;

const FALLBACK_REASONS: Record<string, ResolvedParameter['fallbackReason']> = {
  [Reason.Forbidden]: 'AccessDenied',
  [Absence.Source]: 'SourceNotFound',
  [Absence.Match]: 'ResolutionFailed',
  [Absence.Namespaces]: 'ResolutionFailed',
  [Reason.UnknownKind]: 'ResolutionFailed',
};

const FAILURE_REASONS: Record<string, string> = {
  [Reason.Forbidden]: 'ParameterAccessDenied',
  [Reason.Refused]: 'ParameterAccessDenied',
  [Absence.Namespaces]: Absence.Namespaces,
};

const asText = (value: unknown) => (Buffer.isBuffer(value) ? value.toString() : value);
const invalid = (name: string, problem: string) =>
  new Failure('InvalidParameter', `parameter ${quoteGo(name)}: ${problem}`);

export async function resolveParameters(
  instance: TemplateInstance,
  template: Template,
  reader: Reader,
): Promise<Parameters> {
  const declared = template.spec.parameters ?? [];
  const given = new Map((instance.spec.parameters ?? []).map((parameter) => [parameter.name, parameter]));
  checkOverrides(declared, given);
  const matched = new Set<string>();
  const values: [string, unknown][] = [];
  const resolved: ResolvedParameter[] = [];
  const secret: string[] = [];
  for (const parameter of declared) {
    const { name } = parameter;
    const override = given.get(name);
    const { valueFrom } = override ?? {};
    const { value, fallbackReason } = valueFrom
      ? await fromSource(override!, reader, instance.metadata.namespace!, matched)
      : { value: override?.value ?? parameter.value, fallbackReason: undefined };
    const hidden = valueFrom !== undefined && readsSecret(valueFrom) && !fallbackReason;
    if (hidden) secret.push(name);
    if (value !== undefined && value !== null) checkType(parameter, asText(value), hidden);
    const final = value ?? emptyValue(parameter);
    values.push([name, final]);
    const exposed = parameter.exposeInStatus && !hidden ? exposedText(asText(final)) : undefined;
    resolved.push({ name, value: exposed, valueFrom, usedDefault: fallbackReason && true, fallbackReason });
  }
  return { values: Object.fromEntries(values), resolved, matchedNamespaces: [...matched].sort(), secret };
}

export function checkOverrides(declared: DeclaredParameter[], given: Map<string, GivenParameter>): void {
  const byName = new Map(declared.map((parameter) => [parameter.name, parameter]));
  for (const name of given.keys()) {
    const parameter = byName.get(name);
    if (!parameter) throw invalid(name, 'parameter not defined in template');
    if (parameter.disableOverride)
      throw new Failure('OverrideNotAllowed', `parameter ${quoteGo(name)} cannot be overridden by this instance`);
  }
  for (const { name, required } of declared) {
    const override = given.get(name);
    if (required && !override?.valueFrom && !override?.value)
      throw invalid(name, 'is required; give it a value that is not empty, or valueFrom');
  }
}

async function fromSource(
  { name, valueFrom, defaultValue }: GivenParameter,
  reader: Reader,
  home: string,
  matched: Set<string>,
) {
  try {
    return { value: await readSource(valueFrom!, reader, home, matched), fallbackReason: undefined };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const impersonating = error.message.includes('may not impersonate');
    const fallbackReason = FALLBACK_REASONS[error.reason];
    if (defaultValue && fallbackReason && !impersonating) return { value: defaultValue, fallbackReason };
    const reason = impersonating
      ? 'ImpersonationNotPermitted'
      : (FAILURE_REASONS[error.reason] ?? 'ParameterResolutionFailed');
    throw new Failure(reason, `parameter ${quoteGo(name)}: ${error.message}`, { retry: error.retry, cause: error });
  }
}

export function emptyValue({ type }: DeclaredParameter): unknown {
  return type === 'array' ? [] : type === 'object' ? {} : '';
}

export function checkType({ name, type }: DeclaredParameter, value: unknown, hidden = false): void {
  const scalar = typeof value === 'object' ? undefined : formatValue(value);
  const fits = {
    string: scalar !== undefined,
    number: scalar !== undefined && isGoFloat(scalar),
    bool: scalar !== undefined && isGoBool(scalar),
    array: Array.isArray(value),
    object: isRecord(value),
  };
  if (!type || fits[type]) return;
  const shape = Array.isArray(value) ? 'a list' : 'a map';
  throw invalid(
    name,
    `expected ${type}, got ${hidden ? 'a value from a Secret' : scalar === undefined ? shape : quoteGo(scalar)}`,
  );
}

function exposedText(value: unknown): string | undefined {
  const text = typeof value === 'string' ? value : marshalJson(value);
  return text.length <= LONGEST_EXPOSED ? text : undefined;
}
