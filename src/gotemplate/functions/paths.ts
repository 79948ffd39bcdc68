// Go's package `path`. The `os` forms are the same, because templates render as on Linux everywhere.
import { posix } from 'node:path';
import { STRING } from '../values/types.ts';
import type { Value } from '../values/value.ts';
import { define, type FunctionTable } from './define.ts';

function clean(path: string): string {
  const normal = posix.normalize(path);
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
}

const afterLastSlash = (path: string) => path.slice(path.lastIndexOf('/') + 1);

function extension(path: string): string {
  const name = afterLastSlash(path);
  return name.includes('.') ? name.slice(name.lastIndexOf('.')) : '';
}

function onPath(compute: (path: string) => Value) {
  return define([STRING], function (path) {
    // Each ".." copies what came before it.
    this.step(path.length + (path.length >> 6) ** 2);
    return compute(path);
  });
}

const base = onPath((path) => (path === '' ? '.' : posix.basename(path) || '/'));
const dir = onPath((path) => clean(path.slice(0, path.lastIndexOf('/') + 1)));
const ext = onPath(extension);
const cleaned = onPath(clean);
const isAbs = define([STRING], (path) => path.startsWith('/'));

export const pathFunctions = {
  base,
  dir,
  ext,
  clean: cleaned,
  isAbs,
  osBase: base,
  osDir: dir,
  osExt: ext,
  osClean: cleaned,
  osIsAbs: isAbs,
} satisfies FunctionTable;
