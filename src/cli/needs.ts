// The rights that a set of templates needs, gathered from their text and from what they render.
import { refOf as refOfData } from '../apis/managed-resources/data.ts';
import type { ManagedResource } from '../apis/managed-resources/schema.ts';
import type { Template, TemplateInstance } from '../apis/templates/schema.ts';
import { READ_VERBS, WRITE_VERBS } from '../engine/explain.ts';
import { writerOf } from '../engine/offline/apply.ts';
import type { Settled } from '../engine/offline/settle.ts';
import { accountOf, serviceAccountUser } from '../engine/settings.ts';
import { TemplateError } from '../gotemplate/index.ts';
import { describeRef, isRecord, type Kind, type KubeObject, NAMESPACE, refOf } from '../kube/objects.ts';
import { RBAC_GROUP } from '../kube/rbac.ts';
import type { Input } from './locate.ts';
import { isComputed, outlineOf } from './outline.ts';
import { InputError } from './problem.ts';
import {
  describeFault,
  INSTANCE,
  isKind,
  MANAGED_RESOURCE,
  parseTemplate,
  TEMPLATE,
  templatesIn,
} from './templates.ts';

export interface Need extends Kind {
  account: string;
  verbs: string[];
  /** Only for the object of this name. */
  name?: string;
}

export interface Needs {
  needs: Need[];
  /** Where the text does not tell everything. */
  doubts: Set<string>;
}

type Found = Omit<Need, 'account'>;
const RBAC_VERSION = `${RBAC_GROUP}/v1`;

export function gatherNeeds(inputs: readonly Input[], settled: Settled): Needs {
  const { settings } = settled;
  const [templates, managed] = [accountOf(settings, 'templates'), accountOf(settings, 'managedResources')];
  const result: Needs = { needs: [], doubts: new Set() };
  const want = (account: string, found: Found[]) => result.needs.push(...found.map((need) => ({ ...need, account })));
  const wantReadsOf = (object: KubeObject) => {
    if (isKind(object, MANAGED_RESOURCE)) {
      const { data } = (object as ManagedResource).spec?.template ?? {};
      want(
        managed,
        listed(data).map((entry) => read(refOfData(entry), entry.ref?.name)),
      );
    } else if (isKind(object, TEMPLATE)) {
      const secret = (object as Partial<Template>).spec?.helm?.chart?.repository?.auth?.secretRef;
      if (secret) want(templates, [read({ apiVersion: 'v1', kind: 'Secret' }, secret.name)]);
    } else if (isKind(object, INSTANCE)) {
      const { spec, metadata } = object as Partial<TemplateInstance>;
      const delegate = spec?.serviceAccountRef?.name;
      if (delegate === undefined) want(templates, sourcesOf(spec));
      else if (!isComputed(delegate) && !isComputed(metadata?.namespace)) {
        want(serviceAccountUser(metadata!.namespace!, delegate), sourcesOf(spec));
      }
    }
  };

  for (const object of settled.given.values()) wantReadsOf(object);
  for (const template of inputs.flatMap(templatesIn)) {
    const { object } = template.input;
    const doubt = (text: string) => result.doubts.add(`${describeRef(refOf(object))} ${text}`);
    const parsed = parseTemplate(template);
    if (parsed instanceof TemplateError) {
      throw new InputError([{ message: parsed.message, ...describeFault(template, parsed.message, parsed) }]);
    }
    if (template.path.includes('helm')) continue;
    const { kinds, documents, isPartial } = outlineOf(parsed);
    const account = isKind(object, TEMPLATE) ? templates : managed;
    const grants = (documents as KubeObject[]).flatMap(grantsOf);
    want(account, [...kinds.map(write), ...grants.filter(({ name }) => !isComputed(name))]);
    for (const document of documents) wantReadsOf(document as KubeObject);
    if (isPartial) doubt('computes a kind');
    const roleKinds = kinds.filter(({ apiVersion }) => apiVersion === RBAC_VERSION);
    if (grants.some(({ name }) => isComputed(name)) || (roleKinds.length > 0 && grants.length === 0))
      doubt("computes a role's name");
  }
  for (const { object } of inputs) {
    if (isKind(object, TEMPLATE) && (object as Template).spec.helm)
      result.doubts.add(`${describeRef(refOf(object))} renders a chart`);
  }
  for (const { unit, applied } of settled.placements.values()) {
    if (unit.owner.controller.api !== 'templates' && unit.owner.controller.api !== 'managedResources') continue;
    want(writerOf(settled, unit), [write(applied), ...grantsOf(applied)]);
    wantReadsOf(applied);
  }
  return result;
}

const listed = <T>(list: T[] | undefined): T[] => (Array.isArray(list) ? list.filter(isRecord) : []);
const write = ({ apiVersion, kind }: Kind): Found => ({ apiVersion, kind, verbs: WRITE_VERBS });

function read({ apiVersion, kind }: Kind, name: string | undefined): Found {
  return { apiVersion, kind, verbs: READ_VERBS, name: isComputed(name) || !name ? undefined : name };
}

function sourcesOf(spec: TemplateInstance['spec'] | undefined): Found[] {
  return listed(spec?.parameters).flatMap(({ valueFrom }) => {
    const { secretKeyRef, configMapKeyRef, objectFieldRef } = valueFrom ?? {};
    if (secretKeyRef) return read({ apiVersion: 'v1', kind: 'Secret' }, secretKeyRef.name);
    if (configMapKeyRef) return read({ apiVersion: 'v1', kind: 'ConfigMap' }, configMapKeyRef.name);
    if (!objectFieldRef) return [];
    const namespaces = objectFieldRef.namespaceSelector ? [read(NAMESPACE, undefined)] : [];
    return [read(objectFieldRef, objectFieldRef.name), ...namespaces];
  });
}

/** Kubernetes lets an account write or bind a role whose rights it lacks only with these verbs. */
function grantsOf({ apiVersion, kind, metadata, roleRef }: KubeObject): Found[] {
  if (apiVersion !== RBAC_VERSION) return [];
  if (kind === 'Role' || kind === 'ClusterRole')
    return [{ apiVersion, kind, verbs: ['escalate'], name: metadata?.name }];
  const role = (roleRef ?? {}) as { kind?: string; name?: string };
  return [{ apiVersion, kind: role.kind ?? 'ClusterRole', verbs: ['bind'], name: role.name }];
}
