// The same fan-out by each peer and then by Tenon, one at a time, on one API server.
import { networkInterfaces } from 'node:os';
import { Server } from '../../../src/sandbox/workspace.ts';
import { FanOut } from '../fleet.ts';
import { CONFIG_MAP, CRD, FLEET, MANAGED_RESOURCE, namespace } from '../manifests.ts';
import { isCapped, measure, settle, until } from '../measure.ts';
import { PEERS } from './definitions.ts';

const SAMPLES = 5;
const ATTEMPTS = 3;
/** A peer may go over every namespace when it starts, and must not be timed until it has. */
const START_CAP_MS = 90_000;

/** Throws before anything starts. `peer` and `crds` map a peer's name to a path. */
export function checkPeers({ peer: programs, crds }) {
  const exposed = Object.values(networkInterfaces())
    .flat()
    .some(({ internal }) => !internal);
  for (const name of Object.keys(programs)) {
    if (!Object.hasOwn(PEERS, name))
      throw new Error(`there is no peer ${name}; choose from ${Object.keys(PEERS).join(', ')}`);
    if (!crds[name]) throw new Error(`give the folder of ${name}'s CRDs with --crds ${name}=PATH`);
    if (PEERS[name].listensEverywhere && exposed) {
      throw new Error(
        `${name} listens on every interface and has no flag against it, so run in a network that has only loopback:\n` +
          `  unshare --map-root-user --net sh -c 'ip link set lo up && npm run bench -- …'`,
      );
    }
  }
}

export async function* peersScenario(rig) {
  const floor = FanOut.byFloor(rig);
  yield { name: 'Bare client', steps: await contest(rig, rig.floor, floor) };
  await rig.clear(floor.id, CONFIG_MAP);

  for (const name of Object.keys(rig.options.peer)) yield* runPeer(rig, name);

  await rig.startTenon();
  const tenon = FanOut.byTenon(rig);
  yield { name: 'Tenon', steps: await contest(rig, rig.tenon, tenon) };
  await rig.tenon.stop();
  await tenon.dropAdded();
  await rig.clear(tenon.id, MANAGED_RESOURCE, CONFIG_MAP);
}

/** Stops at the first step that the cap cuts short: the next would only measure that one's backlog. */
async function contest(rig, actor, fanOut, capMs = Infinity) {
  const step = (run) => measure(rig, actor, run, capMs);
  const fill = await step(() => fanOut.rollOut('first'));
  if (isCapped(fill)) return { fill };
  const edit = await step(() => fanOut.rollOut('second'));
  if (isCapped(edit)) return { fill, edit };

  // Each is a step of its own, so that a peer that goes over the whole fleet again has finished before the next.
  const samples = [];
  const deadline = performance.now() + capMs;
  while (samples.length < SAMPLES && performance.now() < deadline)
    samples.push(await step(() => fanOut.addNamespace()));
  samples.sort((first, second) => first.ms - second.ms);
  return { fill, edit, newNamespace: samples[(samples.length - 1) >> 1] };
}

/** A peer has the cluster to itself, with its own CRDs and none of Tenon's policies or webhooks. */
async function* runPeer(rig, name) {
  const { plane, client, options } = rig;
  const kubeconfig = plane.writeKubeconfig(name, await rig.adminToken(name));
  await plane.kubectl(['apply', '--server-side', '--recursive', `--filename=${options.crds[name]}`]);
  await plane.kubectl(['wait', 'crd', '--all', '--for=condition=Established']);

  for (const setting of Object.keys(PEERS[name].settings)) {
    let result = { crashed: true };
    for (let attempt = 0; result.crashed && attempt < ATTEMPTS; attempt++) {
      result = await runSetting(rig, { name, setting, kubeconfig });
    }
    if (result.steps) yield { name: `${name}, ${setting}`, steps: result.steps };
    else process.exitCode = 1;
  }

  await client.applyAll(rig.fleet.map((each) => namespace(each, FLEET)));
  await removeCrds(rig);
}

/** Reports a peer that crashes or cannot be set up, and does not throw, so that the rest of the run is not lost. */
async function runSetting(rig, { name, setting, kubeconfig }) {
  const { plane, client, options } = rig;
  const peer = PEERS[name];
  const capMs = options.cap * 1000;
  const command = {
    program: options.peer[name],
    args: [...peer.args, ...((await peer.configure?.(rig)) ?? []), ...peer.settings[setting]],
    env: { ...plane.env, KUBECONFIG: kubeconfig, ...peer.env?.(name) },
  };
  const hasStarted = async () => rig.audit.take(name).length > 0;
  const server = new Server(plane.workspace, rig.unique(`${name}-${setting}`), command, hasStarted);
  const actor = Object.assign(server, { account: name });
  let fanOut;
  try {
    rig.audit.take(name);
    await server.start();
    const prepared = await peer.prepare?.(rig);
    await settle(rig, actor, START_CAP_MS);
    if (!server.pid) throw new Error('it stopped while starting');
    const declare = (id, revision) => client.apply(peer.declare(id, revision));
    fanOut = new FanOut(rig, { declare, capMs, ...prepared });
    return { steps: await contest(rig, actor, fanOut, capMs) };
  } catch (error) {
    const crash = /^(fatal error|panic): .*/m.exec(server.log())?.[0];
    options.report(crash ? `${name} crashed: ${crash}` : server.failure(`failed: ${error.message}`).message);
    return { crashed: Boolean(crash) };
  } finally {
    await server.kill();
    await fanOut?.dropAdded();
    if (fanOut) await rig.clear(fanOut.id, peer.owner, CONFIG_MAP);
  }
}

/** kubensync's has the name of one of Tenon's. */
async function removeCrds(rig) {
  const { client } = rig;
  for (const crd of await client.list(CRD, { whole: true })) {
    const { group, names, versions } = crd.spec;
    const kind = {
      apiVersion: `${group}/${versions.find(({ storage }) => storage).name}`,
      kind: names.kind,
      plural: names.plural,
    };
    await rig.deleteNow(await client.list(kind));
    await client.delete(crd);
  }
  await until('the CRDs to go', async () => (await client.list(CRD)).length === 0);
}
