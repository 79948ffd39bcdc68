import { readFileSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, beforeEach, onTestFinished, vi } from 'vitest';
import { Client, type ClientOptions } from '../../../src/kube/client.ts';
import { loadCredentials } from '../../../src/kube/credentials.ts';
import { groupOf } from '../../../src/kube/objects.ts';
import { startControlPlane, type ControlPlane } from '../../../src/sandbox/control-plane.ts';
import { startFaultProxy, type FaultProxy } from '../../support/fault-proxy.ts';

export function resource(apiVersion: string, kind: string, namespaced = true) {
  return { apiVersion, kind, group: groupOf(apiVersion), plural: `${kind.toLowerCase()}s`, namespaced };
}

export const CONFIG_MAPS = resource('v1', 'ConfigMap');
export const NAMESPACES = resource('v1', 'Namespace', false);
export const CRDS = resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition', false);
export const MANAGER = { fieldManager: 'test' };

export const eventually = <Result>(check: () => Result, timeout = 20_000) =>
  vi.waitFor(check, { timeout, interval: 20 });

/** One control plane for the file. Each test gets a namespace, a proxy, and a client that goes through it. */
export function useApiServer() {
  let namespaces = 0;
  const connect = async (kubeconfig: string, options?: ClientOptions) =>
    new Client(await loadCredentials({ kubeconfig, env: {} }), options);

  const api = {
    plane: undefined as unknown as ControlPlane,
    proxy: undefined as unknown as FaultProxy,
    /** Goes straight to the API server. */
    admin: undefined as unknown as Client,
    client: undefined as unknown as Client,
    token: '',
    namespace: '',

    async connect(
      options?: ClientOptions,
      kubeconfig = api.plane.writeKubeconfig('proxied', api.token, api.proxy.url),
    ) {
      const client = await connect(kubeconfig, options);
      onTestFinished(() => client.close());
      return client;
    },
    target: (name: string) => ({ namespace: api.namespace, name }),
    configMap: (name: string, value = '1', metadata = {}) => ({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { ...api.target(name), ...metadata },
      data: { value },
    }),
    put: (name: string, value?: string, metadata?: object) =>
      api.admin.apply(CONFIG_MAPS, api.configMap(name, value, metadata), MANAGER),
    remove: (name: string) => api.admin.delete(CONFIG_MAPS, api.target(name)),
    sent: (verb: string) => api.proxy.requests.filter((request) => request.verb === verb).length,

    /** Sets what the user `reader` may do with this namespace's ConfigMaps. */
    async grant(verbs: string[]) {
      const metadata = api.target('reader');
      const bodies = {
        Role: { rules: [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create', ...verbs] }] },
        RoleBinding: { roleRef: { kind: 'Role', name: 'reader' }, subjects: [{ kind: 'User', name: 'reader' }] },
      };
      for (const [kind, body] of Object.entries(bodies)) {
        const apiVersion = 'rbac.authorization.k8s.io/v1';
        await api.admin.apply(resource(apiVersion, kind), { apiVersion, kind, metadata, ...body }, MANAGER);
      }
      const probe = () => api.admin.as('reader').create(CONFIG_MAPS, api.configMap('probe'), { dryRun: true });
      await eventually(probe);
    },

    /** Installs the kind Widget in `group`. */
    async installWidgets(group: string, versions = ['v1']) {
      const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
      await api.admin.create(CRDS, {
        metadata: { name: `widgets.${group}` },
        spec: {
          group,
          scope: 'Namespaced',
          names: { kind: 'Widget', plural: 'widgets', shortNames: ['wd'] },
          versions: versions.map((name, index) => ({ name, served: true, storage: index === 0, schema })),
        },
      });
      const widgets = resource(`${group}/${versions[0]}`, 'Widget');
      await eventually(() => api.admin.list(widgets));
      return widgets;
    },
  };

  beforeAll(async () => {
    api.plane = await startControlPlane({ controllers: [] });
    api.token = JSON.parse(readFileSync(api.plane.kubeconfig, 'utf8')).users[0].user.token;
    api.admin = await connect(api.plane.kubeconfig);
  });
  beforeEach(async () => {
    api.namespace = `test-${++namespaces}`;
    await eventually(() => api.admin.create(NAMESPACES, { metadata: { name: api.namespace } }));
    api.proxy = await startFaultProxy(api.plane);
    api.client = await api.connect();
  });
  afterEach(() => api.proxy.close());
  afterAll(async () => {
    api.admin?.close();
    await api.plane?.stop();
  });
  return api;
}
