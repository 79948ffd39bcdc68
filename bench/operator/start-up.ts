// From starting the process to /readyz, with a full fan-out in place. The floor starts Node and lists the same objects.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { answers } from '../../src/sandbox/loopback.ts';
import { FanOut } from './fleet.ts';
import { CONFIG_MAP, labelled, MANAGED_RESOURCE, NAMESPACE } from './manifests.ts';
import { compare, settle, until } from './measure.ts';

async function time(action) {
  const started = performance.now();
  await action();
  return { ms: performance.now() - started };
}

export async function* startUpScenario(rig) {
  const { client, tenon } = rig;
  const fanOut = FanOut.byTenon(rig);
  await fanOut.rollOut('first');
  await settle(rig, tenon);
  await tenon.stop();

  const row = await compare(rig, 'Start-up to ready', {
    floor: () =>
      time(async () => {
        await promisify(execFile)(process.execPath, ['-e', '']);
        const whole = [NAMESPACE, MANAGED_RESOURCE].map((kind) => client.list(kind, { whole: true }));
        await Promise.all([...whole, client.list(CONFIG_MAP, labelled(fanOut.id))]);
      }),
    tenon: () =>
      time(async () => {
        await tenon.start({ wait: false });
        await until('Tenon to be ready', () => answers(`${tenon.httpUrl}/readyz`), { intervalMs: 20 });
      }),
  });
  const writes = Object.entries(row.subject.requestsByKind)
    .filter(([request]) => !/^(get|list) |reviews$/.test(request))
    .reduce((total, [, count]) => total + count, 0);
  yield { ...row, note: `${writes} writes` };
  await tenon.stop();
  await rig.clear(fanOut.id, MANAGED_RESOURCE, CONFIG_MAP);
}
