import { afterAll, expect, test, vi } from 'vitest';
import { CustomTools } from '../../../src/tools/custom/custom-tools.js';
import { MAX_CUSTOM_ERROR_SIZE, MAX_CUSTOM_OUTPUT_SIZE } from '../../../src/tools/custom/sandbox/worker/results.js';
import { FRAME, runBody } from './sandbox-support.js';

// This bounds the results that wait for a sandbox. A worker has no environment, so its own memory has the real limit.
await vi.hoisted(async () => (await import('../../support/limits.js')).setLimits({ MAX_SANDBOX_MEMORY: 32_000_000 }));

// A zone that is not UTC, so that local time shows. Workers share it.
process.env.TZ = 'America/New_York';
const catalogue = new CustomTools(() => {});
afterAll(() => catalogue.close());
const run = (body, options?) => runBody(catalogue, body, options);
const AsyncFunction = (async () => {}).constructor;

test('a body gets its input, a signal and the frames that match', async () => {
  const input = { text: 'a\0\u{1F375}\ud800' };
  const frames = [{ ...FRAME, url: 'https://other.test/' }, FRAME];
  const body =
    'return [escape(input.text), context.signal instanceof AbortSignal, context.signal.aborted, context.matches]';
  expect((await run(body, { input, frames })).output).toEqual(['a%00%uD83C%uDF75%uD800', true, false, [FRAME]]);
});

test('helpers are free names and members of browser, and undefined is not null either way', async () => {
  const calls = [];
  const results = [undefined, null, { a: [1] }];
  const use = async (...call) => results[calls.push(call) - 1];
  const body = `const all = await Promise.all([cdp('A.b'), browser.cdp('A.b', undefined, null), pageInfo()]);
    return [all[0] === undefined, all[1] === null, all[2]]`;
  expect((await run(body, { use })).output).toEqual([true, true, { a: [1] }]);
  expect(calls).toStrictEqual([
    ['cdp', ['A.b']],
    ['cdp', ['A.b', undefined, null]],
    ['pageInfo', []],
  ]);
});

test("a helper's failure is an Error with its message", async () => {
  const use = () => Promise.reject(new RangeError('Execution context was destroyed'));
  const body = 'return pageInfo().catch((error) => [error instanceof Error, error.message])';
  expect((await run(body, { use })).output).toEqual([true, 'Execution context was destroyed']);
});

test('a large result of a helper arrives whole', async () => {
  const use = async () => JSON.stringify(Array.from({ length: 50_000 }, (_, id) => ({ id, name: 'é'.repeat(30) })));
  expect((await run('return JSON.parse(await pageInfo()).at(-1).id', { use })).output).toBe(49_999);
});

test('many helper calls and timers in a row use up nothing', async () => {
  // The results together are more than the ballast leaves of the sandbox's memory.
  const body = `globalThis.ballast = new ArrayBuffer(200_000_000); let size = 0;
    for (let n = 0; n < 1100; n++) { clearTimeout(setTimeout(() => {}, 1e6)); size += (await pageInfo()).length }
    return size`;
  expect((await run(body, { use: async () => 'a'.repeat(64_000) })).output).toBe(70_400_000);
});

test.each([
  ['', { status: 'completed', output: null }],
  ['return "1.10"', { status: 'completed', output: '1.10' }],
  ['return { at: new Date(0), none: undefined }', { status: 'completed', output: { at: '1970-01-01T00:00:00.000Z' } }],
  ['setInterval(() => {}, 1); Promise.reject(1); return 2', { status: 'completed', output: 2 }],
  ['throw new TypeError("no tea")', { status: 'error', errorText: 'no tea' }],
  ['throw "no tea"', { status: 'error', errorText: 'no tea' }],
  ['await new Promise(() => setTimeout(() => { throw Error("late") }))', { status: 'error', errorText: 'late' }],
  ['const a = {}; a.a = a; return a', { status: 'error', errorText: expect.stringContaining('circular') }],
  ['throw new Proxy({}, { get() { throw 1 } })', { status: 'error', errorText: "The error can't be read." }],
])('the outcome of %j', async (body, outcome) => {
  expect(await run(body)).toEqual(outcome);
});

test('output and error text have limits in bytes', async () => {
  const most = MAX_CUSTOM_OUTPUT_SIZE / 2 - 1;
  expect((await run(`return 'é'.repeat(${most})`)).output).toHaveLength(most);
  expect((await run(`return 'é'.repeat(${most + 1})`)).errorText).toBe('custom WebMCP output exceeds 1 MiB');
  const { errorText } = await run('throw Error("é".repeat(100000))');
  expect(errorText).toBe(`${'é'.repeat(MAX_CUSTOM_ERROR_SIZE / 2)}...[truncated]`);
});

test('output is checked against outputSchema', async () => {
  const tool = { outputSchema: { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] } };
  expect((await run('return { n: 1 }', { tool })).output).toEqual({ n: 1 });
  expect((await run('return { n: "1" }', { tool })).errorText).toMatch(
    /^output failed JSON Schema validation: output.n/,
  );
  expect((await run('', { tool })).errorText).toMatch(/^output failed JSON Schema validation: output: .* null/);
});

test.each([
  `const url = new URL('../ü?a=1#b', 'https://Bücher.test:443/x/y/'); const { searchParams } = url;
   searchParams.append('q', 'a b&c'); url.hash = ''; url.port = 81; const first = url.href;
   url.search = 'z=1&z=2'; return [first, searchParams.getAll('z'), url.origin, url, \`\${url}\`]`,
  `const params = new URLSearchParams({ b: 2, a: 'é' }); params.set('c', null); params.delete('b'); params.sort();
   const seen = []; params.forEach((value, key) => seen.push(key + value));
   return ['?' + params, [...params], [...params.keys()], params.size, params.get('x'), params.has('a'), seen,
     String(new URLSearchParams(params)), Object.fromEntries(new URLSearchParams('?a=1+2'))]`,
  `try { new URL('nothing') } catch (error) { return [error instanceof TypeError, URL.canParse('a:b')] }`,
  `const date = new Date(2026, 6, 4, 12); return [date, date.getTimezoneOffset(), new Date(0).getHours(), date instanceof Date,
     new Date('July 4, 2026 7:05 PM'), Date.parse('Sat, Jul 4 2026'), new Date('2026-07-04T10:00'), String(new Date('x'))]`,
  `const date = new Date(1e12); return [date.toLocaleDateString('en-US', { weekday: 'long', timeZone: 'Asia/Tokyo' }),
     date.toLocaleTimeString('de'), date.toLocaleString(), (1234.5).toLocaleString('de'), 10n.toLocaleString(), NaN.toLocaleString()]`,
  `const format = new Intl.DateTimeFormat('en-CA', { timeZone: 'America/Los_Angeles' });
   return [[new Date(0)].map(format.format), format.formatToParts(0), Intl.DateTimeFormat().resolvedOptions().timeZone,
     new Intl.NumberFormat('en', { style: 'currency', currency: 'EUR' }).format(3), new Intl.ListFormat('en').format(['a', 'b']),
     new Intl.DisplayNames(['en'], { type: 'region' }).of('DE'), new Intl.RelativeTimeFormat('en').format(-1, 'day')]`,
  `try { new Intl.DateTimeFormat('en', { timeZone: 'Mars/Olympus' }) } catch (error) { return error instanceof RangeError }`,
  `return [['b', 'Z', 'ä', 'a10', 'a9'].sort((a, b) => a.localeCompare(b, 'en', { numeric: true })),
     ['b', 'A'].sort(new Intl.Collator().compare), 'é'.normalize('NFD').length, /^\\p{L}+$/u.test('Tée')]`,
  `const bytes = new TextEncoder().encode('\\0é🍵'); return [[...bytes], new TextDecoder().decode(bytes.subarray(1)),
     btoa('\\xff\\0'), atob('/wA='), await (async () => atob('*'))().catch((error) => error.name)]`,
  `const hash = await crypto.subtle.digest('SHA-256', new TextEncoder().encode('tea'));
   return [[...new Uint8Array(hash)], crypto.randomUUID().length, crypto.getRandomValues(new Uint32Array(8)).some(Boolean)]`,
  `return [Buffer.from('w6k=', 'base64').toString(), Buffer.from('é').toString('hex'), Buffer.byteLength('é')]`,
  `return [Buffer.from([251, 255]).toString('base64url'), [...Buffer.from('-_8', 'base64url')]]`,
  `const map = new Map([[1, { at: new Date(0) }]]); const copy = structuredClone(map);
   return [copy.get(1), copy.get(1) === map.get(1), copy.get(1).at instanceof Date]`,
  `const seen = []; clearTimeout(setTimeout(() => seen.push('never'))); queueMicrotask(() => seen.push('first'));
   await new Promise((done) => { const id = setInterval((word) => { if (seen.push(word) === 3) done(clearInterval(id)) }, 1, 'tick') });
   await new Promise((done) => setTimeout(done, 20)); return [seen, performance.now() > 0]`,
  `const stop = new AbortController(); const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(1)]);
   await new Promise((done) => signal.addEventListener('abort', done)); stop.abort();
   try { stop.signal.throwIfAborted() } catch (error) { return [signal.reason.name, error.name, error instanceof DOMException] }`,
])("globals give what Node's give (%#)", async (body) => {
  const expected = JSON.parse(JSON.stringify(await AsyncFunction(body)()));
  expect(await run(`console.log('unseen'); ${body}`)).toEqual({ status: 'completed', output: expected });
});
