// From a render's documents to objects, decoding only the documents that have not been seen before.
import { LRUCache } from 'lru-cache';
import { Budget, type Limits } from '../../gotemplate/runtime/budget.ts';
import { DecodeBudget } from '../../gotemplate/yaml/decode-budget.ts';
import { parseJson } from '../../kube/json.ts';
import type { Manifest } from '../../kube/manifests.ts';
import { isRecord, type KubeObject } from '../../kube/objects.ts';
import { RenderError, type Rendered, type RenderRequest } from './contract.ts';
import { mappingsOf, MAX_OBJECTS, tooManyError } from './documents.ts';
import type { Output } from './execute.ts';
import { WHILE_IN_RARE_USE, WHILE_IN_USE } from './expiry.ts';

interface Decoded {
  /** A copy: a slice would keep the whole output alive. */
  text: string;
  mappings: Manifest[];
  /** What it counts as in a render's memory, whether decoded or remembered. */
  bytes: number;
}

interface DocumentStore {
  get(text: string): Decoded | undefined;
}

const SMALL_OUTPUT_CHARACTERS = 16 * 2 ** 10;
const SHARED_BYTES = 4 * 2 ** 20;
const LARGE_OUTPUT_BYTES = 64 * 2 ** 20;

const ownCopy = (text: string) => ` ${text}`.slice(1);

function requireIdentity(mapping: Manifest, document: number, confidential: boolean | undefined): void {
  const { apiVersion, kind, metadata } = mapping;
  const isNamed = (value: unknown): value is string => typeof value === 'string' && value !== '';
  const refuse = (message: string) => new RenderError('decode', message, { document });
  if (!isNamed(apiVersion) || !isNamed(kind)) {
    throw refuse(`rendered manifest document ${document} needs ${isNamed(kind) ? 'an apiVersion' : 'a kind'}`);
  }
  if (isRecord(metadata) && isNamed(metadata.name) && typeof (metadata.namespace ?? '') === 'string') return;
  const subject = `rendered manifest ${confidential ? `document ${document}` : `${apiVersion}/${kind}`.slice(0, 320)}`;
  if (!isRecord(metadata)) throw refuse(`${subject} has invalid metadata: expected a mapping`);
  const field = isNamed(metadata.name) ? 'namespace' : 'name';
  const isAbsent = (metadata[field] ?? '') === '';
  throw refuse(
    `${subject} ${isAbsent ? 'needs a metadata.name' : `has a metadata.${field} that is not a string; quote it`}`,
  );
}

/**
 * Small outputs share one small cache. Each large one keeps exactly the documents of its owner's last render, so
 * that a flood of small renders cannot evict it.
 */
export class ObjectCache {
  readonly #limits: Limits;
  readonly #shared = new LRUCache<string, Decoded>({
    ...WHILE_IN_USE,
    maxSize: SHARED_BYTES,
    sizeCalculation: ({ text, bytes }) => text.length + bytes,
  });
  readonly #byOwner = new LRUCache<string, Map<string, Decoded>>({ ...WHILE_IN_RARE_USE, maxSize: LARGE_OUTPUT_BYTES });

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  forgetUnused(): void {
    this.#shared.purgeStale();
    this.#byOwner.purgeStale();
  }

  /** Yields wherever it may be paused. */
  *decode(output: Output, request: RenderRequest, owner: string): Generator<void, Rendered> {
    const isLarge = output.text.length > SMALL_OUTPUT_CHARACTERS;
    const known: DocumentStore = (isLarge && this.#byOwner.get(owner)) || this.#shared;
    const kept = isLarge ? new Map<string, Decoded>() : this.#shared;
    // Each document here is small, and the time between them is other work's.
    const budget = new Budget({ ...this.#limits, milliseconds: Infinity });
    const volatileIndexes = new Set(output.volatile?.indexes);
    const volatileObjects = new Set<KubeObject>();
    const objects: KubeObject[] = [];
    const limit = request.maxDocuments ?? MAX_OBJECTS;

    for (let index = 0; index < output.starts.length; index++) {
      const text = output.text.slice(output.starts[index], output.ends[index]);
      if (request.output === 'values') {
        const { mappings } = yield* this.#decodeOne(output, index, text, request, budget);
        return {
          objects,
          values: mappings[0],
          volatile: output.volatile && { digest: output.volatile.digest, objects: volatileObjects },
        };
      }
      let decoded = known.get(text);
      if (decoded) budget.allocate(decoded.bytes);
      else decoded = yield* this.#decodeOne(output, index, ownCopy(text), request, budget);
      kept.set(decoded.text, decoded);
      for (const object of decoded.mappings as KubeObject[]) {
        if (objects.push(object) > limit) throw tooManyError(limit);
        if (volatileIndexes.has(index)) volatileObjects.add(object);
      }
      yield;
    }

    if (kept instanceof Map) this.#byOwner.set(owner, kept, { size: output.text.length + budget.allocated });
    const rendered: Rendered = request.output === 'values' ? { objects, values: {} } : { objects };
    if (output.volatile) rendered.volatile = { digest: output.volatile.digest, objects: volatileObjects };
    return rendered;
  }

  *#decodeOne(
    output: Output,
    index: number,
    text: string,
    request: RenderRequest,
    budget: Budget,
  ): Generator<void, Decoded> {
    const before = budget.allocated;
    const document = { text, start: output.starts[index]!, number: output.numbers[index]!, format: 'yaml' } as const;
    const prepared = output.decoded.get(index);
    const mappings = prepared ? [] : mappingsOf(output.text, document, request.output, new DecodeBudget(budget));
    for (const json of prepared ?? []) {
      budget.allocate(json.length);
      mappings.push(parseJson(json) as Manifest);
      yield;
    }
    if (request.output === 'manifests') {
      for (const mapping of mappings) requireIdentity(mapping, document.number, request.confidential);
    }
    return { text, mappings, bytes: budget.allocated - before };
  }
}
