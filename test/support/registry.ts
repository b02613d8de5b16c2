/**
 * Gives the processes that this file starts the extra certificates that npm may need to reach its registry.
 * vitest.config.mjs keeps them from all others.
 */
export function allowRegistry() {
  process.env.NODE_EXTRA_CA_CERTS = process.env.PAGEWIRE_TEST_EXTRA_CA_CERTS ?? '';
}
