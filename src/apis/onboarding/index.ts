import type { Context, Controller, Desired, Status, StatusContext } from '../../engine/api.ts';
import { condition, firstFew, shorten } from '../../engine/conditions.ts';
import { Failure } from '../../engine/failure.ts';
import type { Index } from '../../engine/reader.ts';
import type { Settings } from '../../engine/settings.ts';
import { type KubeObject, NAMESPACE_NAME } from '../../kube/objects.ts';
import { clustersIn } from './clusters.ts';
import { grantIn, limitsIn, podSecurityFor } from './grant.ts';
import type { OpenBaoTenant } from './schema.ts';

interface Facts {
  granted: string[];
  /** Why the target gets nothing. It is no halt, since an earlier target must still lose its grant. */
  problem?: Failure;
}

const KIND = { apiVersion: 'openbao.org/v1alpha1', kind: 'OpenBaoTenant' };
const LABELS = {
  'app.kubernetes.io/name': 'openbao-operator',
  'app.kubernetes.io/component': 'provisioner',
  'app.kubernetes.io/managed-by': 'openbao-operator',
};

const byTarget: Index<OpenBaoTenant> = ({ spec }) => (spec ? [spec.targetNamespace] : []);

function isCentral({ metadata }: OpenBaoTenant, settings: Settings): boolean {
  return metadata.namespace === settings.onboarding.operatorNamespace;
}

function mayTarget(request: OpenBaoTenant, target: string, settings: Settings): boolean {
  return request.metadata.namespace === target || isCentral(request, settings);
}

/** The namespace, if it can take new objects. A request proves that its own exists, which spares polling it. */
async function readTarget({ owner, reader, settings }: Context<OpenBaoTenant>, name: string) {
  const namespace: KubeObject = { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
  if (name === owner.metadata.namespace && !settings.onboarding.restrictPodSecurity) return namespace;
  if (!NAMESPACE_NAME.test(name)) return undefined;
  const found = await reader.get({ apiVersion: 'v1', kind: 'Namespace', name });
  return found?.metadata.deletionTimestamp ? undefined : found;
}

async function findTarget(context: Context<OpenBaoTenant>): Promise<KubeObject | Failure> {
  const { owner, settings } = context;
  const target = owner.spec?.targetNamespace;
  if (!target) return new Failure('InvalidSpec', 'set spec.targetNamespace');
  if (!mayTarget(owner, target, settings)) {
    const message = `OpenBaoTenant in namespace "${owner.metadata.namespace}" cannot target namespace "${target}"`;
    return new Failure('SecurityViolation', `security violation: ${message}`);
  }
  return (
    (await readTarget(context, target)) ?? new Failure('NamespaceNotFound', `target namespace ${target} not found`)
  );
}

/** Status is only a hint, so the trust rule is applied to it again. */
function grantedSoFar({ owner, settings }: Context<OpenBaoTenant>): string[] {
  return (owner.status?.grantedNamespaces ?? []).filter((name) => mayTarget(owner, name, settings));
}

async function desired(context: Context<OpenBaoTenant>): Promise<Desired<Facts>> {
  const { owner, reader, settings } = context;
  const objects: KubeObject[] = [];
  const amendments: KubeObject[] = [];
  const facts: Facts = { granted: [] };
  const target = await findTarget(context);
  if (target instanceof Failure) {
    facts.problem = target;
  } else {
    const { name } = target.metadata;
    objects.push(...grantIn(name, await clustersIn(reader, name), settings), ...limitsIn(name, owner));
    if (settings.onboarding.restrictPodSecurity) amendments.push(...podSecurityFor(target));
    facts.granted.push(name);
  }
  // An earlier target keeps its grant while it has clusters, whose finalizers need it.
  for (const name of grantedSoFar(context).filter((name) => name !== owner.spec?.targetNamespace)) {
    const clusters = await clustersIn(reader, name);
    if (clusters.length === 0) continue;
    objects.push(...grantIn(name, clusters, settings));
    facts.granted.push(name);
  }
  const share = { key: KIND.kind, rank: isCentral(owner, settings) ? 1 : 0 };
  return { objects, amendments, facts, labels: LABELS, share };
}

function status({ owner, report }: StatusContext<OpenBaoTenant, Facts>): Status | undefined {
  const [unit] = report.units;
  if (!unit && !report.teardown) return undefined;
  const problem = report.teardown
    ? new Failure('Terminating', report.teardown.waitingFor)
    : (unit?.failure ?? unit?.facts?.problem);
  const granted = unit?.facts?.granted ?? owner.status?.grantedNamespaces ?? [];
  const success = `the OpenBao controller may manage ${granted.join(', ')}`;
  return {
    provisioned: !problem,
    lastError: problem && shorten(problem.message),
    grantedNamespaces: granted.length > 0 ? granted : undefined,
    conditions: [condition('Provisioned', !problem, problem?.reason ?? 'Provisioned', problem?.message ?? success)],
  };
}

async function holdTeardown(context: Context<OpenBaoTenant>, when: 'before' | 'after'): Promise<string | undefined> {
  if (when === 'after') return undefined;
  const { owner, reader, settings } = context;
  const targets = new Set([...grantedSoFar(context), ...byTarget(owner)]);
  for (const target of [...targets].filter((name) => mayTarget(owner, name, settings))) {
    const clusters = await clustersIn(reader, target);
    if (clusters.length === 0) continue;
    const requests = await reader.list(KIND, { index: { by: byTarget, value: target }, wake: 'spec' });
    const keepsGrant = (other: OpenBaoTenant) =>
      other.metadata.uid !== owner.metadata.uid &&
      !other.metadata.deletionTimestamp &&
      mayTarget(other, target, settings);
    if (requests.some(keepsGrant)) continue;
    const names = firstFew(clusters.map(({ metadata }) => metadata.name));
    return `the OpenBaoClusters in ${target} need the grant until they are deleted:\n${names}`;
  }
  return undefined;
}

const controller: Controller<OpenBaoTenant, Facts> = {
  api: 'onboarding',
  kind: KIND,
  finalizer: 'openbao.org/openbaotenant-finalizer',
  desired,
  status: (context) => Promise.resolve(status(context)),
  holdTeardown,
};

export const controllers: Controller[] = [controller];
