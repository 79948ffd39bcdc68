import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { stringifyJson } from '../../kube/json.ts';
import { ChartError, type ChartRequest, type RenderChart, type Rendered } from '../render/contract.ts';
import { Helm, HelmFailure, MEBIBYTE } from './command.ts';
import { pullChart } from './pull.ts';
import { checkReleaseName, decodeOutput, templateChart, type Capabilities } from './template.ts';
import { unrepeated, volatilityOfArchive, volatilityOfText, type Volatility } from './volatility.ts';

export type { Capabilities };

const DEFAULT_LIMITS = {
  /** For each run of Helm. */
  timeoutMs: 60_000,
  maxOutputBytes: 32 * MEBIBYTE,
  maxArchiveBytes: 16 * MEBIBYTE,
  /** For all runs together. */
  maxMemoryBytes: 640 * MEBIBYTE,
  /** Trusted pulls at once, and trusted renders at once. */
  concurrency: 2,
  /** For archives, and again for rendered text. */
  cacheBytes: 32 * MEBIBYTE,
  /** After this a chart is pulled again, which shows a revoked login or a version that was overwritten. */
  archiveLifetimeMs: 10 * 60_000,
};

export interface ChartRendererOptions extends Partial<typeof DEFAULT_LIMITS> {
  capabilities: () => Promise<Capabilities>;
  /** Gives the PATH to find Helm on, and proxy and certificate settings. */
  env?: NodeJS.ProcessEnv;
}

interface Chart {
  archive: Buffer;
  digest: string;
  volatility: Volatility;
}

export function createChartRenderer(options: ChartRendererOptions): { renderChart: RenderChart; close: () => void } {
  const settings = { ...DEFAULT_LIMITS, env: process.env, ...options };
  const helm = new Helm(settings);
  const pulling = lanes(settings.concurrency);
  const rendering = lanes(settings.concurrency);
  const charts = sharedCache<Chart>(settings.cacheBytes, settings.archiveLifetimeMs);
  const renders = sharedCache<Rendered>(settings.cacheBytes);

  async function pull(request: ChartRequest): Promise<Sized<Chart>> {
    try {
      const archive = await pulling(request, () =>
        helm.session('pull', request.helmVersion, (session) => pullChart(session, request, settings.maxArchiveBytes)),
      );
      const value = { archive, digest: hash(archive), volatility: await volatilityOfArchive(archive) };
      return { value, bytes: archive.length };
    } catch (error) {
      if (!(error instanceof ChartError || error instanceof HelmFailure)) throw error;
      const { url, name, version } = request.repository;
      const message = `failed to pull chart ${name} ${version} from ${url}: ${error.message}`;
      throw new ChartError('pull', message.replace(/(?<=:\/\/)[^/\s@]*@/g, ''));
    }
  }

  async function render(request: ChartRequest, chart: Chart, capabilities: Capabilities, digest: string) {
    const run = () =>
      rendering(request, () =>
        helm.session('render', request.helmVersion, (session) =>
          templateChart(session, chart.archive, request, capabilities),
        ),
      );
    const output = await run();
    const value: Rendered = { objects: decodeOutput(output, request) };

    // Helm cannot be given a seed or a clock, so a second run shows which objects depend on them.
    // Values count too, since a chart may pass them to `tpl`.
    const sources = [chart.volatility, volatilityOfText(stringifyJson(request.values))];
    if (sources.some(({ clock }) => clock)) await sleep(1000);
    if (sources.some(({ clock, random }) => clock || random)) {
      const again = await run();
      const objects = again === output ? undefined : unrepeated(value.objects, decodeOutput(again, request));
      if (objects?.size) value.volatile = { digest, objects };
    }
    return { value, bytes: output.length };
  }

  async function renderChart(request: ChartRequest): Promise<Rendered> {
    const { repository, credentials, helmVersion, releaseName, namespace, values, confidential } = request;
    const chart = await charts(hash(stringifyJson([repository, credentials ?? null])), () => pull(request));
    checkReleaseName(releaseName);
    const { kubeVersion, apiVersions } = await settings.capabilities();
    const capabilities = { kubeVersion, apiVersions: [...new Set(apiVersions)].sort() };
    // A new CRD, a cluster upgrade or a new login must not rotate a password, so they are no part of this.
    const digest = hash(stringifyJson([chart.digest, releaseName, namespace, values]));
    const key = hash(stringifyJson([digest, capabilities, helmVersion, Boolean(confidential)]));
    return renders(key, () => render(request, chart, capabilities, digest));
  }

  return { renderChart, close: () => helm.close() };
}

/** Untrusted work has one lane of its own, so a tenant's slow chart delays no trusted one. */
function lanes(concurrency: number) {
  const [trustedLanes, untrustedLane] = [pLimit(concurrency), pLimit(1)];
  return <Result>({ trusted }: ChartRequest, work: () => Promise<Result>) =>
    (trusted ? trustedLanes : untrustedLane)(work);
}

type Sized<Value> = { value: Value; bytes: number };

/** Callers with one key share one computation. Failures are not kept. */
function sharedCache<Value>(maxSize: number, ttl?: number) {
  const entryOverheadBytes = 1024;
  const cache = new LRUCache<string, Sized<Value>, () => Promise<Sized<Value>>>({
    maxSize,
    ttl,
    sizeCalculation: ({ bytes }) => bytes + entryOverheadBytes,
    fetchMethod: (_key, _stale, { context }) => context(),
    ignoreFetchAbort: true,
  });
  return async (key: string, compute: () => Promise<Sized<Value>>) =>
    (await cache.forceFetch(key, { context: compute })).value;
}

function hash(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
