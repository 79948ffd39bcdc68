// A parent lists all Tenants and makes a child for each; the child keeps a ConfigMap in each of its namespaces.
import { setTimeout as sleep } from 'node:timers/promises';
import { inParallel } from './bare-client.ts';
import { INSTANCE, template } from './instances.ts';
import { configMaps, documents, ready, written } from './manifests.ts';
import { compare, sample, timeUntil, withoutSetup } from './measure.ts';
import { RELEASE } from './rig.ts';

const SAMPLES = 21;
/** Lets the statuses of one edit be written before the next. */
const REST_MS = 1000;
const HOME = RELEASE.namespace;

const child = (id, { name, revision, namespaces }, kind = INSTANCE) => ({
  ...kind,
  metadata: { name: `${id}-${name}`, namespace: HOME, labels: { bench: id } },
  spec: {
    templateRef: { name: id, namespace: HOME },
    parameters: Object.entries({ revision, namespaces }).map(([name, value]) => ({ name, value })),
  },
});

function extension(id, { apiVersion, kind }) {
  const rendering = (name, parameters, gotemplate) =>
    template(name, { gotemplate, parameters: parameters.map((each) => ({ name: each, required: true })) });
  const contents = documents(configMaps(id, '{{ . }}', '{{ $.parameters.revision }}', 1));
  const children = documents([
    child(id, {
      name: '{{ .metadata.name }}',
      revision: '{{ dig `metadata` `annotations` `revision` `first` . }}',
      namespaces: '{{ join `,` .status.deployedNamespaces }}',
    }),
  ]);
  const parent = `${id}-parent`;
  const tenants = { name: 'tenants', valueFrom: { objectFieldRef: { apiVersion, kind, jsonPath: '.items' } } };
  return [
    rendering(id, ['revision', 'namespaces'], `{{ range splitList "," .parameters.namespaces }}\n${contents}{{ end }}`),
    rendering(parent, ['tenants'], `{{ range .parameters.tenants }}\n${children}{{ end }}`),
    {
      ...INSTANCE,
      metadata: { name: parent, namespace: HOME },
      spec: { templateRef: { name: parent, namespace: HOME }, parameters: [tenants] },
    },
  ];
}

/** On the Tenants that the cluster has. Tenon goes first, to give the floor a real status to write. */
export async function* extensionRows(rig, tenantKind, tenantTwin) {
  const { client } = rig;
  const [floorId, id] = [rig.unique('extension'), rig.unique('extension')];
  const twin = await rig.twinOf(INSTANCE);
  const tenants = (await client.list(tenantKind, { whole: true })).map(({ metadata: { name }, spec, status }) => ({
    name,
    spec,
    revision: 'first',
    namespaces: status.deployedNamespaces.join(),
  }));
  const contentsOf = ({ namespaces, revision }) =>
    namespaces.split(',').flatMap((namespace) => configMaps(floorId, namespace, revision, 1));
  const installed = (side, kind) => [
    written(side, 'first', tenants.flatMap(contentsOf).length),
    ready(side, tenants.length, kind),
  ];

  async function installByHand() {
    const { status } = await rig.observer.get(child(id, tenants[0]));
    await inParallel(tenants, async (tenant) => {
      const { metadata } = child(floorId, tenant);
      await client.apply(child(floorId, tenant, twin));
      for (const object of contentsOf(tenant)) await client.apply(object);
      await client.apply({ ...twin, metadata: { name: metadata.name, namespace: HOME }, status });
    });
  }
  const sides = {
    tenon: () => timeUntil(rig, installed(id, INSTANCE), () => client.applyAll(extension(id, tenantKind))),
    floor: () => timeUntil(rig, installed(floorId, twin), installByHand),
  };
  yield compare(rig, 'Extension: install', sides, ['tenon', 'floor']);

  let edited = 0;
  const edits = (side, kind, follow) => () =>
    sample(
      async () => {
        const tenant = { ...tenants[edited++ % tenants.length], revision: rig.unique('revision') };
        const { name, revision, spec } = tenant;
        const timing = await timeUntil(rig, [written(side, revision, contentsOf(tenant).length)], async () => {
          await client.apply({ ...kind, metadata: { name, annotations: { revision } }, spec });
          await follow?.(tenant);
        });
        await sleep(follow ? 0 : REST_MS);
        return timing;
      },
      (taken) => taken < SAMPLES,
    );
  const editByHand = (tenant) =>
    client.apply(child(floorId, tenant, twin)).then(() => client.applyAll(contentsOf(tenant)));
  const editing = { floor: edits(floorId, tenantTwin, editByHand), tenon: edits(id, tenantKind) };
  yield withoutSetup(await compare(rig, "Extension: one tenant's edit", editing));
}
