import { namespaceFilter } from '../apis/managed-resources/selection.ts';
import type { ManagedResource } from '../apis/managed-resources/schema.ts';
import { duplicateFields } from '../apis/templates/outputs.ts';
import { checkOverrides, checkType } from '../apis/templates/parameters.ts';
import type { Template, TemplateInstance } from '../apis/templates/schema.ts';
import { messageOf } from '../engine/failure.ts';
import { compileIgnored } from '../engine/ignored-fields.ts';
import { compareText } from '../engine/listing.ts';
import type { Path } from '../engine/offline/conform.ts';
import { checkGiven, RejectedError } from '../engine/offline/given.ts';
import { World } from '../engine/offline/world.ts';
import { TemplateError } from '../gotemplate/index.ts';
import { nearestName } from '../gotemplate/nearest.ts';
import { compileJsonPath } from '../kube/jsonpath.ts';
import { inspect } from './lint-template.ts';
import { placeOfField, type Input } from './locate.ts';
import { formatData, type DataFormat } from './output.ts';
import { print } from './print.ts';
import { formatProblems, type Problem } from './problem.ts';
import { brokenRules } from './rules.ts';
import { definitions, readRequiredInputs, rejectionsIn, type InputFlags } from './simulation.ts';
import { describeFault, INSTANCE, isKind, MANAGED_RESOURCE, parseTemplate, placeIn, TEMPLATE } from './templates.ts';
import { templatesIn, type EmbeddedTemplate } from './templates.ts';
import { count, painterFor } from './terminal.ts';

export interface LintFlags extends InputFlags {
  output: DataFormat | 'text';
  strict?: boolean;
}

const IGNORE = /\/\*\s*tenon:ignore\s+([\w-]+)/g;

export async function lint(paths: string[], flags: LintFlags): Promise<number> {
  const inputs = await readRequiredInputs(paths, flags);
  const problems = await findProblems(inputs, flags.namespace ?? 'default');
  problems.sort(
    ({ place: first }, { place: second }) =>
      compareText(first?.file ?? '', second?.file ?? '') || (first?.line ?? 0) - (second?.line ?? 0),
  );
  const warnings = problems.filter(({ severity }) => severity === 'warning').length;
  const errors = problems.length - warnings;
  if (flags.output === 'text') {
    await print(formatProblems(problems, painterFor(process.stdout)));
    const tally = problems.length > 0 ? `\n${count(errors, 'error')} and ${count(warnings, 'warning')}` : 'No problems';
    process.stderr.write(`${tally} in ${count(inputs.length, 'object')}.\n`);
  } else {
    const listed = problems.map(({ severity = 'error', rule, message, advice, place }) => ({
      ...{ severity, rule, message, advice },
      ...{ file: place?.file, line: place?.line, column: place?.column },
    }));
    await print(formatData(JSON.parse(JSON.stringify({ problems: listed })), flags.output));
  }
  return Number(errors > 0 || (flags.strict === true && warnings > 0));
}

async function findProblems(inputs: Input[], namespace: string): Promise<Problem[]> {
  const problems: Problem[] = brokenRules(inputs).map((problem) => ({ ...problem, rule: 'schema' }));
  const malformed = new Set<unknown>();
  try {
    await checkGiven({ objects: inputs.map(({ object }) => object), world: new World(definitions()), namespace });
  } catch (error) {
    if (!(error instanceof RejectedError)) throw error;
    problems.push(...rejectionsIn(inputs, error).map((problem) => ({ ...problem, rule: 'schema' })));
    for (const { object, problem } of error.rejections) if (!problem.includes('unknown field')) malformed.add(object);
  }
  const sound = inputs.filter(({ object }) => !malformed.has(object));
  const templates = sound.filter(({ object }) => isKind(object, TEMPLATE)).map(({ object }) => object as Template);
  for (const input of inputs) {
    const isSound = !malformed.has(input.object);
    const template = isSound && isKind(input.object, TEMPLATE) ? (input.object as Template) : undefined;
    const managed = isSound && isKind(input.object, MANAGED_RESOURCE) ? (input.object as ManagedResource) : undefined;
    for (const embedded of templatesIn(input)) problems.push(...lintText(embedded, template, managed));
    if (template) problems.push(...lintTemplate(input, template));
    else if (isSound && isKind(input.object, INSTANCE)) problems.push(...lintInstance(input, templates, namespace));
    else if (managed) {
      problems.push(...check(input, 'syntax', ['spec', 'namespaceSelector'], () => namespaceFilter(managed)));
    }
  }
  return problems;
}

/** Runs one of the operator's own checks. */
function check(input: Input, rule: string, path: Path, run: () => unknown): Problem[] {
  try {
    run();
    return [];
  } catch (error) {
    return [{ rule, message: messageOf(error), place: placeOfField(input, path) }];
  }
}

function lintText(embedded: EmbeddedTemplate, template?: Template, managed?: ManagedResource): Problem[] {
  const parsed = parseTemplate(embedded);
  if (parsed instanceof TemplateError)
    return [{ rule: 'syntax', message: parsed.message, ...describeFault(embedded, parsed.message, parsed) }];
  const at = (position: number) => {
    const { line, column } = parsed.locate(position);
    return placeIn(embedded, line, column);
  };
  const declared = template?.spec.parameters ?? [];
  const { findings, reads, readsAll } = inspect(parsed, embedded.functions, declared);
  const problems = findings.map(({ position, ...finding }): Problem => ({ ...finding, place: at(position) }));
  const names = (managed?.spec?.template?.data ?? declared).map(({ name = '' }) => name);
  const [noun, list] = managed ? ['data source', ['spec', 'template', 'data']] : ['parameter', ['spec', 'parameters']];
  for (const { name, position, byField } of (template ?? managed) ? reads : []) {
    if (names.includes(name)) continue;
    const nearest = nearestName(name, names);
    problems.push({
      rule: 'undeclared-parameter',
      severity: byField ? 'error' : 'warning',
      message: `the ${noun} "${name}" is not declared`,
      advice: nearest ? `Did you mean "${nearest}"?` : `Add it to ${list.join('.')}`,
      place: at(position),
    });
  }
  const inOutputs = JSON.stringify(template?.spec.outputs ?? []).match(/(?<=\.parameters\.)[\w-]+/g) ?? [];
  const used = new Set([...reads.map(({ name }) => name), ...inOutputs]);
  for (const [index, name] of readsAll ? [] : names.entries()) {
    if (used.has(name)) continue;
    const place = placeOfField(embedded.input, [...list, index]);
    problems.push({
      rule: 'unused-parameter',
      severity: 'warning',
      message: `the ${noun} "${name}" is never read`,
      place,
    });
  }
  const ignored = [...embedded.source.matchAll(IGNORE)].map(([, rule]) => rule);
  return problems.filter(({ rule, severity }) => severity !== 'warning' || !ignored.includes(rule));
}

function lintTemplate(input: Input, { spec }: Template): Problem[] {
  const { parameters, outputs, sync } = spec;
  return [
    ...(parameters ?? []).flatMap((parameter, index) =>
      check(
        input,
        'parameter',
        ['spec', 'parameters', index, 'value'],
        () => (parameter.value ?? null) === null || checkType(parameter, parameter.value),
      ),
    ),
    ...check(input, 'syntax', ['spec', 'sync', 'ignoreFields'], () => compileIgnored(sync?.ignoreFields ?? [])),
    ...duplicateFields(outputs ?? []).map((message) => ({
      rule: 'schema',
      message,
      place: placeOfField(input, ['spec', 'outputs']),
    })),
    ...(outputs ?? []).flatMap(({ fields }, output) =>
      fields.flatMap(({ jsonPath }, field) =>
        check(input, 'syntax', ['spec', 'outputs', output, 'fields', field, 'jsonPath'], () =>
          compileJsonPath(jsonPath),
        ),
      ),
    ),
  ];
}

function lintInstance(input: Input, templates: Template[], namespace: string): Problem[] {
  const { templateRef, parameters } = (input.object as TemplateInstance).spec;
  const given = parameters ?? [];
  const template = templates.findLast(
    ({ metadata }) => metadata.name === templateRef.name && (metadata.namespace || namespace) === templateRef.namespace,
  );
  const declared = template?.spec.parameters ?? [];
  const own = given.flatMap((parameter, index) =>
    check(input, 'parameter', ['spec', 'parameters', index], () => {
      const jsonPath = parameter.valueFrom?.objectFieldRef?.jsonPath;
      if (jsonPath) compileJsonPath(`{${jsonPath}}`);
      if (!template) return;
      const declaration = declared.filter(({ name }) => name === parameter.name);
      checkOverrides(declaration, new Map([[parameter.name, parameter]]));
      if (typeof parameter.value === 'string') checkType(declaration[0]!, parameter.value);
    }),
  );
  const omitted = declared.filter(({ name }) => !given.some((parameter) => parameter.name === name));
  return [
    ...own,
    ...omitted.flatMap((parameter) =>
      check(input, 'parameter', ['spec', 'parameters'], () => checkOverrides([parameter], new Map())),
    ),
  ];
}
