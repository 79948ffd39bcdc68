import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { findExecutable, searchPath } from '../engine/helm/executables.ts';

const KUBERNETES_VERSION = '1.34.3';
const NAMES = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl', 'helm'] as const;
const INSTALLERS = ['micromamba', 'mamba', 'conda'];

/** The absolute path of each program. */
export type Programs = Record<(typeof NAMES)[number], string>;

export interface ProgramOptions {
  env?: NodeJS.ProcessEnv;
  report?: (message: string) => void;
  /** Stops whatever has been started. */
  signal?: AbortSignal;
}

/** Looks in KUBEBUILDER_ASSETS and PATH; if they lack any, uses a cache that is filled once from conda-forge. */
export async function findPrograms(options: ProgramOptions = {}): Promise<Programs> {
  const { env = process.env, report, signal } = options;
  const requested = env.TENON_KUBERNETES_VERSION;
  if (requested && !/^1\.\d+(\.\d+)?$/.test(requested)) {
    throw new Error(`TENON_KUBERNETES_VERSION is "${requested}"; give a version such as 1.33 or ${KUBERNETES_VERSION}`);
  }
  // Asking for a version overrides whatever is installed.
  const assets = env.KUBEBUILDER_ASSETS && !requested ? [env.KUBEBUILDER_ASSETS] : [];
  const installed = locate(requested ? [] : [...assets, ...searchPath(env)]);
  if (installed.programs) return installed.programs;

  const version = requested || KUBERNETES_VERSION;
  const cache = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tenon', `kubernetes-${version}`);
  if (!existsSync(cache)) {
    const installer = INSTALLERS.map((name) => findExecutable(name, searchPath(env))).find(Boolean);
    if (!installer) {
      throw new Error(
        `cannot find ${installed.missing.join(', ')}. Put them on PATH or in the folder that KUBEBUILDER_ASSETS names, ` +
          'or install micromamba (https://mamba.readthedocs.io), mamba or conda, and they are downloaded for you',
      );
    }
    report?.(`Downloading Kubernetes ${version}, etcd and Helm from conda-forge into ${cache} (needed once)`);
    await download(installer, version, cache, { env, signal });
    report?.('Downloaded. There is no environment to activate');
  }
  const cached = locate([...assets, join(cache, 'bin')]);
  if (!cached.programs)
    throw new Error(`${cache} lacks ${cached.missing.join(', ')}; delete that folder and try again`);
  return cached.programs;
}

/** What to put before PATH for kubectl and helm. */
export function toolPath({ kubectl, helm }: Programs): string {
  return [...new Set([dirname(kubectl), dirname(helm)])].join(delimiter);
}

function locate(directories: string[]): { programs?: Programs; missing: string[] } {
  const paths = Object.fromEntries(NAMES.map((name) => [name, findExecutable(name, directories)]));
  const missing = NAMES.filter((name) => !paths[name]);
  return missing.length > 0 ? { missing } : { programs: paths as Programs, missing };
}

/** Installs beside the cache and then renames, so that an interrupted or concurrent download cannot spoil it. */
async function download(
  installer: string,
  version: string,
  cache: string,
  { env, signal }: ProgramOptions,
): Promise<void> {
  await mkdir(dirname(cache), { recursive: true });
  const staging = await mkdtemp(`${cache}.partial-`);
  const prefix = join(staging, 'prefix');
  const packages = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, 'etcd', 'kubernetes-helm'];
  const args = ['create', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge', ...packages];
  try {
    // The installer draws its own progress, on standard error.
    const [code] = (await once(spawn(installer, args, { env, signal, stdio: ['ignore', 2, 2] }), 'exit')) as [
      number | null,
    ];
    if (code !== 0) {
      throw new Error(
        `${installer} could not install ${packages.join(' ')} from conda-forge; its reason is above. ` +
          `Try again, or put ${NAMES.join(', ')} on PATH`,
      );
    }
    await rename(prefix, cache).catch((error: unknown) => {
      if (!existsSync(cache)) throw error;
    });
  } finally {
    await rm(staging, { recursive: true, force: true, maxRetries: 5 });
  }
}
