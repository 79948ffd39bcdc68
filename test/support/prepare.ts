import { execFileSync } from 'node:child_process';
import { findPrograms } from '../../src/sandbox/programs.ts';

/** Runs once before the cluster tests, which run the built operator on real programs. */
export default async function prepare() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
  await findPrograms({ report: console.error });
}
