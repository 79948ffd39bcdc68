import type { Context, Controller, Status, StatusContext } from '../../engine/api.ts';
import { condition, conditionsOf } from '../../engine/conditions.ts';
import { Failure, messageOf } from '../../engine/failure.ts';
import { compileIgnored } from '../../engine/ignored-fields.ts';
import type { Index } from '../../engine/reader.ts';
import { ChartError } from '../../engine/render/contract.ts';
import { compile } from '../../gotemplate/index.ts';
import type { Condition } from '../../kube/objects.ts';
import { Finalizer, INSTANCE, TEMPLATE } from './names.ts';
import { duplicateFields } from './outputs.ts';
import { checkType, emptyValue, type DeclaredParameter } from './parameters.ts';
import { hasRendered, renderFailure, renderHelm, renderTemplate, renderValues, type Rendering } from './rendering.ts';
import type { Template, TemplateInstance, TemplateStatus } from './schema.ts';

interface Verdict {
  phase: NonNullable<TemplateStatus['phase']>;
  problem?: string;
  conditions: Condition[];
}

const PULL_AGAIN_MS = 60_000;
const RENDERED = condition('DryRunRendered', true, 'RenderSucceeded', 'The dry run rendered');
const REACHABLE = condition('SourceAccessible', true, 'RepositoryReachable', 'The chart was pulled');
const ENFORCEMENT = {
  active: condition('EnforcementActive', true, 'WebhookActive', 'Edits to rendered objects are refused'),
  inactive: condition(
    'EnforcementActive',
    false,
    'WebhookInactive',
    'The webhook is not in force, so strict acts as revert',
  ),
  unknown: {
    ...condition('EnforcementActive', false, 'WebhookStateUnknown', 'The state of the webhook could not be read'),
    status: 'Unknown' as const,
  },
};

const byTemplate: Index<TemplateInstance> = ({ spec }) => [`${spec.templateRef.namespace}/${spec.templateRef.name}`];

export const templateController: Controller<Template> = {
  api: 'templates',
  kind: TEMPLATE,
  finalizer: Finalizer.template,
  holdTeardown: whyHeld,
  recheckAfter: ({ phase }) => (phase === 'Error' ? PULL_AGAIN_MS : undefined),

  async status(context): Promise<Status> {
    const { owner, report, enforcement } = context;
    if (report.teardown) {
      const others = conditionsOf(owner).filter(({ type }) => type !== 'Deleting');
      return {
        ...owner.status,
        conditions: [...others, condition('Deleting', false, 'DeletionBlocked', report.teardown.waitingFor)],
      };
    }
    const { phase, problem, conditions } = await validate(context);
    const valid = condition(
      'Valid',
      !problem,
      problem ? 'ValidationFailed' : 'ValidationSucceeded',
      problem ?? 'Template is valid',
    );
    const enforced = owner.spec.sync?.mode === 'strict' ? [ENFORCEMENT[enforcement]] : [];
    return { observedGeneration: owner.metadata.generation, phase, conditions: [valid, ...conditions, ...enforced] };
  },
};

async function whyHeld({ owner: { metadata }, reader }: Context<Template>): Promise<string | undefined> {
  const instances = await reader.list(INSTANCE, {
    index: { by: byTemplate, value: `${metadata.namespace}/${metadata.name}` },
  });
  // Anyone can name a Template. An instance that was refused it and has rendered nothing does not hold it.
  const wasRefused = (instance: TemplateInstance) =>
    !instance.status?.renderedCount && conditionsOf(instance).some(({ reason }) => reason === 'NamespaceNotPermitted');
  const count = instances.filter((instance) => !wasRefused(instance)).length;
  return count > 0 ? `Template is referenced by ${count} TemplateInstance(s) and cannot be deleted` : undefined;
}

async function validate(context: StatusContext<Template, unknown>): Promise<Verdict> {
  const { metadata, spec } = context.owner;
  const { parameters = [], outputs = [] } = spec;
  const mistyped = problemOf(() =>
    parameters.forEach((parameter) => hasDefault(parameter) && checkType(parameter, parameter.value)),
  );
  const parametersValid = condition(
    'ParametersValid',
    !mistyped,
    mistyped ? 'InvalidParameter' : 'AllParametersResolved',
    mistyped ?? 'All defaults fit their types',
  );
  const problem =
    mistyped ?? duplicateFields(outputs)[0] ?? problemOf(() => compileIgnored(spec.sync?.ignoreFields ?? []));
  if (problem) return { phase: 'Invalid', problem, conditions: [parametersValid] };

  const rendering: Rendering = {
    ...context,
    template: context.owner,
    instance: { name: 'dry-run', namespace: metadata.namespace!, labels: {} },
    parameters: Object.fromEntries(
      parameters.map((parameter) => [parameter.name, parameter.value ?? placeholder(parameter)]),
    ),
    missingKey: 'default',
  };
  const verdict = await (spec.helm ? validateHelm(rendering) : validateGo(rendering));
  return { ...verdict, conditions: [parametersValid, ...verdict.conditions] };
}

const hasDefault = ({ value }: DeclaredParameter) => value !== undefined && value !== null;

function placeholder(parameter: DeclaredParameter): unknown {
  const { type = 'string' } = parameter;
  return type === 'string'
    ? 'placeholder'
    : type === 'number'
      ? '1'
      : type === 'bool'
        ? 'false'
        : emptyValue(parameter);
}

function problemOf(check: () => unknown): string | undefined {
  try {
    check();
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

async function validateGo(rendering: Rendering): Promise<Verdict> {
  const { gotemplate = '', parameters = [] } = rendering.template.spec;
  const parse = () => compile(gotemplate, { name: 'template', functions: 'sprig', missingKey: 'default' });
  const unparsed = !hasRendered(rendering.template) && problemOf(parse);
  if (unparsed) return { phase: 'Invalid', problem: `failed to parse template: ${unparsed}`, conditions: [] };
  if (!parameters.every(hasDefault)) {
    return {
      phase: 'Valid',
      conditions: [
        condition(
          'DryRunRendered',
          false,
          'DryRunSkipped',
          'Some parameters have no default, so the first instance is the first render',
        ),
      ],
    };
  }
  try {
    await renderTemplate(rendering);
    return { phase: 'Valid', conditions: [RENDERED] };
  } catch (error) {
    const { message } = renderFailure(error, 'RenderFailed');
    return {
      phase: 'Invalid',
      problem: message,
      conditions: [condition('DryRunRendered', false, 'RenderFailed', message)],
    };
  }
}

async function validateHelm(rendering: Rendering): Promise<Verdict> {
  let values;
  try {
    values = await renderValues(rendering);
    await renderHelm(rendering, values);
    return { phase: 'Valid', conditions: [REACHABLE, RENDERED] };
  } catch (error) {
    const { message } = renderFailure(error, 'RenderFailed');
    if (!values) {
      const problem = `valuesTemplate: ${message}`;
      return {
        phase: 'Invalid',
        problem,
        conditions: ['SourceAccessible', 'DryRunRendered'].map((type) =>
          condition(type, false, 'ValidationFailed', problem),
        ),
      };
    }
    if (error instanceof Failure || (error instanceof ChartError && error.phase === 'pull')) {
      const problem = `source access failed: ${message}`;
      return {
        phase: 'Error',
        problem,
        conditions: [condition('SourceAccessible', false, 'RepositoryUnreachable', problem)],
      };
    }
    return {
      phase: 'Error',
      problem: message,
      conditions: [REACHABLE, condition('DryRunRendered', false, 'RenderFailed', message)],
    };
  }
}
