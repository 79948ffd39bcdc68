#!/usr/bin/env node
// The `tenon` program: it runs the bundled CLI with V8's code cache, which spares most of a small command's time.
// It is built as CommonJS, because starting the ES module loader takes as long as a small render.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(__dirname, '../cli.cjs');
export const cacheFile = `${filename}.cache`;

// V8 ignores a cache that another version of it made.
export const script = new Script(readFileSync(filename, 'utf8'), {
  filename,
  cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
});

const run = script.runInThisContext() as (require: NodeJS.Require, filename: string, folder: string) => void;
run(createRequire(filename), filename, dirname(filename));
