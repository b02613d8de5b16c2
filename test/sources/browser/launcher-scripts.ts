import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { HEADLESS_TEST_FLAGS } from '../../support/chromium.js';
import { native, tool } from '../../support/pages.js';
import { runPagewire } from '../../support/pagewire.js';

export const LAUNCH_FLAGS = ['--headless', ...HEADLESS_TEST_FLAGS.map((flag) => `--browser-arg=${flag}`)];

/** A page that counts, in the profile, how often its tool was called. */
export const COUNTER = native(
  tool('count', `() => 'call ' + (localStorage.calls = Number(localStorage.calls ?? 0) + 1)`),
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
