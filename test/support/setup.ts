import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, afterEach } from 'vitest';
import { takeListenerErrors } from './listener-errors.js';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });

// No test writes to the user's own cache of custom tools.
const toolCache = join(tmpdir(), `pagewire-tool-cache-${randomUUID()}`);
process.env.PAGEWIRE_TOOL_CACHE = toolCache;
afterAll(() => rmSync(toolCache, { recursive: true, force: true }));

// pagewire survives a listener that throws, so nothing else would make a test fail for it.
for (const after of [afterEach, afterAll]) {
  after(() => {
    const errors = takeListenerErrors();
    if (errors) throw new Error(errors);
  });
}
