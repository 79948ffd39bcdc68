#!/usr/bin/env node
// The `tenon` program: it runs the bundled CLI with V8's code cache, which spares most of a small command's time.
// It is built as CommonJS, because starting the ES module loader takes as long as a small render.
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

type Bundle = (require: (name: string) => unknown, module: object, filename: string, folder: string) => void;

/** What has been loaded, by the file of its cache. The build writes those. */
export const scripts = new Map<string, Script>();

function load(name: string): unknown {
  const filename = join(__dirname, `../${name}.cjs`);
  const cacheFile = `${filename}.cache`;
  // V8 ignores a cache that another version of it made.
  const script = new Script(readFileSync(filename, 'latin1'), {
    filename,
    cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
  });
  scripts.set(cacheFile, script);
  const module = { exports: {} };
  (script.runInThisContext() as Bundle)(requireCached, module, filename, dirname(filename));
  return module.exports;
}

/** The regular expression parser is large and few templates need it, so it has a bundle and a cache of its own. */
function requireCached(name: string): unknown {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  return name === 're2js' ? load(name) : require(name);
}

const command = process.argv[2];
load(command === 'render' || command === 'run' ? command : 'cli');
