import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { contextType } from '../../src/apis/managed-resources/context.ts';
import { compile, TemplateError } from '../../src/gotemplate/index.ts';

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

describe.each(files)('agrees with Go on %s', (file) => {
  const lines = readFileSync(new URL(file, import.meta.url), 'utf8')
    .trim()
    .split('\n');
  const vectors = lines.map((line) => JSON.parse(line)).filter((vector) => 'template' in vector);

  test.each(vectors.map((vector) => [vector.id ?? vector.template.slice(0, 80), vector]))('%s', (_, vector) => {
    expect(answer(vector)).toEqual({ output: vector.output, error: vector.error });
  });
});
