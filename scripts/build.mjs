// Bundles each entry point, so that a command loads a few files and not hundreds.
// With --types it also writes the declarations that the published package needs.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';

const entryPoints = ['src/cli/main.ts', 'src/index.ts', 'src/gotemplate/index.ts', 'src/engine/render/worker.ts'];

// Output goes to standard error, because `npm pack` prints its result on standard output.
const run = (program, args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules')) run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
const { build } = await import('esbuild');

rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: entryPoints.filter((file) => existsSync(file)),
  outdir: 'dist',
  outbase: 'src',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  sourcemap: 'linked',
  logLevel: 'warning',
});

if (process.argv.includes('--types')) {
  const flags = '--declaration --emitDeclarationOnly --noCheck --stripInternal --incremental false --outDir dist/types';
  run(process.execPath, ['node_modules/typescript/bin/tsc', ...flags.split(' ')]);
}
