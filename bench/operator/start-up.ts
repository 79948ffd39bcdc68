// From starting the process until it is ready and has listed a full fan-out. The floor starts Node and lists the same.
import { ok } from 'node:assert';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { answers } from '../../src/sandbox/loopback.ts';
import { packagePath } from '../../src/sandbox/tenon.ts';
import { asMetadata, collectionPath } from './bare-client.ts';
import { FanOut } from './fleet.ts';
import { CONFIG_MAP, labelled, MANAGED_RESOURCE, NAMESPACE, OBJECTS_PER_NAMESPACE } from './manifests.ts';
import { compare, settle, until } from './measure.ts';
import { AuditLog } from './usage.ts';

async function startBare({ plane, floor, fleet }, id) {
  const lists = [
    { path: collectionPath(CONFIG_MAP, labelled(id)), ...asMetadata('PartialObjectMetadataList') },
    { path: collectionPath(NAMESPACE) },
    { path: collectionPath(MANAGED_RESOURCE) },
  ];
  const { url, certificateFile } = plane;
  const args = [packagePath('bench/operator/bare-start.cjs'), JSON.stringify({ url, certificateFile, lists })];
  const started = Date.now();
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: { ...plane.env, TOKEN: floor.token } });
  const { endedAt, counts } = JSON.parse(stdout);
  ok(counts[0] === fleet.length * OBJECTS_PER_NAMESPACE, 'the floor has listed the whole fan-out');
  return { ms: endedAt - started };
}

/** /readyz does not wait for rendered objects, and the floor does. A cache opens its watch once it is filled. */
async function startTenon({ plane, tenon }) {
  const audit = new AuditLog(plane.auditLog);
  const started = Date.now();
  await tenon.start({ wait: false });
  await until('Tenon to be ready', () => answers(`${tenon.httpUrl}/readyz`), { intervalMs: 25 });
  const readyMs = Date.now() - started;
  const waiting = new Set(['configmaps', 'namespaces']);
  let ms = readyMs;
  await until('its caches to fill', async () => {
    for (const { verb, objectRef, impersonatedUser, requestReceivedTimestamp } of audit.events(tenon.account)) {
      if (verb === 'watch' && impersonatedUser && waiting.delete(objectRef.resource))
        ms = Math.max(ms, Date.parse(requestReceivedTimestamp) - started);
    }
    return waiting.size === 0;
  });
  return { ms, readyMs };
}

export async function* startUpScenario(rig) {
  const { tenon } = rig;
  const fanOut = FanOut.byTenon(rig);
  await fanOut.rollOut('first');
  await settle(rig, tenon);
  await tenon.stop();

  const row = await compare(rig, 'Start-up to full caches', {
    floor: () => startBare(rig, fanOut.id),
    tenon: () => startTenon(rig),
  });
  const writes = Object.entries(row.subject.requestsByKind)
    .filter(([request]) => !/^(get|list) |reviews$/.test(request))
    .reduce((total, [, count]) => total + count, 0);
  yield { ...row, note: `/readyz after ${row.subject.readyMs} ms; ${writes} writes` };
  await tenon.stop();
  await rig.clear(fanOut.id, MANAGED_RESOURCE, CONFIG_MAP);
}
