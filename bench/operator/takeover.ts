// From a signal to the leader until the standby has filled a new namespace, with a full fan-out in place.
import { answers, freeAddress } from '../../src/sandbox/loopback.ts';
import { createOperator } from '../../src/sandbox/tenon.ts';
import { FanOut } from './fleet.ts';
import { CONFIG_MAP, MANAGED_RESOURCE } from './manifests.ts';
import { settle, until } from './measure.ts';
import { RELEASE } from './rig.ts';

const SIGNALS = { 'a clean stop': 'SIGTERM', 'a kill': 'SIGKILL' };

const untilLeading = ({ name, httpUrl }) =>
  until(`${name} to lead`, () => answers(`${httpUrl}/metrics`, {}, '\ntenon_leader 1'));

export async function* takeoverScenario(rig) {
  const { tenon } = rig;
  const fanOut = FanOut.byTenon(rig);
  await fanOut.rollOut('first');
  const standby = await createOperator(rig.plane, RELEASE, { name: 'standby', webhookAddress: await freeAddress() });

  for (const [event, signal] of Object.entries(SIGNALS)) {
    await untilLeading(tenon);
    await standby.start();
    await settle(rig, tenon);
    const started = performance.now();
    await tenon.stop(signal);
    const elapsed = () => performance.now() - started;
    const [leadingMs, ms] = await Promise.all([
      untilLeading(standby).then(elapsed),
      fanOut.addNamespaces(() => false).then(elapsed),
    ]);
    yield { name: `Takeover after ${event}`, subject: { ms }, note: `leads after ${(leadingMs / 1000).toFixed(1)} s` };
    await standby.stop();
    await tenon.start();
  }
  await tenon.stop();
  await fanOut.dropAdded();
  await rig.clear(fanOut.id, MANAGED_RESOURCE, CONFIG_MAP);
}
