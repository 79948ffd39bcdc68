import { refOf, resourceOf } from '../../kube/objects.ts';
import { shorten, timestamp } from '../conditions.ts';
import { messageOf } from '../failure.ts';
import type { Runtime } from './runtime.ts';
import type { Owner } from './state.ts';

const EVENTS = resourceOf({ apiVersion: 'v1', kind: 'Event' });
const LONGEST_MESSAGE = 1024;

/** Best effort: an Event that cannot be written is logged, and fails nothing. */
export async function recordEvent(
  { client, observer }: Runtime,
  owner: Owner,
  reason: string,
  message: string,
  type = 'Warning',
): Promise<void> {
  const involvedObject = { ...refOf(owner.object), uid: owner.uid };
  const suffix = `${Date.now().toString(16)}${owner.uid.slice(0, 4)}`;
  const event = {
    apiVersion: EVENTS.apiVersion,
    kind: EVENTS.kind,
    // Events about cluster-scoped objects go to `default`.
    metadata: {
      name: `${involvedObject.name.slice(0, 200).replace(/[.-]+$/, '')}.${suffix}`,
      namespace: involvedObject.namespace ?? 'default',
    },
    involvedObject,
    type,
    reason,
    message: shorten(message, LONGEST_MESSAGE),
    source: { component: 'tenon' },
    count: 1,
    firstTimestamp: timestamp(),
    lastTimestamp: timestamp(),
  };
  try {
    await client.create(EVENTS, event);
  } catch (error) {
    observer.log.debug({ owner: owner.key, error: messageOf(error) }, 'Could not record an Event');
  }
}
