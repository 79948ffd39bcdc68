import { expect, it } from 'vitest';
import { Discovery, UnknownKindError } from '../../../src/kube/discovery.ts';
import { CONFIG_MAPS, CRDS, eventually, NAMESPACES, useApiServer } from './fixture.ts';

const api = useApiServer();
const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment' };
const failureOf = (promise: Promise<unknown>) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error,
  );

it('learns every kind in two requests', async () => {
  const discovery = new Discovery(api.client);
  const found = await Promise.all([CONFIG_MAPS, NAMESPACES, CRDS].map((kind) => discovery.resolve(kind)));
  expect(found).toMatchObject([CONFIG_MAPS, NAMESPACES, CRDS]);
  expect(await discovery.preferred('autoscaling', 'HorizontalPodAutoscaler')).toMatchObject({
    apiVersion: 'autoscaling/v2',
  });
  expect(await discovery.all()).toContainEqual(
    expect.objectContaining({ ...DEPLOYMENT, plural: 'deployments', singular: 'deployment', shortNames: ['deploy'] }),
  );
  expect(api.proxy.requests).toHaveLength(2);
  expect((await discovery.serverVersion()).gitVersion).toMatch(/^v1\./);
});

it('learns a new CRD, and that it was removed', async () => {
  const discovery = new Discovery(api.client);
  await expect(discovery.preferred('new.example.com', 'Widget')).rejects.toThrow(UnknownKindError);
  const widgets = await api.installWidgets('new.example.com', ['v1beta1', 'v1']);
  expect(await eventually(() => discovery.resolve(widgets))).toMatchObject(widgets);

  await api.admin.delete(CRDS, { name: 'widgets.new.example.com' });
  await eventually(async () => {
    discovery.forget(widgets);
    await expect(discovery.preferred(widgets.group, 'Widget')).rejects.toThrow(UnknownKindError);
  });
});

it('asks once for a thousand owners of a missing kind', async () => {
  const discovery = new Discovery(api.client);
  const ask = () => failureOf(discovery.resolve({ apiVersion: 'apps/v1', kind: 'Deploymnet' }));
  const errors = await Promise.all(Array.from({ length: 1000 }, ask));
  expect([...new Set([...errors, await ask()])]).toEqual([expect.any(UnknownKindError)]);
  expect(api.proxy.requests.map(({ path }) => path).sort()).toEqual(['/api', '/apis', '/apis/apps/v1']);
});

it.each(['', '../v1', 'apps/v1/deployments', 'v1?watch=1'])(
  'sends nothing for the apiVersion %j',
  async (apiVersion) => {
    await expect(new Discovery(api.client).resolve({ apiVersion, kind: 'Pod' })).rejects.toThrow(UnknownKindError);
    expect(api.proxy.requests).toEqual([]);
  },
);

it.each(['stale', 'missing'] as const)('never calls a kind unknown while its group is %s', async (catalog) => {
  const discovery = new Discovery(api.client);
  api.proxy.inject({ type: 'broken-group', group: 'apps', catalog });
  const errors = await Promise.all(
    [discovery.resolve(DEPLOYMENT), discovery.preferred('apps', 'Deployment')].map(failureOf),
  );
  for (const error of errors) expect(error).not.toBeInstanceOf(UnknownKindError);
  expect(await discovery.resolve(CRDS)).toMatchObject(CRDS);
  api.proxy.heal();
  expect(await eventually(() => discovery.resolve(DEPLOYMENT))).toMatchObject({ plural: 'deployments' });
});

it('survives an APIService with no server behind it', async () => {
  const service = {
    metadata: { name: 'v1.down.example.com' },
    spec: {
      group: 'down.example.com',
      version: 'v1',
      groupPriorityMinimum: 1,
      versionPriority: 1,
      service: api.target('absent'),
    },
  };
  await api.admin.request({ method: 'POST', path: '/apis/apiregistration.k8s.io/v1/apiservices', body: service });
  const discovery = new Discovery(api.client);
  await eventually(async () => {
    expect(await failureOf(discovery.preferred('down.example.com', 'Widget'))).not.toBeInstanceOf(UnknownKindError);
  });
  expect(await discovery.resolve(DEPLOYMENT)).toMatchObject(DEPLOYMENT);
});
