import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Runs a command that starts a sandbox. `ready()` resolves with the path of its kubeconfig. */
export function spawnSandbox([program, ...args], options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  onTestFinished(() => void child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', (text) => (output += text));
  const exited = once(child, 'close').then(([code]) => ({ code, output }));

  const printed = (pattern) =>
    new Promise((resolve, reject) => {
      const check = () => pattern.test(output) && resolve(pattern.exec(output));
      for (const stream of [child.stdout, child.stderr]) stream.on('data', check);
      check();
      exited.then(() => reject(new Error(`the sandbox ended:\n${output}`)));
    });
  const ready = async () => (await printed(/export KUBECONFIG=(\S+)[^]*Ctrl-C/))[1];
  return { child, exited, printed, ready, output: () => output };
}
