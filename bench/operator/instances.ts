// One Template, with an instance in every namespace. Done means that all objects exist and all instances are Ready.
import { inParallel } from './bare-client.ts';
import { CONFIG_MAP, configMaps, documents, OBJECTS_PER_NAMESPACE, ready, written } from './manifests.ts';
import { compare, settle, timeUntil, withoutSetup } from './measure.ts';
import { RELEASE } from './rig.ts';

const apiVersion = 'templates.v2.stakater.com/v2alpha1';
export const TEMPLATE = { apiVersion, kind: 'Template' };
export const INSTANCE = { apiVersion, kind: 'TemplateInstance' };

export const template = (id, source, mode = 'revert') => ({
  ...TEMPLATE,
  metadata: { name: id, namespace: RELEASE.namespace, labels: { bench: id } },
  spec: {
    targetNamespaces: { explicit: { allow: { literal: ['*'] } } },
    sync: { mode },
    parameters: [{ name: 'team', type: 'string', required: true }],
    ...source,
  },
});

export const goTemplate = (id, revision) => ({
  gotemplate: documents(configMaps(id, '{{ .parameters.team }}', revision)),
});

export const instance = (id, namespace, kind = INSTANCE) => ({
  ...kind,
  metadata: { name: id, namespace, labels: { bench: id } },
  spec: { templateRef: { name: id, namespace: RELEASE.namespace }, parameters: [{ name: 'team', value: namespace }] },
});

export const converged = (id, count, kind = INSTANCE) => [
  written(id, 'first', count * OBJECTS_PER_NAMESPACE),
  ready(id, count, kind),
];

/** `sourceOf(id)` is the Template's source, and `render(id, namespace)` the floor's way to the same objects. */
export async function compareInstances(rig, name, { namespaces, sourceOf, render }) {
  const { client } = rig;
  const [floorId, id] = [rig.unique('instance'), rig.unique('instance')];
  const twin = await rig.twinOf(INSTANCE);
  await client.apply(template(id, sourceOf(id)));
  // One instance goes first, to give the floor a real status to write.
  await timeUntil(rig, converged(id, 1), () => client.apply(instance(id, 'default')));
  const { status } = await client.get(instance(id, 'default'));
  await settle(rig, rig.tenon);

  async function byHand(namespace) {
    const owner = instance(floorId, namespace, twin);
    await client.apply(owner);
    for (const object of await render(floorId, namespace)) await client.apply(object);
    await client.apply({ ...twin, metadata: { name: floorId, namespace }, status });
  }
  const row = await compare(rig, name, {
    floor: () => timeUntil(rig, converged(floorId, namespaces.length, twin), () => inParallel(namespaces, byHand)),
    tenon: () =>
      timeUntil(rig, converged(id, namespaces.length), () =>
        client.applyAll(namespaces.map((each) => instance(id, each))),
      ),
  });
  await rig.tenon.stop();
  await rig.clear(floorId, twin, CONFIG_MAP);
  await rig.clear(id, INSTANCE, TEMPLATE, CONFIG_MAP);
  return withoutSetup(row, namespaces.length);
}

export async function* instancesScenario(rig) {
  yield compareInstances(rig, 'Instances', {
    namespaces: rig.fleet,
    sourceOf: (id) => goTemplate(id, 'first'),
    render: (id, namespace) => configMaps(id, namespace, 'first'),
  });
}
