import { createHash } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import { hostname, networkInterfaces } from 'node:os';

/**
 * Names this replica on the Lease by the machine and the socket that it holds. No two live processes can share that,
 * so one that finds its own name there knows that the last holder is dead, and need not wait for the Lease to run out.
 */
export function leaseIdentity({ address, port }: AddressInfo): string {
  const interfaces = Object.values(networkInterfaces()).flatMap((addresses = []) =>
    addresses.map((entry) => `${entry.mac} ${entry.address}`),
  );
  const socket = createHash('sha256').update(JSON.stringify([interfaces.sort(), address, port]));
  return `${hostname()}_${socket.digest('hex').slice(0, 12)}`;
}
