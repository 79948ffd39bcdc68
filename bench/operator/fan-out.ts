// The life of one ManagedResource that keeps three ConfigMaps in every namespace.
import { inParallel } from './bare-client.ts';
import { FanOut } from './fleet.ts';
import { CONFIG_MAP, configMaps, deleted, fanOut, MANAGED_RESOURCE, written } from './manifests.ts';
import { compare, settle, timeUntil, withoutSetup } from './measure.ts';

/** The requests and CPU would be the rollout's. */
const timeOnly = ({ ms, slowestMs, samples, peakMb }) => ({ ms, slowestMs, samples, peakMb });

export async function* fanOutScenario(rig) {
  const { client, fleet } = rig;
  const [floor, tenon] = [FanOut.byFloor(rig), FanOut.byTenon(rig)];
  const both = (name, step) => compare(rig, name, { floor: () => step(floor), tenon: () => step(tenon) });
  const everywhere = ({ id, revision }, from, to) =>
    fleet.flatMap((name) => configMaps(id, name, revision).slice(from, to));

  yield both('Fan-out: first fill', (side) => side.rollOut('first'));
  yield both('Fan-out: template edit', (side) => side.rollOut('second'));

  const tamper = (object) =>
    client.patch(object, { metadata: { labels: { revision: 'drifted' } }, data: { team: '' } });
  const drift = (side, action) =>
    timeUntil(rig, [written(side.id, side.revision, fleet.length)], () => inParallel(everywhere(side, 0, 1), action));
  const repair = await compare(rig, 'Drift repair', {
    floor: () => drift(floor, (object) => tamper(object).then(() => client.apply(object))),
    tenon: () => drift(tenon, tamper),
  });
  yield withoutSetup(repair, fleet.length);

  yield withoutSetup(await both('New namespace, at rest', (side) => side.addNamespaces()));
  await tenon.dropAdded();
  await settle(rig, rig.tenon);
  const during = await both('New namespace, during a rollout', (side) => side.addNamespacesDuring('third'));
  yield { ...during, floor: timeOnly(during.floor), subject: timeOnly(during.subject) };
  await tenon.dropAdded();
  await settle(rig, rig.tenon);

  const removal = ({ id }, each, act) => timeUntil(rig, [deleted(id, fleet.length * each)], act);
  yield compare(rig, 'Pruning', {
    floor: () => removal(floor, 1, () => client.deleteAll(everywhere(floor, 2))),
    tenon: () => removal(tenon, 1, () => client.apply(fanOut(tenon.id, tenon.revision, 2))),
  });
  yield compare(rig, 'Teardown', {
    floor: () => removal(floor, 2, () => client.deleteAll(everywhere(floor, 0, 2))),
    tenon: () => removal(tenon, 2, () => client.delete({ ...MANAGED_RESOURCE, metadata: { name: tenon.id } })),
  });
  await rig.clear(floor.id, CONFIG_MAP);
}
