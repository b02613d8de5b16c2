import fc from 'fast-check';
import { afterAll, afterEach } from 'vitest';
import { takeListenerErrors } from './listener-errors.js';

fc.configureGlobal({ seed: Number(process.env.SEED ?? 20261225) });

// pagewire survives a listener that throws, so nothing else would make a test fail for it.
for (const after of [afterEach, afterAll]) {
  after(() => {
    const errors = takeListenerErrors();
    if (errors) throw new Error(errors);
  });
}
