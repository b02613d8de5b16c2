import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { HEADLESS_TEST_FLAGS } from '../../support/chromium.js';
import { native, tool } from '../../support/pages.js';
import { runPagewire } from '../../support/pagewire.js';

export const LAUNCH_FLAGS = ['--headless', ...HEADLESS_TEST_FLAGS.map((flag) => `--browser-arg=${flag}`)];

/**
 * A page that counts, in the profile, how often its tool was called. It makes a file for each call, because Chromium
 * writes localStorage late, and on a busy machine may end before it has.
 */
export const COUNTER = native(
  tool(
    'count',
    `async () => {
      const root = await navigator.storage.getDirectory();
      await root.getFileHandle(crypto.randomUUID(), { create: true });
      return 'call ' + (await Array.fromAsync(root.keys())).length;
    }`,
  ),
);

export function writeScript(path, body) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** Calls the counter's tool. A variable that is `undefined` in `env` is left out. */
export function count(url, flags, env) {
  return runPagewire(['call', url, 'count', ...LAUNCH_FLAGS, ...flags], { env: { ...process.env, ...env } });
}
