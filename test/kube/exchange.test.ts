import { expect, test } from 'vitest';
import { exchange } from '../../src/kube/exchange.ts';

test("a watch's first events are kept when they are announced before its headers", async () => {
  const heard = [];
  const sink = { onOpen: () => heard.push('open'), onData: (chunk) => heard.push(String(chunk)) };
  const channel = {
    send(_outgoing, receiver) {
      queueMicrotask(() => {
        receiver.onData(Buffer.from('first'));
        receiver.onResponse(200, {});
        receiver.onData(Buffer.from('second'));
        receiver.onEnd();
      });
      return () => {};
    },
  };
  await exchange(channel, {}, { timeoutMs: 1000, sink });
  expect(heard).toEqual(['open', 'first', 'second']);
});
