import { onTestFinished } from 'vitest';
import { createPagewire } from '../../dist/index.js';
import { CHROMIUM, HEADLESS_TEST_FLAGS } from './chromium.js';

/** A headless `createPagewire` that closes when the test ends. */
export function startPagewire(options) {
  const pagewire = createPagewire({ headless: true, browser: CHROMIUM, browserArgs: HEADLESS_TEST_FLAGS, ...options });
  onTestFinished(pagewire.close);
  return pagewire;
}
