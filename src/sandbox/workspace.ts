import { spawn, type ChildProcess } from 'node:child_process';
import { closeSync, existsSync, mkdtempSync, openSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

// Each line on its input lists the live processes. The input closes however this process ends, even by SIGKILL.
const REAPER = `
while read -r line; do pids=$line; done
[ -z "$pids" ] || { kill -9 $pids; sleep 1; }
[ -z "$1" ] || rm -rf "$1"`;

const START_TIMEOUT_MS = 120_000;

export interface Command {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

/** A temporary folder and the servers that run in it. None of them outlives this process. */
export class Workspace {
  readonly directory = mkdtempSync(join(tmpdir(), 'tenon-sandbox-'));
  readonly #running = new Map<ChildProcess, Promise<void>>();
  readonly #reaper;
  readonly #reaped;
  #closed = false;

  constructor({ keepFiles = false } = {}) {
    this.#reaper = spawn('/bin/sh', ['-c', REAPER, 'tenon-reaper', keepFiles ? '' : this.directory], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    this.#reaped = ended(this.#reaper);
  }

  /** Runs a command in the background. `exited` resolves when it ends or fails to start. */
  launch({ program, args, env }: Command, logFile: string): { child: ChildProcess; exited: Promise<void> } {
    if (this.#closed) throw new Error('the sandbox has been stopped');
    const log = openSync(logFile, 'a');
    // Detached, so that Ctrl-C reaches only the parent, which stops things in order.
    const child = spawn(program, args, { env, cwd: this.directory, detached: true, stdio: ['ignore', log, log] });
    closeSync(log);
    const exited = ended(child).then(() => {
      this.#running.delete(child);
      this.#tellReaper();
    });
    this.#running.set(child, exited);
    this.#tellReaper();
    return { child, exited };
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const child of this.#running.keys()) child.kill('SIGKILL');
    await Promise.all(this.#running.values());
    this.#reaper.stdin.end();
    await this.#reaped;
  }

  #tellReaper(): void {
    const { stdin } = this.#reaper;
    if (stdin.writable) stdin.write(`${[...this.#running.keys()].map((child) => child.pid).join(' ')}\n`);
  }
}

/** A server that can be stopped and started again, keeping its address, its data and its log. */
export class Server {
  readonly name: string;
  readonly logFile: string;
  readonly #workspace: Workspace;
  readonly #command: Command;
  readonly #isReady: () => Promise<boolean>;
  #process?: ReturnType<Workspace['launch']>;

  constructor(workspace: Workspace, name: string, command: Command, isReady: () => Promise<boolean>) {
    this.name = name;
    this.logFile = join(workspace.directory, `${name}.log`);
    this.#workspace = workspace;
    this.#command = command;
    this.#isReady = isReady;
  }

  /** Undefined unless it is running. */
  get pid(): number | undefined {
    const child = this.#process?.child;
    return child?.exitCode === null && child.signalCode === null ? child.pid : undefined;
  }

  /** Resolves with the exit code of the latest run; null if a signal ended it. */
  async exited(): Promise<number | null> {
    const latest = this.#process;
    await latest?.exited;
    return latest?.child.exitCode ?? null;
  }

  /** Resolves once it is ready, or with `wait: false` at once. */
  async start({ wait = true } = {}): Promise<void> {
    if (!this.pid) this.#process = this.#workspace.launch(this.#command, this.logFile);
    const deadline = Date.now() + START_TIMEOUT_MS;
    while (wait && !(await this.#isReady().catch(() => false))) {
      if (!this.pid) throw this.failure('stopped while starting');
      if (Date.now() > deadline) throw this.failure(`was not ready after ${START_TIMEOUT_MS / 1000} s`);
      await sleep(100);
    }
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    this.#process?.child.kill(signal);
    return this.exited();
  }

  kill(): Promise<number | null> {
    return this.stop('SIGKILL');
  }

  async restart(signal: NodeJS.Signals = 'SIGKILL'): Promise<void> {
    await this.stop(signal);
    await this.start();
  }

  log(): string {
    return existsSync(this.logFile) ? readFileSync(this.logFile, 'utf8') : '';
  }

  failure(problem: string): Error {
    const tail = this.log().trimEnd().split('\n').slice(-15).join('\n');
    return new Error(`${this.name} (${this.#command.program}) ${problem}. The end of its log:\n${tail}`);
  }
}

function ended(child: ChildProcess): Promise<void> {
  return new Promise((resolve) => child.once('exit', () => resolve()).once('error', () => resolve()));
}
