import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';
import { settableLimitsInTests } from './scripts/limits.mjs';
import { SLOWEST_TESTS } from './test/suite.mjs';

/** Vitest orders files by the times of its last run, which a clean clone does not have. */
class SlowestFirstSequencer extends BaseSequencer {
  async sort(files) {
    const rankOf = ({ moduleId }) => {
      const index = SLOWEST_TESTS.findIndex((path) => moduleId.endsWith(`/${path}`));
      return index < 0 ? SLOWEST_TESTS.length : index;
    };
    return (await super.sort(files)).sort((a, b) => rankOf(a) - rankOf(b));
  }
}

export default defineConfig({
  plugins: [settableLimitsInTests],
  define: { PAGEWIRE_VERSION: JSON.stringify(process.env.npm_package_version ?? 'test') },
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    env: {
      // No test asks wordpress.org for its release.
      PAGEWIRE_RELEASES: 'none',
      // test/support/setup.ts fails a test for each line of this section.
      NODE_DEBUG: [process.env.NODE_DEBUG, 'pagewire:listener'].filter(Boolean).join(),
      // With extra certificates, Node parses all of its own at every start, which doubles the time of that start.
      // Tests stay on loopback, and test/support/registry.ts gives them back to the few that run npm.
      NODE_EXTRA_CA_CERTS: '',
      PAGEWIRE_TEST_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? '',
    },
    // A worker goes on to the next file, and keeps the libraries that it has loaded. reset-worker.ts resets the rest.
    isolate: false,
    setupFiles: ['test/support/reset-worker.ts', 'test/support/setup.ts'],
    globalSetup: ['test/apps/playground/global-setup.ts'],
    // Most files run a browser of their own, and wait for much of their time. Four at once keep two cores busy.
    maxWorkers: 4,
    sequence: { sequencer: SlowestFirstSequencer },
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 50 } },
  },
});
