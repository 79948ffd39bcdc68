import { explainRead, WRITE_VERBS } from '../engine/explain.ts';
import { compareText } from '../engine/listing.ts';
import type { Settled } from '../engine/offline/settle.ts';
import { add } from '../engine/offline/shelf.ts';
import { accountOf, type Settings } from '../engine/settings.ts';
import { groupOf, type KubeObject, type Resource } from '../kube/objects.ts';
import { binding, role, type PolicyRule } from '../kube/rbac.ts';
import { describeFailed, failuresOf } from './failures.ts';
import { gatherNeeds, type Need } from './needs.ts';
import { isComputed } from './outline.ts';
import { printObjects, type DataFormat } from './output.ts';
import { InputError } from './problem.ts';
import { noteGuesses, withSettled, type InputFlags } from './simulation.ts';
import { isKind, MANAGED_RESOURCE, TEMPLATE } from './templates.ts';
import { note, someOf } from './terminal.ts';

export interface RbacFlags extends InputFlags {
  output: DataFormat;
  name?: string;
}

type Resolved = Need & { resource: Resource };

const VERBS = [...WRITE_VERBS, 'bind', 'escalate'];

export function rbac(paths: string[], flags: RbacFlags): Promise<number> {
  return withSettled(paths, flags, async (settled, inputs) => {
    const { settings } = settled;
    const { needs, doubts } = gatherNeeds(inputs, settled);
    const byAccount = await resolveNeeds(needs, settled);
    const first = inputs.find(({ object }) => isKind(object, TEMPLATE) || isKind(object, MANAGED_RESOURCE));
    const base = flags.name ?? `${settings.release}-${first?.object.metadata.name ?? 'templates'}`;
    const objects = [...byAccount].flatMap(([account, own]): KubeObject[] => {
      const [, , namespace, name = ''] = account.split(':');
      const metadata = { name: byAccount.size > 1 ? `${base}-${name.replace(`${settings.release}-`, '')}` : base };
      const subject = { kind: 'ServiceAccount', name, namespace } as const;
      return [role(metadata, rulesFor(own)), binding(metadata, { kind: 'ClusterRole', ...metadata }, [subject])];
    });
    await printObjects(objects, flags.output);

    noteGuesses(
      settled,
      [...byAccount.values()].flat().map(({ resource }) => resource),
    );
    for (const doubt of doubts)
      note(`${doubt}, so only what it renders from these objects is covered. Give it samples, or use --cluster`);
    const failed = doubts.size > 0 ? failuresOf(settled).map(describeFailed) : [];
    if (failed.length > 0) note(`${someOf(failed)} failed to render; tenon render says why`);
    if (objects.length === 0) note("these need no rights beyond those that Tenon's chart grants");
    return 0;
  });
}

async function resolveNeeds(needs: Need[], { world, settings }: Settled): Promise<Map<string, Resolved[]>> {
  const byAccount = new Map<string, Resolved[]>();
  for (const need of new Map(needs.map((each) => [JSON.stringify(each), each])).values()) {
    if (isComputed(need.apiVersion) || isComputed(need.kind) || isGrantedByChart(need, settings)) continue;
    const resource = await world.resolve(need).catch((error: unknown) => {
      throw new InputError([{ message: explainRead(error).message }]);
    });
    add(byAccount, need.account, { ...need, resource });
  }
  return byAccount;
}

function isGrantedByChart({ account, apiVersion, kind, verbs }: Need, settings: Settings): boolean {
  const isTemplates = account === accountOf(settings, 'templates');
  if (isTemplates && groupOf(apiVersion) === groupOf(TEMPLATE.apiVersion)) return true;
  const isOwn = isTemplates || account === accountOf(settings, 'managedResources');
  return isOwn && apiVersion === 'v1' && kind === 'Namespace' && !verbs.includes('create');
}

/** One rule for the resources of a group that need the same verbs, and one for each resource's named objects. */
function rulesFor(needs: Resolved[]): PolicyRule[] {
  const everyName = new Map<Resource, Set<string>>();
  for (const { resource, verbs } of needs.filter(({ name }) => name === undefined)) {
    everyName.set(resource, new Set([...(everyName.get(resource) ?? []), ...verbs]));
  }
  const rules = new Map<string, PolicyRule>();
  for (const { resource, name, verbs: asked } of needs) {
    const broad = everyName.get(resource) ?? new Set();
    const verbs = VERBS.filter((verb) =>
      name === undefined ? broad.has(verb) : asked.includes(verb) && !broad.has(verb),
    );
    if (verbs.length === 0) continue;
    const key = JSON.stringify([resource.group, name === undefined ? '' : resource.plural, verbs]);
    const rule = rules.get(key) ?? { apiGroups: [resource.group], resources: [], verbs };
    rule.resources = [...new Set([...rule.resources, resource.plural])].sort();
    if (name !== undefined) rule.resourceNames = [...new Set([...(rule.resourceNames ?? []), name])].sort();
    rules.set(key, rule);
  }
  return [...rules].sort(([first], [second]) => compareText(first, second)).map(([, rule]) => rule);
}
