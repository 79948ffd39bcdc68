// Bundles each entry point, so that a command loads a few files and not hundreds.
// With --types it also writes the declarations that the published package needs.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const entryPoints = ['src/index.ts', 'src/gotemplate/index.ts', 'src/engine/render/worker.ts'];

// Every command needs these, so they go into the CLI's bundle and its code cache.
const inlined = ['commander', 'lru-cache', 'p-limit', 'yocto-queue'];

// Commander loads child_process, and with it the network modules, for a feature that the CLI does not use.
const lazyChildProcess = {
  name: 'lazy-child-process',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('commander') ? { path, namespace: 'lazy' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'lazy' }, () => ({
      contents: "exports.spawn = (...args) => require('child_process').spawn(...args);",
    }));
  },
};

// A library that is loaded on first use goes through the launcher too.
const launcherRequire = {
  name: 'launcher-require',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:module$/ }, ({ path }) => ({ path, namespace: 'launcher' }));
    onLoad({ filter: /./, namespace: 'launcher' }, () => ({ contents: 'export const createRequire = () => require;' }));
  },
};

// Output goes to standard error, because `npm pack` prints its result on standard output.
const run = (program, args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });

if (!existsSync('node_modules')) run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
const { build } = await import('esbuild');

rmSync('dist', { recursive: true, force: true });
const common = { bundle: true, platform: 'node', target: 'node20.19', sourcemap: 'linked', logLevel: 'warning' };
// In the form that the launcher loads.
const cached = {
  ...common,
  format: 'cjs',
  banner: { js: "(function (require, module, __filename, __dirname) { 'use strict';" },
  footer: { js: '})' },
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
};
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
await Promise.all([
  build({
    ...common,
    entryPoints,
    outdir: 'dist',
    outbase: 'src',
    chunkNames: 'chunks/[name]-[hash]',
    splitting: true,
    packages: 'external',
    format: 'esm',
  }),
  build({
    ...cached,
    entryPoints: ['src/cli/main.ts'],
    outfile: 'dist/cli.cjs',
    external: Object.keys(dependencies).filter((name) => !inlined.includes(name)),
    define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
    inject: ['src/cli/clock.ts'],
    supported: { 'dynamic-import': false },
    plugins: [lazyChildProcess, launcherRequire],
  }),
  build({ ...cached, entryPoints: ['re2js'], outfile: 'dist/re2js.cjs' }),
  build({ ...common, entryPoints: ['src/cli/launcher.ts'], outfile: 'dist/cli/main.js', format: 'cjs' }),
]);
writeFileSync('dist/cli/package.json', '{ "type": "commonjs" }\n');

const licenceOf = (folder) => readFileSync(`${folder}/${readdirSync(folder).find((name) => /^licen/i.test(name))}`);
writeFileSync(
  'dist/cli.cjs.LICENSES',
  [...inlined, 're2js'].map((name) => `${name}\n\n${licenceOf(`node_modules/${name}`)}`).join('\n'),
);

// The cache holds the functions that have run, so it is taken after a render. The image has no use for it.
if (existsSync('examples')) {
  const warmUp = `const { scripts } = require('./dist/cli/main.js');
    process.on('exit', () => scripts.forEach((script, file) => fs.writeFileSync(file, script.createCachedData())));`;
  const args = ['tenon', 'render', 'examples/tutorial', 'examples/quota-tiers', '-'];
  const literal = '{{ $_ := regexReplaceAll `^(a|[b-d0-9]+)\\.\\w{1,3}(?:x.*)?$` "a.b" "$1" }}';
  const input = JSON.stringify({
    apiVersion: 'automation.kubensync.com/v1alpha1',
    kind: 'ManagedResource',
    metadata: { name: 'regex' },
    spec: { template: { literal } },
  });
  execFileSync(process.execPath, ['--eval', warmUp, ...args], { input, stdio: ['pipe', 'ignore', 2] });
}

if (process.argv.includes('--types')) {
  const flags = '--declaration --emitDeclarationOnly --noCheck --stripInternal --incremental false --outDir dist/types';
  run(process.execPath, ['node_modules/typescript/bin/tsc', ...flags.split(' ')]);
}
