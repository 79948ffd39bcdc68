// Cuts a render's output into documents, and decodes at once those that would be slow to decode on the main thread.
import { type Budget, ITEM_BYTES } from '../../gotemplate/runtime/budget.ts';
import { DecodeBudget } from '../../gotemplate/yaml/decode-budget.ts';
import { stringifyJson } from '../../kube/json.ts';
import {
  type DocumentText,
  hasContent,
  type ManifestError,
  opensJson,
  splitDocuments,
} from '../../kube/manifest-stream.ts';
import { decodeDocument, decodeValue, type Manifest } from '../../kube/manifests.ts';
import { isRecord } from '../../kube/objects.ts';
import { RenderError, type RenderRequest } from './contract.ts';

export const MAX_OBJECTS = 100_000;
/** The API server's limit on a request. */
const MAX_OBJECT_BYTES = 3 * 2 ** 20;
const LONGEST_LIGHT_DOCUMENT = 16 * 2 ** 10;
const ALIAS = /\*[\w-]/;

/** Columns of numbers, which cross between threads far faster than a list of objects. */
export interface Documents {
  text: string;
  starts: number[];
  ends: number[];
  numbers: number[];
  /** By a document's index, the JSON of its objects. */
  decoded: Map<number, string[]>;
}

export function decodeError({ document, line, problem }: ManifestError): RenderError {
  const message = `error decoding rendered manifest document ${document}: line ${line} of the output: ${problem}`;
  return new RenderError('decode', message, { document });
}

export function tooManyError(limit: number): RenderError {
  return new RenderError('refused', `rendered template holds more than ${limit} documents`);
}

export function mappingsOf(
  text: string,
  document: DocumentText,
  output: RenderRequest['output'],
  budget: DecodeBudget,
): Manifest[] {
  if (output === 'manifests') return decodeDocument(text, document, budget);
  const values = decodeValue(text, document, budget) ?? {};
  if (isRecord(values)) return [values];
  throw new RenderError('decode', 'the values must be a YAML mapping', { document: document.number });
}

function isLight({ text, format }: DocumentText): boolean {
  return format === 'yaml' && text.length <= LONGEST_LIGHT_DOCUMENT && !(text.includes('&') && ALIAS.test(text));
}

function toJson(mapping: Manifest, document: number, budget: Budget): string {
  const json = stringifyJson(mapping);
  budget.step(json.length >> 3);
  if (json.length <= MAX_OBJECT_BYTES) return json;
  const message = `document ${document} holds an object larger than the 3 MiB that the API server accepts`;
  throw new RenderError('decode', message, { document });
}

export function cutDocuments(
  text: string,
  request: Pick<RenderRequest, 'output' | 'maxDocuments'>,
  budget: Budget,
): Documents {
  const { output, maxDocuments = MAX_OBJECTS } = request;
  const documents: Documents = { text, starts: [], ends: [], numbers: [], decoded: new Map() };
  const decodeBudget = new DecodeBudget(budget);
  for (const document of splitDocuments(text)) {
    budget.step(10 + (document.text.length >> 6));
    if (!hasContent(document.text)) continue;
    if (documents.starts.length >= maxDocuments) throw tooManyError(maxDocuments);
    if (!isLight(document)) {
      const mappings = mappingsOf(text, document, output, decodeBudget);
      if (mappings.length > maxDocuments) throw tooManyError(maxDocuments);
      documents.decoded.set(
        documents.starts.length,
        mappings.map((mapping) => toJson(mapping, document.number, budget)),
      );
    }
    documents.starts.push(document.start);
    documents.ends.push(document.start + document.text.length);
    documents.numbers.push(document.number);
  }
  return documents;
}

/** JSON.parse cannot be interrupted, so output that may be JSON is charged by its brackets and commas beforehand. */
export function chargeJson(text: string, budget: Budget): void {
  if (!opensJson(text)) return;
  budget.step(text.length);
  const punctuation = /[,[{]/g;
  let values = 0;
  while (punctuation.test(text)) budget.reserve(++values * ITEM_BYTES);
}
