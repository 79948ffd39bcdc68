import { execFileSync } from 'node:child_process';
import { delimiter } from 'node:path';
import { findPrograms, toolPath } from '../../src/sandbox/programs.ts';

/** Runs once before the tests, which run the built CLI and operator, and the real Helm and control plane. */
export default async function prepare() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
  process.env.PATH = [toolPath(await findPrograms({ report: console.error })), process.env.PATH].join(delimiter);
}
