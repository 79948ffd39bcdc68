/** Below this many objects, loading `node:v8` costs more than the tuning saves. */
const MANY_OBJECTS = 500;

/**
 * V8's defaults suit a process that runs for long. A large render lasts a second or two and keeps most of what it
 * allocates, so half of its CPU time would go to compiling code again and to collections that free nothing.
 */
const BULK_FLAGS = [
  '--no-allocation-site-pretenuring',
  '--no-turbo-inlining',
  '--no-turbo-inline-array-builtins',
  '--no-turbo-escape',
  '--no-turbo-load-elimination',
  '--no-turbo-loop-peeling',
  '--no-turbo-loop-variable',
  '--semi-space-growth-factor=16',
  '--heap-growing-percent=1000',
];

export async function tuneForBulk(objects: number): Promise<void> {
  if (objects < MANY_OBJECTS) return;
  const { setFlagsFromString } = await import('node:v8');
  for (const flag of BULK_FLAGS) setFlagsFromString(flag);
}
