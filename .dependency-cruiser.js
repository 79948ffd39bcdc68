// Each layer imports only from those before it.
const layers = ['gotemplate', 'kube', 'engine', 'apis', 'operator', 'sandbox', 'cli'];

export default {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-a-later-layer`,
      from: { path: `^src/${layer}/` },
      to: { path: `^src/((${layers.slice(index + 1).join('|')})/|index\\.ts)` },
    })),
    {
      name: 'api-imports-another-api',
      from: { path: '^src/apis/([^/]+)/' },
      to: { path: '^src/apis/[^/]+/', pathNot: '^src/apis/$1/' },
    },
    {
      name: 'source-imports-tests-or-scripts',
      from: { path: '^src/' },
      to: { path: '^(test|bench|scripts)/' },
    },
  ].map((rule) => ({ ...rule, severity: 'error' })),
  options: { includeOnly: '^(src|test|bench|scripts)/', tsPreCompilationDeps: true },
};
