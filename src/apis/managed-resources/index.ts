import type { Controller } from '../../engine/api.ts';
import { Failure } from '../../engine/failure.ts';
import { says } from '../../engine/marks.ts';
import { RenderError } from '../../engine/render/contract.ts';
import { refOf } from '../../kube/objects.ts';
import { readData } from './data.ts';
import type { ManagedResource } from './schema.ts';
import { namespaceFilter } from './selection.ts';
import { managedResourceStatus } from './status.ts';

const MOST_DOCUMENTS = 1024;

const managedResourceController: Controller<ManagedResource> = {
  api: 'managedResources',
  kind: { apiVersion: 'automation.kubensync.com/v1alpha1', kind: 'ManagedResource' },
  finalizer: 'tenon.dev/teardown',
  selects: namespaceFilter,
  status: managedResourceStatus,
  brakeSubject: refOf,
  // If the garbage collector got to a --cascade=orphan first, the missing references are all that is left of it.
  disposal: (_owner, { unreferenced }, when) => (when === 'teardown' && unreferenced ? 'release' : undefined),

  async desired({ owner, namespace, reader, render }) {
    const { template, avoidResourceUpdate } = owner.spec ?? {};
    const { values, type, confidential } = await readData(template?.data, reader);
    try {
      const { objects, volatile } = await render({
        source: template?.literal ?? '',
        name: '',
        functions: 'sprout',
        missingKey: 'default',
        data: { Namespace: namespace, Data: values },
        type,
        output: 'manifests',
        guard: says(owner, 'raw-output') ? undefined : { whenRead: 'Annotations' },
        refuseNoValue: true,
        maxDocuments: MOST_DOCUMENTS,
        confidential,
        trusted: true,
      });
      return {
        objects,
        volatile,
        confidential,
        defaultNamespace: namespace!.metadata.name,
        ownerReference: true,
        createOnly: avoidResourceUpdate,
      };
    } catch (error) {
      throw error instanceof RenderError ? new Failure('ReconcileError', error.message, { cause: error }) : error;
    }
  },

  predecessor: {
    // kubensync names no field manager, so the server takes its program's name.
    managers: ['manager', 'kubensync'],
    objects: ({ status }) =>
      (status?.createdResources ?? []).flatMap(({ apiVersion, kind, name, namespace, uid, triggerNamespace }) =>
        apiVersion && kind && name
          ? { apiVersion, kind, name, namespace: namespace || undefined, uid, unit: triggerNamespace }
          : [],
      ),
    owned: ({ metadata }, { ownerReferences = [] }) => ownerReferences.some(({ uid }) => uid === metadata.uid),
  },
};

export const controllers: Controller[] = [managedResourceController];
