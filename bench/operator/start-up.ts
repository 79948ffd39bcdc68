// From starting the process until it is ready and has listed a full fan-out. The floor starts Node and lists the same.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { answers } from '../../src/sandbox/loopback.ts';
import { FanOut } from './fleet.ts';
import { CONFIG_MAP, labelled, MANAGED_RESOURCE, NAMESPACE, OBJECTS_PER_NAMESPACE } from './manifests.ts';
import { compare, settle, until } from './measure.ts';

async function time(action) {
  const started = performance.now();
  await action();
  return { ms: performance.now() - started };
}

async function cachedObjects({ httpUrl }) {
  return Number(/^tenon_cached_objects (\d+)$/m.exec(await (await fetch(`${httpUrl}/metrics`)).text())[1]);
}

export async function* startUpScenario(rig) {
  const { client, tenon } = rig;
  const fanOut = FanOut.byTenon(rig);
  await fanOut.rollOut('first');
  await settle(rig, tenon);
  await tenon.stop();

  let readyMs;
  const row = await compare(rig, 'Start-up to full caches', {
    floor: () =>
      time(async () => {
        await promisify(execFile)(process.execPath, ['-e', '']);
        const whole = [NAMESPACE, MANAGED_RESOURCE].map((kind) => client.list(kind, { whole: true }));
        await Promise.all([...whole, client.list(CONFIG_MAP, labelled(fanOut.id))]);
      }),
    tenon: () =>
      time(async () => {
        ({ ms: readyMs } = await time(async () => {
          await tenon.start({ wait: false });
          await until('Tenon to be ready', () => answers(`${tenon.httpUrl}/readyz`), { intervalMs: 20 });
        }));
        // /readyz does not wait for the rendered objects, and the floor does.
        const listed = rig.fleet.length * (OBJECTS_PER_NAMESPACE + 1);
        await until('its caches to fill', async () => (await cachedObjects(tenon)) >= listed);
      }),
  });
  const writes = Object.entries(row.subject.requestsByKind)
    .filter(([request]) => !/^(get|list) |reviews$/.test(request))
    .reduce((total, [, count]) => total + count, 0);
  yield { ...row, note: `/readyz after ${Math.round(readyMs)} ms; ${writes} writes` };
  await tenon.stop();
  await rig.clear(fanOut.id, MANAGED_RESOURCE, CONFIG_MAP);
}
