// The part of a render that runs a template. It is the same on the main thread and in a worker.
import { LRUCache } from 'lru-cache';
import { LimitError, TemplateError } from '../../gotemplate/errors.ts';
import { compile, type ActionSite, type DataType, type Template } from '../../gotemplate/index.ts';
import { nodeCrypto } from '../../gotemplate/lazy.ts';
import { Budget, type Limits } from '../../gotemplate/runtime/budget.ts';
import { seedText } from '../../gotemplate/runtime/context.ts';
import { ManifestError, splitDocuments } from '../../kube/manifest-stream.ts';
import { RenderError, type RenderRequest } from './contract.ts';
import { chargeJson, cutDocuments, decodeError, type Documents } from './documents.ts';
import { WHILE_IN_USE } from './expiry.ts';
import { findEscape } from './guard.ts';
import { type Binary, jsonPieces, weigh } from './json-pieces.ts';

export interface Output extends Documents {
  /** `indexes` are those of the documents that depend on the clock or on a generated key. */
  volatile?: { digest: string; indexes: number[] };
}

const CACHED_TEMPLATE_BYTES = 64 * 2 ** 20;
const RAW_OUTPUT_ADVICE =
  'Pass it through quote, or use toYaml or toJson to emit structure. If the text is trusted, annotate the Template or ManagedResource tenon.dev/raw-output: "true"';

const digestOf = (content: string | Uint8Array) => nodeCrypto().createHash('sha256').update(content).digest('hex');

/** Turns what the template or its output is at fault for into a RenderError, and returns anything else as it is. */
export function toRenderError(error: unknown, confidential = false): unknown {
  if (error instanceof ManifestError) return decodeError(error);
  if (error instanceof LimitError) return new RenderError('decode', `reading the output, ${error.message}`);
  if (!(error instanceof TemplateError)) return error;
  const { phase, line, column, hint } = error;
  // Only execution sees the data.
  if (confidential && phase === 'execute') return new RenderError(phase, error.redacted, { line, column });
  return new RenderError(phase, error.message, { line, column, hint });
}

function refusal({ name, source, confidential }: RenderRequest, site: ActionSite, reason: string): RenderError {
  const { line, column, expression } = site;
  // An expression that the source lacks came through `tpl`, perhaps from a Secret.
  const subject = confidential && !source.includes(expression) ? 'this' : `{{ ${expression.slice(0, 200)} }}`;
  return new RenderError('refused', `template: ${name}:${line}:${column}: ${subject} ${reason}`, { line, column });
}

export class Executor {
  readonly #limits: Limits;
  /** By source, then by options: a key made of both would be hashed anew for each render. */
  readonly #templates = new LRUCache<string, Map<string, Template>>({
    ...WHILE_IN_USE,
    maxSize: CACHED_TEMPLATE_BYTES,
    sizeCalculation: (variants) => [...variants.values()].reduce((sum, { bytes }) => sum + bytes + 1000, 0),
  });

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Throws a RenderError, or SliceExpired if all of it does not fit in `sliceMs`. */
  execute(request: RenderRequest, sliceMs?: number): Output {
    try {
      return this.#execute(request, sliceMs === undefined ? undefined : performance.now() + sliceMs);
    } catch (error) {
      throw toRenderError(error, request.confidential);
    }
  }

  forgetUnused(): void {
    this.#templates.purgeStale();
  }

  #compile({ source, name, functions, missingKey }: RenderRequest): Template {
    const variants = this.#templates.get(source) ?? new Map<string, Template>();
    const options = `${functions} ${missingKey} ${name}`;
    let template = variants.get(options);
    if (!template) {
      template = compile(source, { name, functions, missingKey, limits: this.#limits });
      // The cache weighs an entry again only when its value is new.
      this.#templates.set(source, new Map(variants).set(options, template));
    }
    return template;
  }

  #execute(request: RenderRequest, deadline: number | undefined): Output {
    const { data, seed, guard } = request;
    const timeLeft = () => deadline && deadline - performance.now();
    const template = this.#compile(request);
    const options = { type: request.type as DataType | undefined, seed };
    const result = template.execute(data, { ...options, sliceMs: timeLeft(), trace: guard !== undefined });
    if (request.refuseNoValue && result.noValue) {
      const reason = 'prints <no value>, because a key or a data source is missing. Correct it, or give a default';
      throw refusal(request, result.noValue, reason);
    }

    const budget = new Budget(this.#limits, timeLeft());
    chargeJson(result.text, budget);
    if (guard === 'always' || (guard && result.fieldsRead.includes(guard.whenRead))) {
      const escape = findEscape(
        result.text,
        result.actions.filter((action) => !action.structural),
        budget,
      );
      if (escape) throw refusal(request, escape, `prints text that changes the YAML around it. ${RAW_OUTPUT_ADVICE}`);
    }
    const documents = cutDocuments(result.text, request, budget);
    if (!result.volatile) return documents;

    try {
      const { text } = template.execute(data, { ...options, sliceMs: timeLeft(), stable: true });
      chargeJson(text, budget);
      const steady = new Set(Array.from(splitDocuments(text), (document) => document.text));
      const indexes = [...documents.starts.keys()].filter(
        (index) => !steady.has(documents.text.slice(documents.starts[index], documents.ends[index])),
      );
      return { ...documents, volatile: { digest: digestOf(text), indexes } };
    } catch (error) {
      if (!(toRenderError(error) instanceof RenderError)) throw error;
      // The template rejects the stand-ins, so all of its input has to count.
      budget.step(4 * weigh(data, Infinity));
      const binaries: Binary[] = [];
      const json = [...jsonPieces([request.source, data, seedText(seed)], binaries)].join('');
      const digest = digestOf([json, ...binaries.map(({ value }) => digestOf(value))].join());
      return { ...documents, volatile: { digest, indexes: [...documents.starts.keys()] } };
    }
  }
}
