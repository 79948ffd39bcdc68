import { admissionScenario } from './admission.ts';
import { fanOutScenario } from './fan-out.ts';
import { FanOut } from './fleet.ts';
import { helmScenario } from './helm.ts';
import { instancesScenario } from './instances.ts';
import { CONFIG_MAP } from './manifests.ts';
import { peersScenario } from './peers/compare.ts';
import { Rig } from './rig.ts';
import { rotationScenario, unrelatedSecretsScenario } from './secrets.ts';
import { startUpScenario } from './start-up.ts';
import { takeoverScenario } from './takeover.ts';
import { tenantsScenario } from './tenants.ts';

/**
 * In the order in which they run. Peers come before Tenon is installed. A scenario that `repeats` leaves the cluster
 * as it found it; the last two do not.
 */
export const SCENARIOS = {
  peers: { run: peersScenario, table: 'peers' },
  'fan-out': { run: fanOutScenario, repeats: true },
  rotation: { run: rotationScenario, repeats: true },
  instances: { run: instancesScenario, repeats: true },
  helm: { run: helmScenario },
  admission: { run: admissionScenario },
  'start-up': { run: startUpScenario, repeats: true },
  takeover: { run: takeoverScenario },
  tenants: { run: tenantsScenario },
  secrets: { run: unrelatedSecretsScenario },
};

/** Yields each row as it is measured. */
export async function* runScenarios(names, options) {
  const rig = await Rig.start(options);
  try {
    await warmUp(rig);
    for (const [scenario, { run, repeats, table = 'operator' }] of Object.entries(SCENARIOS)) {
      if (!names.includes(scenario)) continue;
      for (let round = 0; round < (repeats ? options.rounds : 1); round++) {
        if (table === 'operator') await rig.startTenon();
        for await (const row of run(rig)) yield { scenario, table, ...row };
      }
    }
  } catch (error) {
    if (rig.tenon) options.report(rig.tenon.failure('ran during the failure').message);
    throw error;
  } finally {
    if (options.keep) options.report(`The logs are in ${rig.plane.workspace.directory}`);
    await rig.stop();
  }
}

/** A cold API server or bare client would make the first floor slow, and so flatter whoever is set against it. */
async function warmUp(rig) {
  const fanOut = FanOut.byFloor(rig);
  await fanOut.rollOut('first');
  await rig.clear(fanOut.id, CONFIG_MAP);
}
