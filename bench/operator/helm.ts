// Instances of a Helm Template, each with values of its own. The floor runs Helm too, as many at once as Tenon does.
import { loadAll } from 'js-yaml';
import pLimit from 'p-limit';
import { startChartRepository } from '../../test/support/chart-servers.ts';
import { compareInstances } from './instances.ts';
import { configMaps, documents } from './manifests.ts';

const NAMESPACES_PER_INSTANCE = 10;

export async function* helmScenario(rig) {
  const server = await startChartRepository();
  try {
    const files = { 'templates/team.yaml': documents(configMaps('{{ .Values.id }}', '{{ .Values.team }}', 'first')) };
    const repository = await server.publish({ name: 'team', files });
    const archive = `${server.directory}/${repository.name}-${repository.version}.tgz`;
    const limit = pLimit(2);
    const namespaces = rig.fleet.filter((_, index) => index % NAMESPACES_PER_INSTANCE === 0);
    yield compareInstances(rig, `Helm Template, ${namespaces.length} instances`, {
      namespaces,
      sourceOf: (id) => ({
        helm: { chart: { repository }, valuesTemplate: `id: ${id}\nteam: {{ .parameters.team }}` },
      }),
      render: async (id, namespace) =>
        loadAll(await limit(() => rig.plane.helm(['template', id, archive, `--set=id=${id},team=${namespace}`]))),
    });
  } finally {
    await server.stop();
  }
}
