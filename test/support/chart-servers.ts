// A chart repository and an OCI registry on loopback, filled by the real helm.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { hashSync } from 'bcryptjs';
import { findExecutable, searchPath } from '../../src/engine/helm/executables.ts';
import { answers, freeAddress } from '../../src/sandbox/loopback.ts';
import { findPrograms } from '../../src/sandbox/programs.ts';
import { Server, Workspace } from '../../src/sandbox/workspace.ts';

/** Debian's `docker-registry`. Tests that need it use `test.skipIf(!registryProgram)`. */
export const registryProgram = findExecutable('docker-registry', searchPath(process.env));

const basic = ({ username, password }) => Buffer.from(`${username}:${password}`).toString('base64');

async function helm(directory, args) {
  await promisify(execFile)((await findPrograms()).helm, args, { cwd: directory, env: { HOME: directory } });
}

/** `files` maps paths inside the chart to their text. Returns the archive's path. */
async function packageChart(directory, { name, version = '1.0.0', files }) {
  const source = mkdtempSync(join(directory, 'source-'));
  for (const [path, text] of Object.entries({
    'Chart.yaml': JSON.stringify({ apiVersion: 'v2', name, version }),
    ...files,
  })) {
    mkdirSync(dirname(join(source, path)), { recursive: true });
    writeFileSync(join(source, path), text);
  }
  await helm(directory, ['package', source]);
  return { archive: join(directory, `${name}-${version}.tgz`), name, version };
}

/** `publish({name, version, files})` returns a Template's `repository`. `requests` lists the paths asked for. */
export async function startChartRepository({ login } = {}) {
  const workspace = new Workspace();
  const { directory } = workspace;
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    const file = join(directory, basename(request.url));
    if (login && request.headers.authorization !== `Basic ${basic(login)}`) response.writeHead(401).end();
    else if (/\.(tgz|yaml)$/.test(file) && existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}/charts`;
  return {
    url,
    directory,
    requests,
    async publish(chart) {
      const { name, version } = await packageChart(directory, chart);
      await helm(directory, ['repo', 'index', '.']);
      return { url, name, version };
    },
    async stop() {
      server.close().closeAllConnections();
      await workspace.close();
    },
  };
}

/** Speaks plain HTTP. `publish` is as for a repository. */
export async function startRegistry({ login } = {}) {
  const workspace = new Workspace();
  const { directory } = workspace;
  const host = await freeAddress();
  const write = (name, text) => {
    writeFileSync(join(directory, name), text);
    return join(directory, name);
  };
  const config = {
    version: '0.1',
    storage: { filesystem: { rootdirectory: join(directory, 'storage') } },
    http: { addr: host },
    ...(login && {
      auth: { htpasswd: { realm: 'test', path: write('users', `${login.username}:${hashSync(login.password, 4)}`) } },
    }),
  };
  const dockerConfig = JSON.stringify({ auths: login ? { [host]: { auth: basic(login) } } : {} });
  const command = { program: registryProgram, args: ['serve', write('config.yaml', JSON.stringify(config))], env: {} };
  await new Server(workspace, 'registry', command, () => answers(`http://${host}/`)).start();
  const url = `oci://${host}/charts`;
  return {
    url,
    host,
    dockerConfig,
    async publish(chart) {
      const { archive, name, version } = await packageChart(directory, chart);
      const auths = write('auths.json', dockerConfig);
      await helm(directory, ['push', archive, url, '--plain-http', `--registry-config=${auths}`]);
      return { url, name, version };
    },
    stop: () => workspace.close(),
  };
}
