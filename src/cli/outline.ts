// What a template can render, read from its text alone, so that branches that no sample reaches count too.
import type { Statement, Template } from '../gotemplate/index.ts';
import { toText } from '../gotemplate/values/bytes.ts';
import { ManifestError, parseManifests, type Manifest } from '../kube/manifests.ts';
import type { Kind } from '../kube/objects.ts';

/** Stands for what an action prints. */
const COMPUTED = 'TENON-COMPUTED';

export interface Outline {
  kinds: Kind[];
  /** Those of its documents that are YAML with every branch taken. */
  documents: Manifest[];
  /** Some document's kind is known only from a render. */
  isPartial: boolean;
}

export const isComputed = (value: unknown): boolean => typeof value !== 'string' || value.includes(COMPUTED);

function flatten(statements: readonly Statement[] = []): string {
  return statements
    .map((node) => {
      if (node.kind === 'text') return node.text;
      if ('body' in node) return flatten(node.body) + flatten(node.otherwise);
      if (node.kind !== 'action') return '';
      const [name] = node.pipeline.commands.at(-1)!.operands;
      const word = name.kind === 'function' ? name.text : '';
      if (node.pipeline.variables.length > 0 || word === 'fail') return '';
      return word === 'nindent' ? `\n${COMPUTED}` : COMPUTED;
    })
    .join('');
}

export function outlineOf({ tree }: Template): Outline {
  const outline: Outline = { kinds: [], documents: [], isPartial: false };
  for (const [name, body] of tree) {
    for (const text of toText(flatten(body)).split(/^\s*---.*/m)) {
      const document = text.replace(new RegExp(`^\\s*(#.*|${COMPUTED}\\s*)$`, 'gm'), '');
      const parsed = parse(document);
      const kinds = [...kindsIn(document), ...(parsed as unknown as Kind[])];
      const known = kinds.filter(
        ({ apiVersion, kind }) => !isComputed(apiVersion) && !isComputed(kind) && kind !== 'List',
      );
      outline.kinds.push(...known);
      outline.documents.push(...parsed);
      const isWhollyComputed = name === 'template' && known.length === 0 && text.includes(COMPUTED);
      outline.isPartial ||=
        isWhollyComputed || kinds.some(({ apiVersion, kind }) => `${apiVersion}${kind}`.includes(COMPUTED));
    }
  }
  return outline;
}

/** Branches may give one document several kinds. Each goes with the apiVersion that is nearest to it. */
function kindsIn(document: string): Kind[] {
  const margin = /^[ \t]*(?=\S)/m.exec(document)?.[0] ?? '';
  const valuesOf = (key: string) =>
    [...document.matchAll(new RegExp(`^${margin}${key}:[ \\t]*["']?([^\\s"']+)`, 'gm'))].map(
      ({ 1: value = '', index }) => ({ value, index }),
    );
  const [versions, kinds] = [valuesOf('apiVersion'), valuesOf('kind')];
  return kinds.flatMap(({ value: kind, index }, position) => {
    const version =
      versions.length === kinds.length
        ? versions[position]
        : (versions.findLast((found) => found.index < index) ?? versions[0]);
    return version ? { apiVersion: version.value, kind } : [];
  });
}

function parse(document: string): Manifest[] {
  try {
    return parseManifests(document);
  } catch (error) {
    if (error instanceof ManifestError) return [];
    throw error;
  }
}
