import { execFile, type ChildProcess } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ChartError, type ChartRequest } from '../render/contract.ts';
import { findExecutable, networkSettings, searchPath } from './executables.ts';

export const MEBIBYTE = 1 << 20;

const MEMORY_CHECK_INTERVAL_MS = 25;
const MAX_MESSAGE_LENGTH = 2000;

export interface HelmSettings {
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  maxOutputBytes: number;
  maxMemoryBytes: number;
}

/** Helm ran and reported a failure, in words that may quote values. */
export class HelmFailure extends Error {}

/** An empty private folder, and a way to run Helm in it. */
export interface HelmSession {
  directory: string;
  /** Resolves with standard output. Rejects with a HelmFailure, or with a ChartError when a limit is hit. */
  run: (args: string[], input?: string) => Promise<string>;
}

/** Runs the helm binary with no kubeconfig, no plugins, and no state that outlasts one session. */
export class Helm {
  readonly #settings: HelmSettings;
  /** With the resident bytes of each. */
  readonly #running = new Map<ChildProcess, number>();
  #closed = false;

  constructor(settings: HelmSettings) {
    this.#settings = settings;
  }

  async session<Result>(
    phase: ChartError['phase'],
    version: ChartRequest['helmVersion'],
    work: (session: HelmSession) => Promise<Result>,
  ): Promise<Result> {
    const names = [`helm${version.slice(1)}`, 'helm'];
    const program = names.map((name) => findExecutable(name, searchPath(this.#settings.env))).find(Boolean);
    if (!program) throw new ChartError(phase, `Helm Templates need ${names.join(' or ')} on PATH; install Helm`);
    const directory = await mkdtemp(join(tmpdir(), 'tenon-helm-'));
    try {
      return await work({ directory, run: (args, input) => this.#run(phase, program, args, directory, input) });
    } finally {
      await rm(directory, { recursive: true, force: true });
    }
  }

  /** Ends what is running, and refuses what has not started. */
  close(): void {
    this.#closed = true;
    for (const child of this.#running.keys()) child.kill('SIGKILL');
  }

  /** All runs share the limit, as they share the pod's, and the largest gives way. */
  #mustGiveWay(child: ChildProcess, bytes: number): boolean {
    if (!this.#running.has(child)) return false;
    const sizes = [...this.#running.set(child, bytes).values()];
    return bytes === Math.max(...sizes) && sizes.reduce((sum, size) => sum + size) > this.#settings.maxMemoryBytes;
  }

  #run(
    phase: ChartError['phase'],
    program: string,
    args: string[],
    directory: string,
    input?: string,
  ): Promise<string> {
    const { env, timeoutMs, maxOutputBytes, maxMemoryBytes } = this.#settings;
    const options = {
      cwd: directory,
      env: {
        ...networkSettings(env),
        HOME: directory,
        TMPDIR: directory,
        PATH: directory,
        KUBECONFIG: '/dev/null',
        // Has Go collect garbage in earnest well before the limit.
        GOMEMLIMIT: String(Math.floor(maxMemoryBytes / 2)),
      },
      timeout: timeoutMs,
      maxBuffer: maxOutputBytes,
      killSignal: 'SIGKILL' as const,
    };

    return new Promise((resolve, reject) => {
      const stopped = (problem: string) => reject(new ChartError(phase, `helm ${args[0]} ${problem}`));
      if (this.#closed) return stopped('was cancelled');
      const child = execFile(program, args, options, (error, stdout, stderr) => {
        this.#running.delete(child);
        clearInterval(memoryCheck);
        if (!error) resolve(stdout);
        else if (this.#closed) stopped('was cancelled');
        else if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') {
          stopped(`wrote more than the limit of ${maxOutputBytes / MEBIBYTE} MiB`);
        } else if (error.killed) stopped(`took longer than the limit of ${timeoutMs / 1000} s`);
        else if (!stderr) stopped(`ended with ${error.signal ?? error.code}`);
        // `repo update` gives its reason on standard output.
        else reject(new HelmFailure(summarise(phase === 'pull' ? stdout + stderr : stderr, directory)));
      });
      this.#running.set(child, 0);
      // A runaway chart is ended here, before it gets the whole pod killed. Go's way of mapping memory evades ulimit.
      const memoryCheck = setInterval(() => {
        void residentBytes(child).then((bytes) => {
          if (!this.#mustGiveWay(child, bytes)) return;
          const company = bytes > maxMemoryBytes ? '' : ', together with the smaller runs beside it';
          stopped(`needed more than ${maxMemoryBytes / MEBIBYTE} MiB of memory${company}`);
          this.#running.delete(child);
          child.kill('SIGKILL');
        });
      }, MEMORY_CHECK_INTERVAL_MS);
      // If Helm ends without reading its input, its exit says why.
      child.stdin?.on('error', () => {}).end(input);
    });
  }
}

/** Zero where there is no /proc, and once the process has ended. */
async function residentBytes({ pid }: ChildProcess): Promise<number> {
  const status = await readFile(`/proc/${pid}/status`, 'utf8').catch(() => '');
  return Number(/^RssAnon:\s*(\d+) kB/m.exec(status)?.[1] ?? 0) * 1024;
}

/** Helm's words on one line, without its chatter, and the same from run to run. */
export function summarise(output: string, directory: string): string {
  return output
    .replaceAll(`${directory}/`, '')
    .replace(/^(Hang tight|Update Complete|Use --debug|WARNING:|level=|Error: failed to update the following).*$/gm, '')
    .replace(/^(Error: |\.\.\.Unable to get an update .*$)/gm, '')
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, MAX_MESSAGE_LENGTH);
}
