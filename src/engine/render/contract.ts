import type { KubeObject } from '../../kube/objects.ts';
import type { Seed } from '../../gotemplate/runtime/context.ts';

export interface RenderRequest {
  source: string;
  name: string;
  functions: 'sprig' | 'sprout';
  missingKey: 'error' | 'default';
  /** Plain JSON, never changed. A Uint8Array in it is a string of those bytes. */
  data: unknown;
  /** A descriptor that gives `data` its Go types. */
  type?: unknown;
  /** Random functions derive from this. */
  seed?: Seed;
  /** Whose render it is. Only a hint for the caches: two that share it cost time, never correctness. */
  subject?: string;
  /** `manifests` gives objects, each with apiVersion, kind and metadata.name. `values` gives one YAML mapping. */
  output: 'manifests' | 'values';
  /** When a `{{ }}` must yield a scalar or part of one: always, or only if the render read this noted field. */
  guard?: 'always' | { whenRead: string };
  refuseNoValue?: boolean;
  maxDocuments?: number;
  /** The data holds a Secret's values, so errors give only position, function, object and field path. */
  confidential?: boolean;
  /** An untrusted render gets less time on the main thread, and waits behind trusted ones. */
  trusted: boolean;
}

export interface Rendered {
  /** Shared between renders: never change them. */
  objects: readonly KubeObject[];
  /** The mapping, for `output: 'values'`. */
  values?: Record<string, unknown>;
  /**
   * Set when the render called `now` or made a key. `objects` are those whose content depends on such a call;
   * `digest` changes only when something that the render read does.
   */
  volatile?: { digest: string; objects: ReadonlySet<KubeObject> };
}

/** Rejects with a RenderError when the template or its output is at fault. */
export type Render = (request: RenderRequest) => Promise<Rendered>;

export class RenderError extends Error {
  /** `parse` and `execute` carry Go's message; `decode` is bad YAML or a bad object; `refused` is a guard. */
  readonly phase: 'parse' | 'execute' | 'decode' | 'refused';
  /** A line and 0-based column are the template's, `document` counts from 1. */
  readonly place: { line?: number; column?: number; document?: number; hint?: string };

  constructor(phase: RenderError['phase'], message: string, place: RenderError['place'] = {}) {
    super(message);
    this.phase = phase;
    this.place = place;
  }
}

export interface ChartRequest {
  repository: { url: string; name: string; version: string };
  /** The decoded keys of the auth Secret. */
  credentials?: Record<string, string>;
  helmVersion: 'v3' | 'v4';
  releaseName: string;
  namespace: string;
  values: Record<string, unknown>;
  confidential?: boolean;
  trusted: boolean;
}

/** `volatile` names the objects that differ between two runs on the same request. Rejects with a ChartError. */
export type RenderChart = (request: ChartRequest) => Promise<Rendered>;

export class ChartError extends Error {
  readonly phase: 'pull' | 'render' | 'decode';

  constructor(phase: ChartError['phase'], message: string) {
    super(message);
    this.phase = phase;
  }
}
