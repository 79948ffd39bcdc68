import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { contextType } from '../../src/apis/managed-resources/context.ts';
import { findFunction } from '../../src/gotemplate/functions/dialect.ts';
import { compile, functionNames, TemplateError } from '../../src/gotemplate/index.ts';

const files = ['go-cases.jsonl', ...readdirSync(new URL('vectors', import.meta.url)).map((name) => `vectors/${name}`)];

function answer({ template, data = {}, functions, missingKey, context }) {
  try {
    const type = context && contextType(context);
    return { output: compile(template, { functions, missingKey }).execute(data, { type }).text };
  } catch (error) {
    if (error instanceof TemplateError) return { error: error.message };
    throw error;
  }
}

function vectorsIn(file) {
  const lines = readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  return lines.map((line) => JSON.parse(line)).filter((vector) => 'template' in vector);
}

describe.each(files)('agrees with Go on %s', (file) => {
  test.each(vectorsIn(file).map((vector) => [vector.id ?? vector.template.slice(0, 80), vector]))('%s', (_, vector) => {
    expect(answer(vector)).toEqual({ output: vector.output, error: vector.error });
  });
});

function functionsIn(node) {
  if (typeof node !== 'object' || node === null) return [];
  return node.kind === 'function' ? [node.text] : Object.values(node).flatMap(functionsIn);
}

test.each(['sprig', 'sprout'])('every %s function is called in a vector', (set) => {
  const called = new Set();
  for (const { template, functions = 'sprig', error } of files.flatMap(vectorsIn)) {
    if (error && !error.includes('executing')) continue;
    for (const name of functionsIn([...compile(template, { functions }).tree.values()])) {
      // A name that means the same in both sets needs a vector in only one.
      if (findFunction(functions, name) === findFunction(set, name)) called.add(name);
    }
  }
  expect(functionNames(set).filter((name) => !called.has(name))).toEqual([]);
});
