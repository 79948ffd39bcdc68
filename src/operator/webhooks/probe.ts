import { messageOf } from '../../engine/failure.ts';
import type { AdmissionRoute } from '../../kube/admission.ts';
import type { Client } from '../../kube/client.ts';
import { LEASES } from '../../kube/lease.ts';
import { ownObject, type Release } from '../own-objects.ts';

export const PROBE_WEBHOOK = 'probe.tenon.dev';
export const PROBE_PATH = '/probe';
const ANSWER = 'the probe reached Tenon';

/** It refuses, because a request that passes may never have been sent to any webhook. */
export const probeRoute: AdmissionRoute = () => Promise.resolve(ANSWER);

/** Has the API server call us, by a dry run that only the probe's webhook matches. Rejects if the call does not arrive. */
export async function probeWebhooks(client: Client, release: Release): Promise<void> {
  const { apiVersion, kind } = LEASES;
  const metadata = { ...ownObject(release, 'probe'), labels: { 'tenon.dev/probe': release.release } };
  try {
    await client.create(LEASES, { apiVersion, kind, metadata }, { dryRun: true, urgent: true });
  } catch (error) {
    if (messageOf(error).includes(ANSWER)) return;
    throw error;
  }
  throw new Error('the API server has not loaded the webhook configuration');
}
