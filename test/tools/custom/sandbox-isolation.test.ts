import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test, vi } from 'vitest';
import { CustomTools } from '../../../src/tools/custom/custom-tools.js';
import { MAX_SANDBOXES } from '../../../src/tools/custom/runtime.js';
import { MAX_SANDBOX_MEMORY, MAX_SANDBOX_WAITS } from '../../../src/tools/custom/sandbox/protocol.js';
import { sleep } from '../../../src/util/waiting.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { newCatalogue, runBody, toolFile } from './sandbox-support.js';

// A worker has no environment, so a sandbox's own memory has the real limit.
await vi.hoisted(async () =>
  (await import('../../support/limits.js')).setLimits({ MAX_SANDBOX_MEMORY: 16_000_000, MAX_SANDBOXES: 4 }),
);

const catalogue = new CustomTools(() => {});
afterAll(() => catalogue.close());
const run = (body, options?) => runBody(catalogue, body, options);

/** A body's output, and what the same code gives at the top level of a file. */
async function inBoth(code, options?) {
  const source = `(async () => { const found = await (async () => { ${code} })(); const [it] = ${toolFile()};
    it.tool.description = JSON.stringify(found); return [it]; })()`;
  const { added } = await catalogue.add({ namespace: 'top', source, replaces: true });
  return [(await run(code, options)).output, JSON.parse(added[0].tool.description)];
}

describe('there is no way to Node', () => {
  const worldOf = (value) => `((${value}).constructor.constructor('return this')() === globalThis)`;
  const caught = (code) => `await (async () => { ${code} })().catch((error) => error)`;

  test('through globals', async () => {
    const names = 'process require module exports global __dirname fetch WebSocket Worker WebAssembly std os bundle';
    const code = `return '${names}'.split(' ').filter((name) => (0, eval)('typeof ' + name) !== 'undefined')`;
    expect(await inBoth(code)).toEqual([[], []]);
  });

  test.each([
    ['a helper', 'js'],
    ['browser', 'browser'],
    ["a helper's promise", 'pageInfo().catch(() => {})'],
    ['a timer', 'setTimeout'],
    ['a URL', 'new URL("https://shop.test/?a").searchParams.getAll("a")'],
    ["a URL's error", caught('new URL("")')],
    ['Intl', 'new Intl.DateTimeFormat().formatToParts(0)'],
    ["Intl's error", caught('new Intl.NumberFormat("-")')],
    ['bytes', 'await crypto.subtle.digest("SHA-1", Buffer.from("a"))'],
    ['an error of the stack', caught('const dive = () => dive() + 1; dive()')],
  ])('through the constructors of %s', async (_, value) => {
    expect(await inBoth(`return ${worldOf(value)}`)).toEqual([true, true]);
  });

  test("through the constructors of the input, the signal, a helper's result or its error", async () => {
    const values = ['input', 'context.signal', 'context.matches[0]', 'await pageInfo()', caught('await listTabs()')];
    const use = async (helper) =>
      helper === 'pageInfo' ? { process: () => process } : Promise.reject(new Error('no'));
    const { output } = await run(`return [await pageInfo(), ${values.map(worldOf)}]`, { use });
    expect(output).toEqual([{}, ...values.map(() => true)]);
  });

  test('through import(), also not to write a file', async () => {
    const file = join(temporaryFolder(), 'written');
    const code = `const tries = ['node:fs', 'fs', 'std', 'os', './worker.js', 'data:text/javascript,1'].map((name) =>
      import(name).then((fs) => (fs.writeFileSync?.(${JSON.stringify(file)}, ''), name), () => null));
      return (await Promise.all(tries)).filter(Boolean)`;
    expect(await inBoth(code)).toEqual([[], []]);
    expect(existsSync(file)).toBe(false);
  });

  test('through stack hooks and callers, which show no path either', async () => {
    const code = `let hooked = false; Error.prepareStackTrace = () => { hooked = true };
      const stacks = [new Error().stack, (${caught('new URL("")')}).stack];
      const caller = await new Promise((resolve) => setTimeout(function late() { resolve(typeof late.caller) }));
      return [hooked, caller, /node:|[/]/.test(stacks.join())]`;
    expect(await inBoth(code)).toEqual(Array(2).fill([false, 'undefined', false]));
  });

  test('through names that a body slips into its requests to the bridge', async () => {
    const requests = [
      ['constructor', 'return process'],
      ['__proto__'],
      ['url', 'https://shop.test/', undefined, '__proto__', {}],
      ['search', '', 'constructor', []],
      ['intl', 'constructor', 'en', {}, 'format', []],
      ['intl', 'Collator', 'en', {}, 'constructor', []],
      ['dateText', 0, 'constructor'],
      ['digest', 'md5', ''],
    ].map(([name, ...args]) => [name, args.map((value) => ({ value }))]);
    // The guest writes each request as an array, so toJSON can put any other in its place.
    const code = `return ${JSON.stringify(requests)}.map((request) => {
      Array.prototype.toJSON = () => (delete Array.prototype.toJSON, request);
      try { return btoa('') } catch (error) { return error.message.endsWith('is not supported in a custom tool.') }
    })`;
    expect(await inBoth(code)).toEqual(Array(2).fill(requests.map(() => true)));
  });

  test('or to another tool, another call or the server through prototypes', async () => {
    const pollute = `Object.prototype.polluted = URL.prototype.polluted = globalThis.left = 1; js = null;
      new Intl.NumberFormat('en', JSON.parse('{"__proto__": {"polluted": 1}}'));
      return JSON.parse('{"__proto__": {"polluted": 1}}')`;
    await inBoth(pollute);
    const look = 'return [typeof {}.polluted, typeof URL.prototype.polluted, typeof left, typeof js]';
    expect(await inBoth(look)).toEqual(Array(2).fill(['undefined', 'undefined', 'undefined', 'function']));
    expect({}).not.toHaveProperty('polluted');
  });
});

describe('a runaway body', () => {
  test.each([
    ['a loop', 'for (;;);'],
    ['a regular expression', '/^(a+)+$/.test("a".repeat(99) + "b")'],
    ['endless promises', 'for (;;) await 0'],
    ['endless helper calls', 'for (;;) await pageInfo().catch(() => {})'],
    ['a promise that never settles', 'await new Promise(() => {})'],
    ['a result that never ends', 'return { toJSON() { for (;;); } }'],
    ["a result that stalls its schema's pattern", 'return "a".repeat(99) + "b"', { pattern: '^(a+)+$' }],
  ])('with %s holds up no other call, and ends when it is canceled', async (_, code, outputSchema?) => {
    const stop = new AbortController();
    const use = vi.fn(async () => {});
    const outcome = run(`await pageInfo(); ${code}`, { use, signal: stop.signal, tool: { outputSchema } });
    await expect.poll(() => use.mock.calls.length).toBeGreaterThan(0);
    expect((await run('return 1')).output).toBe(1);
    stop.abort();
    expect(await outcome).toEqual({ status: 'canceled' });
    use.mockClear();
    expect((await run('return 2')).output).toBe(2);
    expect(use).not.toHaveBeenCalled();
  });

  test.each([
    ['recursion', 'const dive = () => dive() + 1; dive()', 'stack overflow'],
    ['recursion in the parser', 'eval("(".repeat(1e6))', 'stack overflow'],
    ['allocation', 'for (const all = []; ; ) try { all.push(new ArrayBuffer(1e7)) } catch {}', 'bytes of memory'],
    ['a flood of timers', 'for (;;) setTimeout(() => {}, 1e9)', 'helper calls and timers'],
    ['a flood of large helper calls', 'for (const text = "a".repeat(4e6); ; ) typeText(text)', 'out of its sandbox'],
    ['a deep argument', 'let a = []; for (let n = 0; n < 999; n++) a = [a]; await cdp("A.b", a)', 'levels deep'],
  ])('with %s fails by itself', async (_, code, cause) => {
    expect(await run(code)).toEqual({ status: 'error', errorText: expect.stringContaining(cause) });
    expect((await run('return 1')).output).toBe(1);
  });

  test('with a flood of helper calls is stopped at the limit', async () => {
    const use = vi.fn(async () => {});
    expect((await run('for (;;) pageInfo()', { use })).errorText).toContain('helper calls and timers under way');
    expect(use).toHaveBeenCalledTimes(MAX_SANDBOX_WAITS);
  });

  test('that never takes the results of its helpers is stopped before they fill the server', async () => {
    const use = async () => 'a'.repeat(MAX_SANDBOX_MEMORY / 8);
    const { errorText } = await run('for (let n = 0; n < 8; n++) pageInfo(); for (;;);', { use });
    expect(errorText).toContain('results are waiting for it');
  });

  test('has no thread left once it is canceled, or once the catalogue is closed', async () => {
    const own = newCatalogue();
    const threads = () => process.report.getReport().workers.length;
    const before = threads();
    const stop = new AbortController();
    const use = vi.fn(async () => {});
    const [canceled, closed] = [stop.signal, undefined].map((signal) =>
      runBody(own, 'pageInfo(); await new Promise(() => {})', { use, signal }),
    );
    await expect.poll(() => use.mock.calls.length).toBe(2);
    stop.abort();
    await canceled;
    own.close();
    expect((await closed).errorText).toContain('closed');
    await expect.poll(threads).toBeLessThanOrEqual(before);
  });

  test('leaves nothing running behind its result', async () => {
    const use = vi.fn(async () => {});
    await run('setInterval(pageInfo, 1); (async () => { for (;;) await 0 })(); return 1', { use });
    await sleep(50);
    expect((await run('return 2')).output).toBe(2);
    expect(use).not.toHaveBeenCalled();
  });

  test('is one of a limited number', async () => {
    const { added } = await catalogue.add({ namespace: 'many', source: toolFile() });
    const stop = new AbortController();
    const call = () => added[0].run({ frames: async () => [] }, {}, stop.signal);
    const calls = Array.from({ length: MAX_SANDBOXES }, call);
    await expect(call()).rejects.toMatchObject({ code: 'over_limit' });
    stop.abort();
    await Promise.all(calls);
    expect((await run('return 1')).output).toBe(1);
  });
});

test('a file whose top level runs away is a fault, and the others do not wait for its end', async () => {
  const own = newCatalogue();
  own.setFile('loop.js', 'a', '(() => { for (;;); })()');
  own.setFile('wait.js', 'a', 'new Promise(() => {})');
  own.setFile('sound.js', 'a', toolFile());
  const all = own.prepare();
  await expect.poll(() => own.tools()).toHaveLength(1);
  await all;
  const text = 'The source takes over 5000 ms to evaluate.';
  expect(own.faults()).toEqual(['loop.js', 'wait.js'].map((file) => ({ file, text })));
});
