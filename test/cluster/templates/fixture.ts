// Shorthands for tests whose Templates and instances all live in the release's namespace.
import { NAMESPACE } from '../../support/cluster.ts';
import { instance, template, waitToMatch } from '../../support/manifests.ts';

export const TI = 'TemplateInstance';
export const at = (name) => `${NAMESPACE}/${name}`;

export const shorthands = (cluster) => ({
  has: (name, data) => waitToMatch(cluster, 'ConfigMap', at(name), { data }),
  async install(name, text, spec, parameters) {
    await cluster.apply([template(at(name), text, spec), instance(at(name), undefined, parameters)]);
    await cluster.waitForCondition(TI, at(name));
  },
});
