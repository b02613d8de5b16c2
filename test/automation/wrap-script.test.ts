import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { wrapScript } from '../../src/automation/scripts/wrap-script.js';

const run = (script, beforeResuming = (value) => value) =>
  runInNewContext(`(${wrapScript(script).source})`)()(beforeResuming, () => {});

test.each([
  ['1 + 2;', 3],
  ['{ a: 3 }', { a: 3 }],
  ['{ a: 3 };\n', { a: 3 }],
  ['const a = 1\nconst b = await 2\na + b // the sum', 3],
  ['if (true) return 3; 4', 3],
  ['if (false) 2; else { 3 }', 3],
  ['try { null.a } catch { 3 } finally { 4 }', 3],
  ['three(); function three() { return 3 }', 3],
  ['const a = 3', undefined],
  ['let a = 0; if (a) for (;;); else do a++; while (a < 3); a', 3],
  ['let a = 0; next: for (const b of [1, 2]) while (await b) { a += b; continue next } a', 3],
  ['() => 3', 3],
  ['// Counts.\nasync () => await 3; // Done.', 3],
  ['function () { return 3 }', 3],
  ['async function count() { return 3 }', 3],
  ['(async () => { return await(3) })()', 3],
  ['```js\n1 + 2\n```', 3],
])('the value of %j', async (script, value) => {
  expect(await run(script)).toEqual(value);
});

test('only a name in code stands for a reference', () => {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the text of a script.
  expect(wrapScript('$e2.a + "$e3" + a.$e4 + `${$e5}` + $e2 + e6 // $e7').references).toEqual([2, 5]);
});

test('every await passes the check, and no value or line number changes', async () => {
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.nat(9).map(String),
      tie('expression').map((inner) => `await ${inner}`),
      tie('expression').map((inner) => `await(${inner})`),
      tie('expression').map((inner) => `await (async () => ${inner})()`),
      fc
        .tuple(tie('expression'), fc.constantFrom('+', '\n*', '/* ) */-'), tie('expression'))
        .map((parts) => parts.join('')),
    ),
  }));
  const forms = fc.constantFrom('#', '#;', 'return #', '0;#', 'async () => #', 'if (1) #', 'try {#} finally {}');
  const check = async (code, form) => {
    const script = form.replace('#', code);
    const beforeResuming = vi.fn((value) => value);
    expect(await run(script, beforeResuming)).toBe(await runInNewContext(`(async () => ${code})()`));
    expect(beforeResuming).toHaveBeenCalledTimes(code.split('await').length - 1);
    expect(wrapScript(`${script}\n;marker`).source.split('marker')[0].split('\n')).toHaveLength(
      script.split('\n').length + 1,
    );
  };
  await fc.assert(fc.asyncProperty(expression, forms, check), { numRuns: 60 });
});
