import { Failure, Reason } from '../../engine/failure.ts';
import type { Reader } from '../../engine/reader.ts';
import type { KubeObject } from '../../kube/objects.ts';

type SecretRef = { name?: string };

/** The part of the OpenBao operator's kind that says which Secrets its controller uses. */
export interface OpenBaoCluster extends KubeObject {
  spec?: {
    tls?: { mode?: string };
    selfInit?: { enabled?: boolean };
    unseal?: { type?: string; credentialsSecretRef?: SecretRef };
    backup?: { target?: { credentialsSecretRef?: SecretRef }; tokenSecretRef?: SecretRef };
    upgrade?: { tokenSecretRef?: SecretRef };
  };
}

const CLUSTER = { apiVersion: 'openbao.org/v1alpha1', kind: 'OpenBaoCluster' };
const CLUSTER_CRD = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  name: 'openbaoclusters.openbao.org',
};

export async function clustersIn(reader: Reader, namespace: string): Promise<readonly OpenBaoCluster[]> {
  try {
    return await reader.list<OpenBaoCluster>(CLUSTER, { namespace, cache: 'kind', wake: 'spec' });
  } catch (error) {
    if (!(error instanceof Failure) || error.reason !== Reason.UnknownKind) throw error;
    // Only the CRD's absence proves that there are none, and reading it wakes us when it is installed.
    if (await reader.get(CLUSTER_CRD)) throw error;
    return [];
  }
}

export function secretsOf(clusters: readonly OpenBaoCluster[]): { read: string[]; written: string[] } {
  const read: unknown[] = [];
  const written: string[] = [];
  for (const { metadata, spec } of clusters) {
    const { tls, selfInit, unseal, backup, upgrade } = spec ?? {};
    const issuesCertificates = (tls?.mode || 'OperatorManaged') === 'OperatorManaged';
    (issuesCertificates ? written : read).push(`${metadata.name}-tls-ca`, `${metadata.name}-tls-server`);
    if (selfInit?.enabled !== true) written.push(`${metadata.name}-root-token`);
    if ((unseal?.type || 'static') === 'static') written.push(`${metadata.name}-unseal-key`);
    const references = [
      unseal?.credentialsSecretRef,
      backup?.target?.credentialsSecretRef,
      backup?.tokenSecretRef,
      upgrade?.tokenSecretRef,
    ];
    read.push(...references.map((reference) => reference?.name));
  }
  return { read: sortedNames(read), written: sortedNames(written) };
}

function sortedNames(names: unknown[]): string[] {
  return [...new Set(names)].filter((name): name is string => typeof name === 'string' && name !== '').sort();
}
