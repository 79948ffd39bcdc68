// Bundles each entry point, so that a command loads a few files and not hundreds.
import { existsSync, rmSync } from 'node:fs';
import { build } from 'esbuild';

const entryPoints = ['src/cli/main.ts', 'src/index.ts', 'src/gotemplate/index.ts', 'src/engine/render/worker.ts'];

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
