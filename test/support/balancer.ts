import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const endpoint = (address) => ({ host: address.split(':')[0], port: Number(address.split(':')[1]) });

/** Stands in for a Service: hands each connection to the next of `backends()` that accepts it. Returns `stop`. */
export async function startBalancer(address, backends) {
  let turn = 0;
  const server = createServer(async (incoming) => {
    incoming.on('error', () => {});
    const candidates = backends();
    const first = turn++;
    for (const offset of candidates.keys()) {
      const outgoing = connect(endpoint(candidates[(first + offset) % candidates.length]));
      const connected = await once(outgoing, 'connect').catch(() => false);
      if (connected) return pipeline(incoming, outgoing, incoming, () => {});
    }
    incoming.destroy();
  });
  await once(server.listen(endpoint(address)), 'listening');
  return () => server.close();
}
