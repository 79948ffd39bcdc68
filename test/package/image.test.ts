// Runs what the image holds as its pod would, with no container engine: a private mount namespace
// puts the ServiceAccount's files where a pod has them.
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { answers, freeAddress } from '../../src/sandbox/loopback.ts';
import { operatorToken, packagePath } from '../../src/sandbox/tenon.ts';
import { Server } from '../../src/sandbox/workspace.ts';
import { startChartRepository } from '../support/chart-servers.ts';
import { NAMESPACE, RELEASE, startTenon } from '../support/cluster.ts';
import { emptyFolder, run } from './outside.ts';

const dockerfile = readFileSync(packagePath('Dockerfile'), 'utf8');
const [, uid, gid] = /^USER (\d+):(\d+)$/m.exec(dockerfile);
const entrypoint = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(dockerfile)[1]);

const isRoot = process.getuid() === 0;
const UNSHARE = isRoot ? ['--mount'] : ['--map-root-user', '--mount'];
const AS_IMAGE_USER = isRoot
  ? `setpriv --reuid=${uid} --regid=${gid} --clear-groups`
  : `unshare --map-user=${uid} --map-group=${gid}`;
const POD = `set -e
mount -t tmpfs tmpfs /var/run
mkdir -p /var/run/secrets/kubernetes.io
cp -r "$0/serviceaccount" /var/run/secrets/kubernetes.io/
cd "$0/app"
exec ${AS_IMAGE_USER} "$@"`;

async function assembleImage({ plane, release }) {
  const root = emptyFolder();
  chmodSync(root, 0o755);
  for (const file of ['package.json', 'package-lock.json', '.npmrc', 'dist', 'schemas']) {
    cpSync(packagePath(file), join(root, 'app', file), { recursive: true });
  }
  await run(join(root, 'app'), 'npm', 'ci', '--omit=dev', '--ignore-scripts');
  cpSync(process.execPath, join(root, 'bin/node'), { dereference: true });
  cpSync(plane.programs.helm, join(root, 'bin/helm'), { dereference: true });
  mkdirSync(join(root, 'serviceaccount'));
  const files = {
    token: await operatorToken(plane, release),
    'ca.crt': readFileSync(plane.certificateFile),
    namespace: NAMESPACE,
  };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(root, 'serviceaccount', name), content);
  return root;
}

test("the image's command runs as its user, on production dependencies and in-cluster credentials", async ({
  skip,
}) => {
  skip(spawnSync('unshare', [...UNSHARE, 'true']).status !== 0, 'needs permission to make a mount namespace');
  const cluster = await startTenon({ start: false, grants: { 'template-operator-v2': ['configmaps'] } });
  onTestFinished(cluster.stop);
  const charts = await startChartRepository();
  onTestFinished(charts.stop);
  const root = await assembleImage(cluster);

  // The Deployment's own arguments, but for the addresses, which have to be on loopback here.
  const [container] = (await cluster.get('Deployment', `${NAMESPACE}/${RELEASE}`)).spec.template.spec.containers;
  const httpAddress = await freeAddress();
  const command = [
    ...entrypoint.map((word) => word.replace(/^\/app\//, `${root}/app/`)),
    ...container.args.filter((word) => !word.includes('-address=')),
    ...[`--webhook-address=${cluster.release.webhookAddress}`, `--http-address=${httpAddress}`],
  ];
  const { hostname, port } = new URL(cluster.plane.url);
  const env = {
    PATH: `${root}/bin:/usr/bin:/bin`,
    HOME: '/nonexistent',
    NODE_ENV: 'production',
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
  };
  const pod = new Server(
    cluster.plane.workspace,
    'pod',
    { program: 'unshare', args: [...UNSHARE, 'sh', '-c', POD, root, ...command], env },
    () => answers(`http://${httpAddress}${container.readinessProbe.httpGet.path}`),
  );
  await pod.start();
  expect(readFileSync(`/proc/${pod.pid}/status`, 'utf8')).toMatch(/^Uid:\s+[1-9]/m);

  const manifest = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: ${name}}`;
  const repository = await charts.publish({ name: 'app', files: { 'templates/a.yaml': manifest('chart') } });
  const engines = { text: { gotemplate: manifest('text') }, chart: { helm: { chart: { repository } } } };
  for (const [name, spec] of Object.entries(engines)) {
    const common = { apiVersion: 'templates.v2.stakater.com/v2alpha1', metadata: { name, namespace: NAMESPACE } };
    await cluster.apply([
      { ...common, kind: 'Template', spec },
      { ...common, kind: 'TemplateInstance', spec: { templateRef: common.metadata } },
    ]);
    await cluster.waitForCondition('TemplateInstance', `${NAMESPACE}/${name}`);
    expect(await cluster.get('ConfigMap', `${NAMESPACE}/${name}`)).toBeDefined();
  }
  expect(await pod.stop()).toBe(0);
});
