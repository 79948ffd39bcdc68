// A control plane with Tenon behind the fault proxy. Users and checks go straight to the API server.
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createOperator, operatorToken } from '../../src/sandbox/tenon.ts';
import { startTenon } from '../support/cluster.ts';
import { startFaultProxy } from '../support/fault-proxy.ts';
import { configMapText, instance, template } from '../support/manifests.ts';
import { CRDS } from './world.ts';

const RENDERING_ACCOUNTS = ['template-operator-v2', 'managed-resources'];
const RENDERED = ['configmaps', 'secrets', 'widgets.faults.example.com'];

export async function startStage(operatorOptions = {}) {
  const cluster = await startTenon({ replicas: 0 });
  const { plane, release } = cluster;
  const proxy = await startFaultProxy(plane);
  const tokenFile = join(plane.workspace.directory, 'operator.token');
  let revokers = [];
  let pulses = 0;
  const sent = { statuses: [], events: [] };
  proxy.onBody = ({ plural, subresource }, body) => {
    if (subresource === 'status') sent.statuses.push(body);
    else if (plural === 'events') sent.events.push(body);
  };

  const stage = {
    cluster,
    proxy,
    operator: undefined,
    token: undefined,

    async grant() {
      revokers = await Promise.all(RENDERING_ACCOUNTS.map((account) => cluster.grant(account, RENDERED)));
    },
    revoke: () => Promise.all(revokers.map((revoke) => revoke())),

    /** As the kubelet does. */
    async renewToken() {
      stage.token = await operatorToken(plane, release);
      writeFileSync(`${tokenFile}.new`, stage.token);
      renameSync(`${tokenFile}.new`, tokenFile);
    },

    /** Gives Tenon one object to write, for a fault that has found nothing to strike. */
    pulse: () =>
      cluster.apply([template('default/pulse', configMapText('pulse', `n: n${++pulses}`)), instance('default/pulse')]),

    /** All that Tenon has ever said, statuses that were since replaced included. */
    published: () => ({
      'a status': sent.statuses.join('\n'),
      'an Event': sent.events.join('\n'),
      'the log': stage.operator.log(),
    }),

    async stop() {
      await cluster.stop();
      await proxy.close();
    },
  };

  try {
    await cluster.apply(CRDS);
    await Promise.all([stage.grant(), stage.renewToken()]);
    for (const crd of CRDS) await cluster.waitForCondition(crd, crd, 'Established');
    const kubeconfig = plane.writeKubeconfig('proxied', '', proxy.url);
    const config = JSON.parse(readFileSync(kubeconfig, 'utf8'));
    config.users[0].user = { tokenFile };
    writeFileSync(kubeconfig, JSON.stringify(config));
    stage.operator = await createOperator(plane, release, { kubeconfig, ...operatorOptions });
    await stage.operator.start();
    return stage;
  } catch (error) {
    await stage.stop();
    throw error;
  }
}
