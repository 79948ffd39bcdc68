// What the inputs ask for, according to `tenon render`.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { offlineSetup, renderedObjects, simulate } from '../../src/cli/simulation.ts';
import { packagePath } from '../../src/sandbox/tenon.ts';
import { CRDS } from './world.ts';

export async function renderByCommand(objects) {
  const args = [packagePath('dist/cli/main.js'), 'render', '--output=json', '-'];
  const running = promisify(execFile)(process.execPath, args, { maxBuffer: 256 << 20 });
  running.child.stdin.end(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [...CRDS, ...objects] }));
  return JSON.parse((await running).stdout).items;
}

/** The same without a process, for the states on the way. */
export async function renderInProcess(objects) {
  const inputs = JSON.parse(JSON.stringify([...CRDS, ...objects])).map((object) => ({ object }));
  return renderedObjects(await simulate(inputs, { ...offlineSetup(inputs, {}), onProgress: undefined }));
}
