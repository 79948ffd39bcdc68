// Loaded into the operator by the soak, so that it measures what the heap retains and not when the collector last ran.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  setFlagsFromString('--expose-gc');
  process.on('SIGUSR2', () => runInNewContext('gc')());
}
