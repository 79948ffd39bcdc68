import type { Controller, DesireContext, Desired, Halted } from '../../engine/api.ts';
import { conditionsOf } from '../../engine/conditions.ts';
import { Failure } from '../../engine/failure.ts';
import { STRICT_LABEL } from '../../engine/marks.ts';
import { parseKindText, readRecord } from '../../engine/record.ts';
import { describeRef, refOf, type KubeObject, type ObjectMeta } from '../../kube/objects.ts';
import { instanceStatus, type InstanceFacts } from './instance-status.ts';
import { checkLineage } from './lineage.ts';
import { Annotation, Finalizer, INSTANCE, Label, labelValue, TEMPLATE } from './names.ts';
import { resolveParameters } from './parameters.ts';
import { renderFailure, renderTemplate } from './rendering.ts';
import type { Template, TemplateInstance } from './schema.ts';
import { checkPermitted, recordedAuthority, rightsOf } from './trust.ts';

const PREDECESSOR_MANAGER = 'template-operator';

const refText = ({ metadata }: TemplateInstance) => `${metadata.namespace}/${metadata.name}`;

export const instanceController: Controller<TemplateInstance, InstanceFacts> = {
  api: 'templates',
  kind: INSTANCE,
  finalizer: Finalizer.instance,
  status: instanceStatus,
  teardownAuthority: recordedAuthority,

  async desired(context) {
    const facts: InstanceFacts = { stage: 'TemplateResolved' };
    try {
      return await desire(context, facts);
    } catch (error) {
      if (error instanceof Failure) return { halted: true, failure: error, facts };
      throw error;
    }
  },

  retains: ({ annotations }) =>
    annotations?.[Annotation.deletionPolicy] === 'Orphan' || annotations?.[Annotation.helmPolicy] === 'keep',
  releases: { labels: Object.values(Label), annotations: [Annotation.instanceRef] },
  invites: (owner, { annotations }) => annotations?.[Annotation.instanceRef] === refText(owner),
  howToInvite: (owner) => `Annotate it with ${Annotation.instanceRef}=${refText(owner)}`,
  // It is also asked of a rendered child, which the server has not validated yet.
  brakeSubject: ({ spec }) => ({ ...TEMPLATE, ...spec?.templateRef }),
  weight: ({ status }) => status?.renderedCount ?? 0,

  predecessor: {
    managers: [PREDECESSOR_MANAGER],
    finalizer: Finalizer.resource,
    objects: ({ status }) => status?.renderedResources ?? [],
    search: ({ metadata, status }) => ({
      kinds: (status?.trackedGVKs ?? []).map((text) => parseKindText(text.replace(/^\//, ''))),
      labelSelector: `${Label.uid}=${metadata.uid}`,
    }),
    owned: renderedByPredecessor,
  },
};

/** `facts` says how far it got, so that a failure lands on the right condition. */
async function desire(
  context: DesireContext<TemplateInstance>,
  facts: InstanceFacts,
): Promise<Desired<InstanceFacts> | Halted<InstanceFacts>> {
  const { owner, reader, settings } = context;
  const { name, namespace = '', uid = '', labels = {} } = owner.metadata;
  const ref = { ...TEMPLATE, ...owner.spec.templateRef };
  const template =
    ref.name && ref.namespace ? await reader.get<Template>(ref, { cache: 'kind', wake: 'spec' }) : undefined;
  if (!template)
    throw new Failure('TemplateNotFound', `${describeRef(ref)} not found. Create it, or correct templateRef`);

  const { mode = 'off', ignoreFields } = template.spec.sync ?? {};
  facts.mode = mode;
  if (mode === 'off' && owner.status?.firstAppliedAt) {
    facts.stage = 'Frozen';
    const wasFrozen = conditionsOf(owner).some(({ reason }) => reason === 'Frozen');
    return {
      halted: true,
      facts,
      unprotect: wasFrozen ? undefined : recordedAuthority(owner, settings, readRecord(owner)?.account),
    };
  }

  facts.stage = 'TargetNamespaceAllowed';
  await checkPermitted(owner, template, reader, settings);

  facts.stage = 'ParametersValid';
  const rights = await rightsOf(owner, template, reader, settings);
  const { values, secret, ...parameters } = await resolveParameters(owner, template, reader.as(rights.reads));
  const confidential = secret.length > 0;
  facts.parameters = parameters;
  if (template.spec.outputs)
    facts.plainValues = Object.fromEntries(Object.entries(values).filter(([key]) => !secret.includes(key)));

  facts.stage = 'Rendered';
  const rendering = {
    ...context,
    template,
    instance: { name, namespace, labels },
    parameters: values,
    confidential,
    guarded: rights.guarded,
  };
  const { objects, volatile } = await renderTemplate({ ...rendering, missingKey: 'error' }).catch((error: unknown) => {
    throw renderFailure(error, 'TemplateExecutionFailed');
  });
  facts.template = { ...owner.spec.templateRef, generation: template.metadata.generation ?? 0 };

  facts.stage = 'Applied';
  objects.forEach(checkDeletionPolicy);
  await checkLineage(owner, objects, reader);
  return {
    objects,
    facts,
    volatile,
    confidential,
    ignoreFields,
    authority: rights.writes,
    untrusted: rights.untrusted,
    defaultNamespace: namespace,
    rerunAfterStatus: mode === 'off',
    annotations: { [Annotation.instanceRef]: refText(owner) },
    labels: {
      [Label.instance]: labelValue(name),
      [Label.name]: labelValue(name),
      [Label.namespace]: namespace,
      [Label.uid]: uid,
      ...(mode === 'strict' && { [STRICT_LABEL]: 'true' }),
    },
  };
}

function checkDeletionPolicy(object: KubeObject): void {
  const policy = object.metadata.annotations?.[Annotation.deletionPolicy];
  if (policy === undefined || policy === 'Delete' || policy === 'Orphan') return;
  throw new Failure(
    'InvalidDeletionPolicy',
    `${describeRef(refOf(object))}: ${Annotation.deletionPolicy} must be Delete or Orphan`,
  );
}

/** template-operator-v2's own test: its apply owns the label, or it lists the object and holds it by its finalizer. */
function renderedByPredecessor({ metadata: owner, status }: TemplateInstance, metadata: ObjectMeta): boolean {
  if (metadata.labels?.[Label.uid] !== owner.uid) return false;
  const applied = metadata.managedFields?.find(
    ({ manager, operation }) => manager === PREDECESSOR_MANAGER && operation === 'Apply',
  );
  if (applied?.fieldsV1?.['f:metadata']?.['f:labels']?.[`f:${Label.uid}`]) return true;
  const listed = status?.renderedResources?.some(
    ({ name, namespace }) => name === metadata.name && (namespace || undefined) === metadata.namespace,
  );
  return listed === true && metadata.finalizers?.includes(Finalizer.resource) === true;
}
