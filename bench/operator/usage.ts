// What a process has used, as Linux and the API server's audit log tell it.
import { closeSync, fstatSync, openSync, readFileSync, readSync, statSync, writeFileSync } from 'node:fs';

const TICKS_PER_SECOND = 100;
const RESET_PEAK_MEMORY = '5';

/** Includes the children that have ended, such as Helm. */
export function cpuSeconds(pid) {
  if (!pid) return 0;
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0) / TICKS_PER_SECOND;
}

/** Resident memory at its highest since the last reset. */
export function peakMegabytes(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}

export function resetPeak(pid) {
  if (pid) writeFileSync(`/proc/${pid}/clear_refs`, RESET_PEAK_MEMORY);
}

export class AuditLog {
  #file;
  #offset;

  /** It skips what the file holds already. */
  constructor(file) {
    this.#file = file;
    this.#offset = statSync(file).size;
  }

  /** What was logged of an account since the last call. */
  events(account) {
    const descriptor = openSync(this.#file);
    const added = Buffer.alloc(fstatSync(descriptor).size - this.#offset);
    readSync(descriptor, added, { position: this.#offset });
    closeSync(descriptor);
    const complete = added.lastIndexOf('\n') + 1;
    this.#offset += complete;
    return added
      .toString('utf8', 0, complete)
      .split('\n')
      .filter((line) => line.includes(`:${account}"`))
      .map((line) => JSON.parse(line))
      .filter(({ user }) => user.username.endsWith(`:${account}`));
  }

  /** The requests that an account ended since the last call, leaving out watches and leader election. */
  take(account) {
    return this.events(account)
      .filter(({ verb, objectRef }) => verb !== 'watch' && objectRef?.resource !== 'leases')
      .map(({ verb, objectRef = {}, requestURI, responseStatus }) => {
        const target = [objectRef.resource, objectRef.subresource].filter(Boolean).join('/');
        const refusal = responseStatus?.code >= 400 ? ` (${responseStatus.code})` : '';
        return `${verb} ${target || requestURI.split('?')[0]}${refusal}`;
      });
  }
}
