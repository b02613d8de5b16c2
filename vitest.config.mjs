import { defineConfig } from 'vitest/config';

export default defineConfig({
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
    setupFiles: ['test/support/setup.ts'],
    globalSetup: ['test/apps/playground/global-setup.ts'],
    // Most files run a browser of their own, which wants a core or two.
    maxWorkers: 2,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 15_000, interval: 50 } },
  },
});
