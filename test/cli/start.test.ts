import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { BROWSER_FLAGS } from '../support/pagewire.js';

// Outside `npm test` the build may be old, and the script would replace it under the other tests.
test.runIf(process.env.npm_lifecycle_event === 'test')('npm start serves the shop, and ends on Ctrl-C', async () => {
  const child = spawn(process.execPath, ['scripts/start.mjs', ...BROWSER_FLAGS]);
  const exited = once(child, 'exit');
  let output = '';
  child.stdout.on('data', (chunk) => {
    output += chunk;
  });
  try {
    await expect.poll(() => output, { timeout: 45_000 }).toContain('Ctrl-C');
    expect(output).toMatch(/add_to_cart.*estimate_delivery.*completed: .*Sencha/s);
    expect(await (await fetch(output.split('\n')[0])).text()).toContain('<pagewire-inspector>');
  } finally {
    child.kill('SIGINT');
  }
  expect(await exited).toEqual([0, null]);
  await expect(fetch(output.split('\n')[0])).rejects.toThrow();
});
