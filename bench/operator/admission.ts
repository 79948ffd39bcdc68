// How long the strict webhook takes to answer while an instance in every namespace converges. Reviews go straight to
// the leader, over a kept connection. The floor is a server that only echoes, asked in turn under the same load.
import { match } from 'node:assert';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, request } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { STRICT_PATH } from '../../src/apis/templates/strict.ts';
import { answers, freeAddress } from '../../src/sandbox/loopback.ts';
import { Server } from '../../src/sandbox/workspace.ts';
import { converged, goTemplate, INSTANCE, instance, TEMPLATE, template } from './instances.ts';
import { CONFIG_MAP, configMaps, SECRET } from './manifests.ts';
import { measure, quantile, settle, timeUntil } from './measure.ts';
import { RELEASE } from './rig.ts';

const PAUSE_MS = 2;
const ECHO_SERVER = `
  const [cert, key] = process.argv.slice(1, 3).map((file) => fs.readFileSync(file));
  const [host, port] = process.argv[3].split(':');
  https.createServer({ cert, key }, (request, response) => request.pipe(response)).listen(port, host);`;

function reviewer(address, ca, body, expected) {
  const agent = new Agent({ keepAlive: true, ca });
  return async () => {
    const started = performance.now();
    const [response] = await once(
      request(`https://${address}${STRICT_PATH}`, { method: 'POST', agent }).end(body),
      'response',
    );
    match(await text(response), expected);
    return performance.now() - started;
  };
}

async function startEcho({ workspace, certificateFile, keyFile }) {
  const [address, ca] = [await freeAddress(), readFileSync(certificateFile)];
  const command = { program: process.execPath, args: ['-e', ECHO_SERVER, certificateFile, keyFile, address], env: {} };
  const server = new Server(workspace, 'echo', command, () => answers(`https://${address}`, { ca }));
  await server.start();
  return { server, address, ca };
}

export async function* admissionScenario(rig) {
  const { client, fleet } = rig;
  const [guarded, load] = [rig.unique('guarded'), rig.unique('load')];
  const strict = (id) => template(id, goTemplate(id, 'first'), 'strict');
  await timeUntil(rig, converged(guarded, 1), () => client.applyAll([strict(guarded), instance(guarded, 'default')]));
  // Their Template comes later, so that all of them render at once.
  await client.applyAll(fleet.map((namespace) => instance(load, namespace)));

  const oldObject = await client.get(configMaps(guarded, 'default')[0]);
  const object = { ...oldObject, data: { team: 'edited' } };
  const body = JSON.stringify({ request: { uid: '1', userInfo: { username: 'developer' }, oldObject, object } });
  const { data } = await client.get({ ...SECRET, metadata: { ...RELEASE, name: `${RELEASE.name}-webhook-tls` } });
  const echo = await startEcho(rig.plane);
  const askTenon = reviewer(rig.tenon.webhookAddress, Buffer.from(data['ca.crt'], 'base64'), body, /are not allowed/);
  const askFloor = reviewer(echo.address, echo.ca, body, /developer/);
  await Promise.all([askTenon(), askFloor(), settle(rig, rig.tenon)]);

  const times = { tenon: [], floor: [] };
  const { peakMb } = await measure(rig, rig.tenon, async () => {
    let converging = true;
    async function keepAsking() {
      for (; converging; await sleep(PAUSE_MS)) {
        times.tenon.push(await askTenon());
        times.floor.push(await askFloor());
      }
    }
    const work = timeUntil(rig, converged(load, fleet.length), () => client.apply(strict(load)));
    const [timing] = await Promise.all([work.finally(() => (converging = false)), keepAsking()]);
    return timing;
  });
  for (const [name, share] of Object.entries({ median: 0.5, p99: 0.99 })) {
    yield {
      name: `Admission under load, ${name}`,
      floor: { ms: quantile(times.floor, share) },
      subject: { ms: quantile(times.tenon, share), peakMb },
      note: `${times.tenon.length} reviews`,
    };
  }

  await Promise.all([echo.server.kill(), rig.tenon.stop()]);
  // With Tenon stopped, its webhook would refuse to let the strict objects go.
  for (const id of [guarded, load]) await rig.clear(id, INSTANCE, TEMPLATE);
  await rig.startTenon();
  for (const id of [guarded, load]) await rig.clear(id, CONFIG_MAP);
}
