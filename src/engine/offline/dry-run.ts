// Asks the API server what it would make of each write. Only it knows defaults, immutable fields and admission.
import type { Client } from '../../kube/client.ts';
import { ApiError, isStatus } from '../../kube/errors.ts';
import { type KubeObject, NAMESPACE } from '../../kube/objects.ts';
import { explainWrite, immutableFields } from '../explain.ts';
import { type Failure, Reason } from '../failure.ts';
import { FIELD_MANAGER, says } from '../marks.ts';
import { toSend } from './apply.ts';
import type { LiveCluster } from './live-cluster.ts';
import type { Placement } from './state.ts';

/** Empty where the server cannot tell yet, as for an object in a namespace that is still to be made. */
export interface Verdict {
  after?: KubeObject;
  failure?: Failure;
  /** The immutable fields for which the object is deleted and made again. */
  recreatedFor?: string[];
  /** The user may not ask. */
  forbidden?: boolean;
}

const ADMISSION = /ValidatingAdmissionPolicy|admission webhook/;

export class DryRuns {
  readonly #cluster: LiveCluster;
  /** The files grant rights, so a refusal of the account's says nothing of what will be. */
  readonly #rightsChange: boolean;
  #mayImpersonate = true;

  constructor(cluster: LiveCluster, rightsChange: boolean) {
    this.#cluster = cluster;
    this.#rightsChange = rightsChange;
  }

  /** As the account that would write, or if the user may not act as it, as the user. */
  async check(placement: Placement, account: string): Promise<Verdict> {
    const cluster = this.#cluster;
    const { wanted, before } = placement;
    if (cluster.notInstalled.has(wanted.resource)) return {};
    if (!before && wanted.namespace) {
      const ref = { ...NAMESPACE, name: wanted.namespace };
      if (!(await cluster.get(await cluster.discovery.resolve(ref), ref, 'kind'))) return {};
    }
    const object = toSend(placement, before && (await cluster.get(wanted.resource, wanted)));
    const attempt = async (client: Client) => {
      const after = await client.apply(wanted.resource, object, { fieldManager: FIELD_MANAGER, dryRun: true });
      return { after };
    };
    if (this.#mayImpersonate) {
      try {
        return await attempt(cluster.client.as(account));
      } catch (error) {
        if (isStatus(error, 403) && error.message.includes('cannot impersonate')) this.#mayImpersonate = false;
        else if (!this.#rightsChange || explainWrite(error, wanted).reason !== Reason.Forbidden)
          return judge(error, placement);
      }
    }
    return attempt(cluster.client).catch((error: unknown) => {
      const isTheUsers = isStatus(error, 403) || (error instanceof ApiError && ADMISSION.test(error.message));
      return isTheUsers ? { forbidden: true } : judge(error, placement);
    });
  }
}

function judge(error: unknown, { wanted, unit }: Placement): Verdict {
  const failure = explainWrite(error, wanted, unit.confidential || wanted.kind === 'Secret');
  if (failure.reason === Reason.Unavailable) throw failure;
  // What it depends on, such as a Role, may come with the same change.
  if (isStatus(error, 403, 404) && error.message.includes('not found')) return {};
  const immutable = immutableFields(error);
  return immutable.length > 0 && says(wanted.body, 'recreate') ? { recreatedFor: immutable } : { failure };
}
