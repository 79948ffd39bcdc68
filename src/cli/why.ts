import type { ManagedResource } from '../apis/managed-resources/schema.ts';
import { refOf as refOfData } from '../apis/managed-resources/data.ts';
import type { OpenBaoTenant } from '../apis/onboarding/schema.ts';
import { readsSecret, type GivenParameter } from '../apis/templates/parameter-sources.ts';
import type { Template, TemplateInstance } from '../apis/templates/schema.ts';
import { CONFIG, CONFIG_NAME, QUOTA, TENANT } from '../apis/tenants/names.ts';
import type { Tenant } from '../apis/tenants/schema.ts';
import { shorten } from '../engine/conditions.ts';
import { MARKS_ANNOTATION, parseOwnerKey, readMarks, SHARED_UNIT, type Marks } from '../engine/marks.ts';
import { stringifyJson } from '../kube/json.ts';
import { describeRef, refOf, type KubeObject, type ObjectRef } from '../kube/objects.ts';
import { selectorToString } from '../kube/selectors.ts';
import { unlessForbidden, withCluster, type ClusterFlags, type Connection } from './connection.ts';
import { findKind } from './kinds.ts';
import { formatData, type DataFormat } from './output.ts';
import { print } from './print.ts';
import { OWNER_KINDS } from './owner-tree.ts';
import { InputError } from './problem.ts';
import { INSTANCE, isKind, MANAGED_RESOURCE, TEMPLATE } from './templates.ts';
import { painterFor, printable } from './terminal.ts';

export interface WhyFlags extends ClusterFlags {
  output: DataFormat | 'text';
}

/** One step from an object towards what a person applied. */
interface Link {
  relation: 'rendered by' | 'adopted by' | 'controlled by';
  owner: ObjectRef;
  template?: string;
  inputs?: Record<string, string>;
  remark?: string;
}

const LONGEST_VALUE = 100;
const LONGEST_CHAIN = 20;

export function why(subject: string, separateName: string | undefined, flags: WhyFlags): Promise<number> {
  const [kindName = '', name = separateName] = subject.split(/\/(.*)/, 2);
  if (!name) throw new InputError([{ message: 'name the object as KIND/NAME, such as configmap/settings' }]);
  return withCluster(flags, async (connection) => {
    const resource = await findKind(connection.discovery, kindName);
    const ref = { kind: resource.kind, name, namespace: resource.namespaced ? connection.namespace : undefined };
    const object = await connection.client.get(resource, ref, { metadataOnly: true });
    if (!object) {
      const advice = resource.namespaced ? 'Name its namespace with -n' : undefined;
      throw new InputError([{ message: `${describeRef(ref)} does not exist`, advice }]);
    }
    const chain = await chainFrom(object, connection);
    const byTenon = chain.some(({ relation }) => relation !== 'controlled by');
    const data = JSON.parse(JSON.stringify({ object: refOf(object), byTenon, chain })) as unknown;
    await print(flags.output === 'text' ? formatChain(object, chain, byTenon) : formatData(data, flags.output));
    return Number(!byTenon);
  });
}

async function read<T extends KubeObject>({ client, discovery }: Connection, ref: ObjectRef) {
  return (await unlessForbidden(client.get(await discovery.resolve(ref), ref))) as T | undefined;
}

async function chainFrom(start: KubeObject, connection: Connection): Promise<Link[]> {
  const chain: Link[] = [];
  const found: { link: Link; owner: KubeObject; marks: Marks }[] = [];
  for (let object: KubeObject | undefined = start; object && chain.length < LONGEST_CHAIN;) {
    const marks = readMarks(object);
    const named = marks && parseOwnerKey(marks.owner);
    const kind = OWNER_KINDS.find((known) => known.kind === named?.kind);
    const controller = object.metadata.ownerReferences?.find((reference) => reference.controller);
    if (marks && named && kind) {
      const link: Link = { relation: marks.adopted ? 'adopted by' : 'rendered by', owner: { ...named, ...kind } };
      const owner: KubeObject | undefined = await read(connection, link.owner);
      object = owner?.metadata.uid === marks.uid ? owner : undefined;
      if (object) found.push({ link, owner: object, marks });
      else link.remark = 'it is gone, or you may not read it';
      chain.push(link);
    } else if (controller) {
      const { apiVersion, kind, namespaced } = await connection.discovery.resolve(controller);
      const owner: ObjectRef = {
        apiVersion,
        kind,
        name: controller.name,
        namespace: namespaced ? object.metadata.namespace : undefined,
      };
      chain.push({ relation: 'controlled by', owner });
      object = await read(connection, owner);
    } else break;
  }
  // An owner that reads a Secret can hand its values down as plain parameters.
  const lastReader = found.findLastIndex(({ owner }) => readsSecrets(owner));
  for (const [index, { link, owner, marks }] of found.entries()) {
    Object.assign(link, await originOf(owner, marks, connection, index < lastReader));
  }
  return chain;
}

function readsSecrets(owner: KubeObject): boolean {
  if (isKind(owner, INSTANCE)) {
    return (
      (owner as TemplateInstance).spec.parameters?.some(({ valueFrom }) => valueFrom && readsSecret(valueFrom)) ?? false
    );
  }
  const data = isKind(owner, MANAGED_RESOURCE) ? (owner as ManagedResource).spec?.template?.data : undefined;
  return data?.some((entry) => refOfData(entry).kind === 'Secret') ?? false;
}

async function originOf(
  owner: KubeObject,
  { unit }: Marks,
  connection: Connection,
  hidesValues: boolean,
): Promise<Partial<Link>> {
  if (isKind(owner, INSTANCE)) return instanceOrigin(owner as TemplateInstance, connection, hidesValues);
  if (isKind(owner, MANAGED_RESOURCE)) {
    const data = ((owner as ManagedResource).spec?.template?.data ?? []).map(
      (entry) =>
        [`.Data.${entry.name}`, `${describeRef(refOfData(entry))}${entry.watch ? '' : ' (not watched)'}`] as const,
    );
    const namespace = unit === SHARED_UNIT ? 'several of those that it selects' : `Namespace ${unit}`;
    return { template: 'its spec.template.literal', inputs: { '.Namespace': namespace, ...Object.fromEntries(data) } };
  }
  if (isKind(owner, TENANT)) {
    const quota = `${QUOTA.kind} ${(owner as Tenant).spec?.quota}`;
    return { template: 'built in', inputs: { quota, settings: `${CONFIG.kind} ${CONFIG_NAME}` } };
  }
  const target = (owner as OpenBaoTenant).spec?.targetNamespace;
  return {
    template: 'built in',
    inputs: target ? { target: `Namespace ${target}, and its OpenBaoClusters` } : undefined,
  };
}

async function instanceOrigin(
  { spec, status, metadata }: TemplateInstance,
  connection: Connection,
  hidesValues: boolean,
): Promise<Partial<Link>> {
  const showGiven = hidesValues ? () => '(hidden)' : show;
  const ref = { ...TEMPLATE, ...(status?.resolvedTemplateRef ?? spec.templateRef) };
  const template = await read<Template>(connection, ref);
  const used = status?.resolvedTemplateRef?.generation;
  const chart = template?.spec.helm?.chart.repository;
  const details = [
    chart && `chart ${chart.name} ${chart.version} from ${chart.url.replace(/(?<=:\/\/)[^/@]*@/, '')}`,
    used &&
      `generation ${used}${template && template.metadata.generation !== used ? `, now ${template.metadata.generation}` : ''}`,
    template && `sync ${template.spec.sync?.mode ?? 'off'}`,
  ].filter(Boolean);
  const inputs = new Map(
    (template?.spec.parameters ?? []).map(({ name, value }) => [name, `${show(value ?? '')} (the default)`]),
  );
  for (const parameter of spec.parameters ?? []) {
    const { fallbackReason } = status?.resolvedParameters?.find(({ name }) => name === parameter.name) ?? {};
    const source = parameter.valueFrom
      ? describeSource(parameter.valueFrom, metadata.namespace)
      : showGiven(parameter.value ?? '');
    inputs.set(
      parameter.name,
      fallbackReason ? `${showGiven(parameter.defaultValue)} (in place of ${source}: ${fallbackReason})` : source,
    );
  }
  return {
    template: `${describeRef(ref)}${details.length > 0 ? ` (${details.join(', ')})` : ''}`,
    inputs: Object.fromEntries([...inputs].map(([name, text]) => [`.parameters.${name}`, text])),
  };
}

const show = (value: unknown) => shorten(stringifyJson(value), LONGEST_VALUE);

function describeSource(valueFrom: NonNullable<GivenParameter['valueFrom']>, home: string | undefined): string {
  const { secretKeyRef, configMapKeyRef, objectFieldRef } = valueFrom;
  if (!objectFieldRef) {
    const { name, namespace, key } = (secretKeyRef ?? configMapKeyRef)!;
    return `key ${key} of ${describeRef({ kind: secretKeyRef ? 'Secret' : 'ConfigMap', namespace: namespace || home, name })}`;
  }
  const { kind, name, namespace, namespaceSelector, jsonPath } = objectFieldRef;
  if (name) return `${jsonPath} of ${describeRef({ kind, namespace, name })}`;
  const where = namespaceSelector
    ? ` in namespaces with ${selectorToString(namespaceSelector)}`
    : namespace
      ? ` in ${namespace}`
      : '';
  return `${jsonPath} of the list of ${kind}${where}`;
}

function formatChain(object: KubeObject, chain: Link[], byTenon: boolean): string {
  const paint = painterFor(process.stdout);
  const lines = [paint('bold', printable(describeRef(refOf(object))))];
  for (const [depth, { relation, owner, template, inputs = {}, remark }] of chain.entries()) {
    const margin = '   '.repeat(depth);
    const facts = [...(template ? [['template', template]] : []), ...Object.entries(inputs)];
    lines.push(
      `${margin}└─ ${relation} ${paint('bold', printable(describeRef(owner)))}${remark ? ` (${remark})` : ''}`,
      ...facts.map(
        ([name, text]) => `${margin}   ${depth < chain.length - 1 ? '│' : ' '}  ${printable(`${name}: ${text}`)}`,
      ),
    );
  }
  const isCopy = object.metadata.annotations?.[MARKS_ANNOTATION] !== undefined;
  if (!byTenon) lines.push(`Tenon did not make it${isCopy ? ': its marks were copied from another object' : ''}.`);
  return `${lines.join('\n')}\n`;
}
