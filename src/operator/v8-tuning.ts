import { getHeapStatistics, setFlagsFromString } from 'node:v8';

/** Work comes in bursts of a few seconds, in which collecting and compiling took a third of the CPU time. */
const BURST_FLAGS = [
  '--no-parallel-scavenge',
  '--semi-space-growth-factor=16',
  '--no-allocation-site-pretenuring',
  '--max-inlined-bytecode-size-cumulative=200',
  // Node 20 optimises a function long before that pays. Later versions wait, and do not have the flag.
  ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=1000000'] : []),
];

const GARBAGE_BYTES = 32 * 2 ** 20;
const GROWTH_PERCENT = { least: 10, most: 100 };
const ADJUST_EVERY_MS = 1000;

/**
 * On a large machine V8 lets garbage grow to three times what is live, which a pod's memory limit would count.
 * It takes only a share, and one that is tight enough for a large heap would collect a small one twice a second.
 */
function limitGarbage(): void {
  const share = Math.round((100 * GARBAGE_BYTES) / getHeapStatistics().used_heap_size);
  const percent = Math.min(Math.max(share, GROWTH_PERCENT.least), GROWTH_PERCENT.most);
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

export function tuneV8(): void {
  for (const flag of BURST_FLAGS) setFlagsFromString(flag);
  limitGarbage();
  setInterval(limitGarbage, ADJUST_EVERY_MS).unref();
}
