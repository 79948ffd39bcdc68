import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../engine/failure.ts';
import { compileIgnored } from '../../engine/ignored-fields.ts';
import {
  APPROVE_ANNOTATION,
  MARKS_ANNOTATION,
  OWNER_LABEL,
  readMarks,
  says,
  STRICT_LABEL,
} from '../../engine/marks.ts';
import type { GetOptions, Reader } from '../../engine/reader.ts';
import { isTrusted, serviceAccountUser, type Settings } from '../../engine/settings.ts';
import type { AdmissionRequest, AdmissionRoute } from '../../kube/admission.ts';
import { type KubeObject, NAMESPACE, type ObjectRef } from '../../kube/objects.ts';
import { Annotation, INSTANCE, TEMPLATE } from './names.ts';
import type { Template, TemplateInstance } from './schema.ts';

export const STRICT_WEBHOOK = 'sync-enforcement.templates.v2.stakater.com';
export const STRICT_PATH = '/validate-rendered-resource';

const SERVER_FIELDS = ['resourceVersion', 'managedFields', 'generation', 'uid', 'creationTimestamp'];
const unenforced = compileIgnored(['status', ...SERVER_FIELDS.map((field) => `metadata.${field}`)]);
/** A child instance is itself a rendered object, and its held deletions must stay approvable. */
const approval = compileIgnored([`metadata.annotations['${APPROVE_ANNOTATION}']`]);

interface Enforcer {
  instance: TemplateInstance;
  template: Template;
}

/** Fills the caches that `strictRoute` answers from. */
export async function warmStrictCaches(reader: Reader): Promise<void> {
  await Promise.all([INSTANCE, TEMPLATE, NAMESPACE].map((kind) => reader.list(kind)));
}

/** Refuses changes to what a `strict` Template rendered. The chart keeps Tenon's own accounts from reaching it. */
export function strictRoute(reader: Reader, settings: Settings): AdmissionRoute {
  return async (request) => {
    const { oldObject } = request;
    if (!oldObject || oldObject.metadata.deletionTimestamp || !readMarks(oldObject)) return undefined;

    const owner = oldObject.metadata.annotations?.[Annotation.instanceRef] ?? '';
    const [, namespace, name] = /^([^/]+)\/([^/]+)$/.exec(owner) ?? [];
    if (!name)
      return `the annotation ${Annotation.instanceRef} must be <namespace>/<name>, not ${JSON.stringify(owner)}`;
    try {
      const ref = { ...INSTANCE, namespace, name };
      // The cache may lag behind the object, so it is trusted to refuse but not to allow.
      const enforcer =
        (await findEnforcer(reader, ref, { cache: 'kind' })) ?? (await findEnforcer(reader, ref, { live: true }));
      if (!enforcer || isOwnWrite(request, enforcer, settings)) return undefined;
      if (request.object && isPermittedUpdate(oldObject, request.object, enforcer.template)) return undefined;
      if (await isInTerminatingNamespace(reader, oldObject)) return undefined;
    } catch (error) {
      return `cannot check the change against TemplateInstance ${owner}: ${messageOf(error)}`;
    }
    const rule = request.object ? 'modifications to enforced fields are not allowed' : 'deletion is not allowed';
    return `resource is managed by sync-enabled TemplateInstance ${owner}; ${rule}`;
  };
}

/** Suspending an instance is how someone gets to mend its objects by hand, so it lifts enforcement. */
async function findEnforcer(reader: Reader, ref: ObjectRef, options: GetOptions): Promise<Enforcer | undefined> {
  const instance = await reader.get<TemplateInstance>(ref, options);
  if (!instance || instance.metadata.deletionTimestamp || says(instance, 'suspend')) return undefined;
  const template = await reader.get<Template>({ ...TEMPLATE, ...instance.spec.templateRef }, options);
  return template?.spec.sync?.mode === 'strict' ? { instance, template } : undefined;
}

/** An untrusted Template's objects are written as the instance's serviceAccountRef. */
function isOwnWrite({ userInfo }: AdmissionRequest, { instance, template }: Enforcer, settings: Settings): boolean {
  const account = instance.spec.serviceAccountRef?.name;
  if (!account || isTrusted(settings, template.metadata.namespace)) return false;
  return userInfo.username === serviceAccountUser(instance.metadata.namespace ?? '', account);
}

function isPermittedUpdate(before: KubeObject, after: KubeObject, template: Template): boolean {
  if (!isDeepStrictEqual(ownershipOf(before), ownershipOf(after))) return false;
  const paths = template.spec.sync?.ignoreFields ?? [];
  const [approvedBefore, approvedAfter] = [before, after].map((it) => it.metadata.annotations?.[APPROVE_ANNOTATION]);
  // As in template-operator-v2, with nothing ignored even an update that changes nothing is refused.
  if (paths.length === 0 && approvedBefore === approvedAfter) return false;
  const ignored = compileIgnored(paths);
  const enforced = (object: KubeObject) => ignored.strip(approval.strip(unenforced.strip(object)));
  return isDeepStrictEqual(enforced(before), enforced(after));
}

/** Ignoring all labels or annotations must not let anyone take the protection off. */
function ownershipOf({ metadata: { labels, annotations } }: KubeObject) {
  return [
    labels?.[STRICT_LABEL],
    labels?.[OWNER_LABEL],
    annotations?.[MARKS_ANNOTATION],
    annotations?.[Annotation.instanceRef],
  ];
}

async function isInTerminatingNamespace(reader: Reader, { metadata: { namespace } }: KubeObject): Promise<boolean> {
  const found = namespace ? await reader.get({ ...NAMESPACE, name: namespace }, { cache: 'kind' }) : undefined;
  return found?.metadata.deletionTimestamp !== undefined;
}
