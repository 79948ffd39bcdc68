// A ManagedResource that copies one Secret into every namespace.
import { randomBytes } from 'node:crypto';
import { inParallel } from './bare-client.ts';
import { MANAGED_RESOURCE, managedResource, range, SECRET, written } from './manifests.ts';
import { compare, measure, settle, timeUntil } from './measure.ts';
import { peakMegabytes } from './usage.ts';

const UNRELATED_BYTES = 100_000;

const base64 = (text) => Buffer.from(text).toString('base64');
const copy = (id, namespace, revision, password) => ({
  ...SECRET,
  metadata: { name: id, namespace, labels: { bench: id, revision } },
  data: { password },
});

function rotator(rig, id, write) {
  return () => {
    const revision = rig.unique('revision');
    const password = base64(randomBytes(24).toString('hex'));
    return timeUntil(rig, [written(id, revision, rig.fleet.length, SECRET)], () => write(revision, password));
  };
}

async function copiedByTenon(rig) {
  const id = rig.unique('copy');
  const ref = { namespace: 'default', name: `${id}-source` };
  const write = (revision, password) =>
    rig.client.apply({ ...SECRET, metadata: ref, data: { revision: base64(revision), password } });
  const template = copy(
    id,
    '{{ .Namespace.Name }}',
    '{{ .Data.source.revision }}',
    '{{ .Data.source.password | base64Encode }}',
  );
  const owner = managedResource(id, [template], [{ name: 'source', type: 'Secret', ref, watch: true }]);
  await rotator(rig, id, (revision, password) => write(revision, password).then(() => rig.client.apply(owner)))();
  await settle(rig, rig.tenon);
  return { id, rotate: rotator(rig, id, write) };
}

export async function* rotationScenario(rig) {
  const id = rig.unique('copy');
  const floor = rotator(rig, id, (revision, password) =>
    rig.client.applyAll(rig.fleet.map((namespace) => copy(id, namespace, revision, password))),
  );
  await floor();
  const tenon = await copiedByTenon(rig);
  yield compare(rig, 'Secret rotation', { floor, tenon: tenon.rotate });
  await rig.tenon.stop();
  await rig.clear(id, SECRET);
  await rig.clear(tenon.id, MANAGED_RESOURCE, SECRET);
}

/** Tenon reads and renders Secrets here, so a cache of the whole kind would show. */
export async function* unrelatedSecretsScenario(rig) {
  const { client, fleet, options } = rig;
  const { rotate } = await copiedByTenon(rig);
  async function restartAndRotate() {
    await rig.startTenon();
    const atStart = peakMegabytes(rig.tenon.pid);
    const used = await measure(rig, rig.tenon, rotate);
    return { ...used, peakMb: Math.max(atStart, used.peakMb) };
  }
  const without = await restartAndRotate();
  yield { name: 'Rotation after a restart', subject: without };

  const data = { filler: randomBytes(UNRELATED_BYTES).toString('base64') };
  const unrelated = (index) => ({
    ...SECRET,
    metadata: { name: `unrelated-${index}`, namespace: fleet[index % fleet.length] },
    data,
  });
  const row = (name, subject) => ({
    name,
    subject,
    note: `${((subject.peakMb / without.peakMb) * 100).toFixed(0)}% of that memory`,
  });
  const arriving = await measure(rig, rig.tenon, async () => {
    await inParallel(range(options.secrets), (index) => client.create(unrelated(index)));
    return {};
  });
  yield row(`… while ${options.secrets.toLocaleString('en')} unrelated Secrets arrive`, arriving);
  yield row('… and again among them', await restartAndRotate());
}
