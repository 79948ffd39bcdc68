import { defineConfig } from 'vitest/config';

// Apart from `npm test`, because these install from the npm registry several times over.
export default defineConfig({
  test: {
    include: ['test/package/*.test.ts'],
    globalSetup: 'test/support/prepare.ts',
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
