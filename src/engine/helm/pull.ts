import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ChartError, type ChartRequest } from '../render/contract.ts';
import { HelmFailure, MEBIBYTE, summarise, type HelmSession } from './command.ts';
import { basicLogin, registryConfig } from './credentials.ts';

type Source = Pick<ChartRequest, 'repository' | 'credentials'>;

const CHART_NAME = /^[a-z0-9][\w.+-]*(\/[a-z0-9][\w.+-]*)*$/i;
const EXACT_VERSION = /^v?\d+\.\d+\.\d+(-[0-9a-z.-]+)?(\+[0-9a-z.-]+)?$/i;
const REPOSITORY_URL = /^(https?|oci):\/\/[^/\s\\][^\s\\]*$/;
const DOT_SEGMENT = /(\/|%2f)(\.|%2e){1,2}(\/|%2f|$|[?#])/i;
const LOOPBACK_HOST = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Fetches a chart's archive. Credentials reach Helm in a private file, never as arguments. */
export async function pullChart(session: HelmSession, source: Source, maxBytes: number): Promise<Buffer> {
  const url = checkedUrl(source.repository);
  const destination = join(session.directory, 'pulled');
  await mkdir(destination);
  const flags = [`--version=${source.repository.version}`, `--destination=${destination}`];
  await (url.protocol === 'oci:' ? pullFromRegistry : pullFromRepository)(session, source, url, flags);

  const [name] = await readdir(destination);
  if (!name) throw new ChartError('pull', 'helm pull wrote no archive');
  const archive = join(destination, name);
  if ((await stat(archive)).size > maxBytes) {
    throw new ChartError('pull', `the archive is larger than the limit of ${maxBytes / MEBIBYTE} MiB`);
  }
  return readFile(archive);
}

/** Refuses anything that Helm could read as a flag, a local path, a range, or a place outside the repository. */
function checkedUrl({ url, name, version }: Source['repository']): URL {
  const refuse = (problem: string) => new ChartError('pull', problem);
  if (!REPOSITORY_URL.test(url) || !URL.canParse(url) || DOT_SEGMENT.test(url)) {
    throw refuse('repository.url must be an http://, https:// or oci:// address, with no "." or ".." segment');
  }
  if (url.startsWith('oci:') && /[@?#]/.test(url)) {
    throw refuse('an oci:// repository.url takes only a host and a path; put credentials in auth.secretRef');
  }
  if (!CHART_NAME.test(name)) throw refuse("repository.name must be a chart's name, such as redis");
  if (!EXACT_VERSION.test(version)) throw refuse('repository.version must be an exact version, such as 1.2.3');
  return new URL(url);
}

async function pullFromRepository(session: HelmSession, source: Source, url: URL, flags: string[]): Promise<void> {
  const { directory, run } = session;
  const entry = { name: 'source', url: url.href, ...(source.credentials && basicLogin(source.credentials)) };
  const repositories = [
    `--repository-config=${await writePrivate(session, 'repositories.yaml', { repositories: [entry] })}`,
    `--repository-cache=${directory}`,
  ];
  const output = await run(['repo', 'update', ...repositories]);
  // Helm 3 reports success when it could not get the index.
  if (!existsSync(join(directory, 'source-index.yaml'))) throw new HelmFailure(summarise(output, directory));
  await run(['pull', ...repositories, ...flags, '--', `source/${source.repository.name}`]).catch((error: unknown) => {
    if (!(error instanceof HelmFailure && error.message.includes('not found in source index'))) throw error;
    throw new HelmFailure("the repository's index.yaml does not list that chart and version");
  });
}

async function pullFromRegistry(session: HelmSession, source: Source, url: URL, flags: string[]): Promise<void> {
  const config = await writePrivate(session, 'registry.json', registryConfig(url.host, source.credentials));
  const reference = `${url.href.replace(/\/$/, '')}/${source.repository.name}`;
  const pull = (...more: string[]) =>
    session.run(['pull', `--registry-config=${config}`, ...flags, ...more, '--', reference]);
  await pull().catch((error: unknown) => {
    const speaksPlainHttp = error instanceof HelmFailure && error.message.includes('HTTP response to HTTPS client');
    if (!speaksPlainHttp || !LOOPBACK_HOST.test(url.hostname)) throw error;
    return pull('--plain-http');
  });
}

async function writePrivate({ directory }: HelmSession, name: string, content: object): Promise<string> {
  const path = join(directory, name);
  await writeFile(path, JSON.stringify(content), { mode: 0o600 });
  return path;
}
