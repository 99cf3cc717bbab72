import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { ROOMY_HEAP } from '../test/support/warm.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const calibration = 'test/stats/calibration.test.ts';
const build = ['test/support/build.ts'];

export default defineConfig({
  root,
  test: {
    // The longest files start first, and about four of them mostly wait for timers and terminals.
    maxWorkers: availableParallelism() + 4,
    projects: [
      {
        root,
        oxc: { jsx: { development: false } },
        test: {
          name: 'main',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/{browser,ntfy,ollama,real,recorded}/**', calibration],
          globalSetup: build,
          testTimeout: 60_000,
          // Loading the source, Ink and the SDKs anew for each file would take longer than most files do.
          isolate: false,
          // React's development build takes twice as long to draw, and is not the one that users get.
          env: { NODE_ENV: 'production', WARM_PROCESSES: process.env.FRESH_PROCESSES ? '' : 'yes' },
          execArgv: ROOMY_HEAP,
          restoreMocks: true,
          unstubEnvs: true,
        },
      },
      {
        root,
        test: {
          name: 'browser',
          include: ['test/browser/*.test.ts'],
          globalSetup: build,
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      { root, test: { name: 'ntfy', include: ['test/ntfy/*.test.ts'], globalSetup: build, testTimeout: 60_000 } },
      {
        root,
        test: {
          name: 'ollama',
          include: ['test/ollama/*.test.ts'],
          globalSetup: build,
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
      { root, test: { name: 'calibration', include: [calibration], testTimeout: 60_000 } },
      { root, test: { name: 'recorded', include: ['test/recorded/*.test.ts'] } },
      {
        root,
        test: {
          name: 'real',
          include: ['test/real/*.test.ts'],
          globalSetup: build,
          testTimeout: 1_800_000,
          hookTimeout: 1_800_000,
          fileParallelism: false,
        },
      },
    ],
  },
});
