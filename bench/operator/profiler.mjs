// Preloaded into the operator for --profile: Node 20 refuses --cpu-prof in NODE_OPTIONS.
import { writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import { isMainThread } from 'node:worker_threads';

if (isMainThread) {
  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.start');
  process.on('exit', () =>
    session.post('Profiler.stop', (_, { profile }) =>
      writeFileSync(`${Date.now()}.cpuprofile`, JSON.stringify(profile)),
    ),
  );
}
