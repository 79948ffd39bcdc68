// Counts the requests of `tenon diff` over 1,000 namespaces, by the API server's metrics. Run it inside `tenon sandbox`.
import { execFileSync, spawnSync } from 'node:child_process';

const NAMESPACES = Number(process.argv[2] ?? 1000);
const kubectl = (args, input) => execFileSync('kubectl', args, { input, encoding: 'utf8', maxBuffer: Infinity });

const fleet = (changed) =>
  JSON.stringify({
    apiVersion: 'automation.kubensync.com/v1alpha1',
    kind: 'ManagedResource',
    metadata: { name: 'fleet' },
    spec: {
      namespaceSelector: { regex: '^fleet-' },
      template: {
        literal: `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: info}\ndata: {new: "{{ ${changed} }}"}`,
      },
    },
  });

function requestsForSingleObjects() {
  const lines = kubectl(['get', '--raw', '/metrics']).match(
    /^apiserver_request_total.*resource="configmaps",scope="resource".*/gm,
  );
  return (lines ?? []).reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}

const namespace = (_, index) =>
  JSON.stringify({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: `fleet-${index}` } });
kubectl(['create', '-f', '-'], Array.from({ length: NAMESPACES }, namespace).join('\n') + fleet('false'));
kubectl(['wait', 'mr/fleet', `--for=jsonpath={.status.createdCount}=${NAMESPACES}`, '--timeout=10m']);

for (const changed of ['false', 'eq .Namespace.Name `fleet-7`', 'true']) {
  const [before, started] = [requestsForSingleObjects(), performance.now()];
  const options = { input: fleet(changed), encoding: 'utf8', maxBuffer: Infinity };
  const { stdout, stderr } = spawnSync(process.execPath, ['dist/cli/main.js', 'diff', '-o', 'json', '-'], options);
  const milliseconds = Math.round(performance.now() - started);
  if (!stdout) throw new Error(stderr);
  const requests = requestsForSingleObjects() - before;
  console.log(
    `diff with ${JSON.parse(stdout).changes.length} of ${NAMESPACES} objects changed: ${milliseconds} ms, ` +
      `${requests} requests for single ConfigMaps, of which one reads Tenon's settings`,
  );
}
