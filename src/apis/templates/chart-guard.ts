import {
  ChartError,
  RenderError,
  type ChartRequest,
  type RenderChart,
  type Rendered,
} from '../../engine/render/contract.ts';
import { isRecord } from '../../kube/objects.ts';
import type { Template } from './schema.ts';

/** What can end a scalar or begin a structure in YAML. */
const SIGNIFICANT = /[\r\n\x85\u2028\u2029"',{}[\]#&*!|>\\]|[:?-](?=\s)/g;

/**
 * Helm does not say which action wrote what. So the chart is rendered again with the tenant's text made plain,
 * and must give the same documents and keys.
 */
export async function refuseChartInjection(
  template: Template,
  request: ChartRequest,
  rendered: Rendered,
  renderChart: RenderChart,
): Promise<void> {
  const authored = JSON.stringify([template.spec.helm?.valuesTemplate, template.spec.parameters]);
  const suspects: string[] = [];
  const madePlain = (value: unknown, path: string): unknown => {
    if (Array.isArray(value)) return value.map((item, index) => madePlain(item, `${path}[${index}]`));
    if (isRecord(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [plain(key, path), madePlain(item, `${path}.${key}`)]),
      );
    return typeof value === 'string' ? plain(value, path) : value;
  };
  const plain = (text: string, path: string) => {
    const replaced = text.replace(SIGNIFICANT, 'x');
    if (replaced === text || authored.includes(JSON.stringify(text).slice(1, -1))) return text;
    suspects.push(path);
    return replaced;
  };
  const values = madePlain(request.values, '.Values') as Record<string, unknown>;
  if (suspects.length === 0) return;
  const subject = `the text in ${suspects.slice(0, 5).join(', ')}`;
  const optOut = 'annotate the Template tenon.dev/raw-output: "true"';
  const reference = await renderChart({ ...request, values }).catch((error: unknown) => {
    if (!(error instanceof ChartError) || error.phase === 'pull') throw error;
    const problem = `cannot check ${subject}: with its punctuation replaced, the chart fails (${error.message})`;
    throw new ChartError(error.phase, `${problem}. Change the text, or ${optOut}`);
  });
  if (shapeOf(reference.objects) === shapeOf(rendered.objects)) return;
  throw new RenderError(
    'refused',
    `${subject} changes the structure of the chart's output. Quote it in the chart, or ${optOut}`,
  );
}

function shapeOf(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(shapeOf).join()}]`;
  if (!isRecord(value)) return '';
  const fields = Object.entries(value).map(([key, item]) => `${key.replace(SIGNIFICANT, 'x')}:${shapeOf(item)}`);
  return `{${fields.sort().join()}}`;
}
