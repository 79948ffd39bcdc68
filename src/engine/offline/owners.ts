import { identityOf, type Kind, type KubeObject, NAMESPACE, refOf, type Resource } from '../../kube/objects.ts';
import { explainRead } from '../explain.ts';
import { ownerKeyOf, says } from '../marks.ts';
import type { Owner, Run, Unit } from './state.ts';

export const isActive = ({ object, gone }: Owner): boolean =>
  !gone && !object.metadata.deletionTimestamp && !says(object, 'suspend');

export const controllerOf = ({ controllers }: Run, { apiVersion, kind }: Kind) =>
  controllers.find((controller) => controller.kind.kind === kind && controller.kind.apiVersion === apiVersion);

/** Takes note of an object that is new or has changed, if it is an owner. */
export function follow(run: Run, object: KubeObject, resource: Resource): void {
  const controller = controllerOf(run, object);
  if (!controller) return;
  const identity = identityOf(refOf(object));
  let owner = run.owners.get(identity);
  if (owner) {
    owner.revised ||= owner.object.metadata.generation !== object.metadata.generation;
    owner.object = { ...object, status: owner.object.status };
  } else {
    const created: Owner = (owner = {
      key: ownerKeyOf(refOf(object)),
      object,
      resource,
      controller,
      units: new Map(),
      reached: false,
      revised: run.changing,
      gone: false,
      selection: {
        stale: true,
        wake() {
          created.selection.stale = true;
          run.renderDue.add(created);
        },
      },
      statusWatcher: { wake: () => void run.statusDue.add(created) },
    });
    run.owners.set(identity, owner);
    run.ownersByUid.set(object.metadata.uid!, owner);
    if (controller.desired && !controller.selects) addUnit(run, owner, '');
  }
  reconsider(run, owner);
}

export function reconsider(run: Run, owner: Owner): void {
  owner.reached ||= run.changing;
  owner.selection.wake();
  for (const unit of owner.units.values()) unit.wake();
}

function addUnit(run: Run, owner: Owner, name: string): Unit {
  const unit: Unit = {
    owner,
    name,
    stale: true,
    reached: false,
    outcome: 'none',
    wanted: [],
    standing: [],
    wake() {
      unit.stale = true;
      if (run.changing) unit.reached = owner.reached = true;
      run.renderDue.add(owner);
    },
  };
  owner.units.set(name, unit);
  return unit;
}

/** Gives an owner one unit for each namespace that it selects. */
export async function select(run: Run, owner: Owner): Promise<void> {
  if (!owner.controller.selects || !owner.selection.stale) return;
  owner.selection.stale = false;
  owner.failure = undefined;
  let selected;
  try {
    const matches = owner.controller.selects(owner.object);
    const namespaces = await run.world.list(await run.world.resolve(NAMESPACE), {}, owner.selection);
    selected = namespaces.filter((namespace) => !namespace.metadata.deletionTimestamp && matches(namespace));
  } catch (error) {
    owner.failure = explainRead(error);
    return;
  }
  const names = new Set(selected.map(({ metadata }) => metadata.name));
  for (const unit of owner.units.values()) {
    if (names.has(unit.name)) continue;
    owner.units.delete(unit.name);
    owner.reached = true;
    letGo(run, unit);
  }
  for (const namespace of selected) {
    const unit = owner.units.get(namespace.metadata.name) ?? addUnit(run, owner, namespace.metadata.name);
    if (unit.namespace !== namespace) unit.wake();
    unit.namespace = namespace;
  }
}

/** The unit wants nothing any more. */
export function letGo(run: Run, unit: Unit): void {
  for (const { key } of [...unit.wanted, ...unit.standing]) run.wanters.remove(key, unit);
  unit.wanted = unit.standing = [];
}

export function isWantedBy(run: Run, owner: Owner, key: string): boolean {
  for (const [unit] of run.wanters.of(key)) if (unit.owner === owner) return true;
  return false;
}

export function forget(run: Run, identity: string): void {
  const owner = run.owners.get(identity);
  if (!owner) return;
  owner.gone = true;
  run.owners.delete(identity);
  run.ownersByUid.delete(owner.object.metadata.uid!);
  for (const unit of owner.units.values()) letGo(run, unit);
}
