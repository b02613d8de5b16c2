import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSandboxHelpers } from '../../../src/tools/custom/sandbox/quickjs/helpers.js';

test('the source that js makes gives its function the very arg', async () => {
  const { js } = createSandboxHelpers(async (_, [expression]) => new Function(`return ${expression}`)());
  const key = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('__proto__', 'constructor'));
  await fc.assert(
    fc.asyncProperty(fc.anything({ key, withBigInt: true, stringUnit: 'binary' }), async (arg) => {
      expect(await js((given) => given, { arg })).toEqual(arg);
    }),
    { seed: 13, numRuns: 300 },
  );
});
