// Bundles each entry point, so that a command loads a few files and not hundreds.
// With --types it also writes the declarations that the published package needs.
import { isAscii } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

const entryPoints = ['src/index.ts', 'src/gotemplate/index.ts', 'src/engine/render/worker.ts'];

// These load at every start, so they go into the bundles and their code caches.
const inlined = ['commander', 'lru-cache', 'p-limit', 'pino', 'prom-client'];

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

// What V8 must read before a command starts grows with the bundle, so `render` and `run` each have their own.
const withCommands = (isKept) => ({
  name: 'with-commands',
  setup({ onResolve }) {
    onResolve({ filter: /^\./ }, ({ path, importer, kind }) => {
      const isCommand = kind === 'dynamic-import' && /cli.(program|run|sandbox)\.ts$/.test(importer);
      return isCommand && !isKept(path) ? { path, external: true } : undefined;
    });
  },
});

const IDLE_IN_RE2JS = [
  // It unpacks its table of letter cases for every literal, and uses the answer only if case is ignored.
  ['if (runes.length !== 1 || Unicode.simpleFold(', 'if (!flags || runes.length !== 1 || Unicode.simpleFold('],
  // These serve its matchers, and Tenon has its own.
  ['OnePass.compile(this.prog)', 'null'],
  ['PrefilterTree.build(re);', '{ type: Prefilter.Type.NONE };'],
];

// That work takes a tenth of a small render. No result depends on it, so an edit that stops matching costs only time.
const withoutIdleWork = {
  name: 'without-idle-work',
  setup({ onLoad }) {
    onLoad({ filter: /re2js/ }, ({ path }) => ({
      contents: IDLE_IN_RE2JS.reduce((text, [from, to]) => text.replace(from, to), readFileSync(path, 'utf8')),
    }));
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
  metafile: true,
};
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const cli = (name, isKept) => ({
  ...cached,
  outfile: `dist/${name}.cjs`,
  entryPoints: ['src/cli/main.ts'],
  external: Object.keys(dependencies).filter((name) => !inlined.includes(name)),
  define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
  inject: ['src/cli/clock.ts'],
  supported: { 'dynamic-import': false },
  plugins: [lazyChildProcess, launcherRequire, withCommands(isKept)],
});
const results = await Promise.all([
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
  build(cli('cli', () => true)),
  build(cli('run', (path) => path === '../operator/process.ts')),
  build({ ...cli('render', (path) => path === './render.ts'), minify: true }),
  build({ ...cached, entryPoints: ['re2js'], outfile: 'dist/re2js.cjs', minify: true, plugins: [withoutIdleWork] }),
  build({ ...common, entryPoints: ['src/cli/launcher.ts'], outfile: 'dist/cli/main.js', format: 'cjs' }),
]);
writeFileSync('dist/cli/package.json', '{ "type": "commonjs" }\n');

// The launcher reads a bundle without decoding it, and esbuild leaves a regular expression's characters as they are.
for (const name of readdirSync('dist').filter((file) => file.endsWith('.cjs'))) {
  if (!isAscii(readFileSync(`dist/${name}`))) throw new Error(`dist/${name} is not ASCII: write \\u escapes`);
}

const licenceOf = (folder) => readFileSync(`${folder}/${readdirSync(folder).find((name) => /^licen/i.test(name))}`);
const bundledFiles = results.flatMap(({ metafile }) => Object.keys(metafile?.inputs ?? {}));
const libraries = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
const notices = [...libraries].map((folder) => `${folder.split('node_modules/').at(-1)}\n\n${licenceOf(folder)}`);
writeFileSync('dist/LICENSES', notices.sort().join('\n'));

// The operator cannot be run here, so its cache holds every function.
setFlagsFromString('--no-lazy');
const operator = new Script(readFileSync('dist/run.cjs', 'latin1'), { filename: 'dist/run.cjs' });
setFlagsFromString('--lazy');
writeFileSync('dist/run.cjs.cache', operator.createCachedData());

// The other caches hold the functions that a command that renders has run. The image has no examples, and needs none.
if (existsSync('examples')) {
  const warmUp = `const { scripts } = require('./dist/cli/main.js');
    process.on('exit', () => scripts.forEach((script, file) => fs.writeFileSync(file, script.createCachedData())));`;
  const inputs = ['scripts/warm-up.yaml', 'examples/tutorial', 'examples/quota-tiers'];
  for (const command of ['rbac', 'render']) {
    execFileSync(process.execPath, ['--eval', warmUp, 'tenon', command, ...inputs], { stdio: ['ignore', 'ignore', 2] });
  }
}

if (process.argv.includes('--types')) {
  const flags = '--declaration --emitDeclarationOnly --noCheck --stripInternal --incremental false --outDir dist/types';
  run(process.execPath, ['node_modules/typescript/bin/tsc', ...flags.split(' ')]);
}
