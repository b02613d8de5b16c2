import { describe, expect, test } from 'vitest';
import { native, ownRegistry, script, tool } from '../../support/pages.js';
import { sharedBridge } from '../../support/shared-bridge.js';

const bridge = sharedBridge(['--timeout', '6']);
const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';

describe.each([
  ['native', native],
  ["a site's own registry", ownRegistry],
])('%s', (_, register) => {
  const echo = tool('echo', '({ value }) => value');

  test('a string arrives exactly, however it looks and however long it is', async () => {
    await bridge.visit(register(echo));
    const short = ['123', '1.10', '12345678901234567890', '"quoted"', '{"a": 1}', ' true ', 'null', 'é😀\0\r\n\u2028'];
    const long = ['x'.repeat(1e5), `"${'x'.repeat(1e5)}"`, `[${'1.0, '.repeat(2e4)}1e9]`, `[${'1,'.repeat(3e4)}1]`];
    for (const value of [...Array(20).fill('plain'), ...short, ...long])
      expect(await bridge.text('echo', { value })).toBe(value);
  });

  test('any other value becomes text once', async () => {
    await bridge.visit(register(echo));
    const wide = Object.fromEntries(Array.from({ length: 9000 }, (_, n) => [`k${9000 - n}`, n / 7]));
    for (const value of [{ a: ['b', 1] }, [1, 2], 4.5, false, null, { content: 'an article' }, wide])
      expect(await bridge.text('echo', { value })).toBe(JSON.stringify(value));
    expect(await bridge.text('echo')).toBe('The tool returned nothing.');
  });

  test('an MCP result arrives intact', async () => {
    await bridge.visit(register(echo));
    const content = [
      { type: 'text', text: 'Look' },
      { type: 'image', data: PIXEL, mimeType: 'image/png' },
    ];
    const value = { content, structuredContent: { n: 1 }, isError: true };
    expect(await bridge.call('echo', { value })).toEqual(value);
  });

  test('whatever is thrown gives its words', async () => {
    const cases = [
      [`new RangeError('Out of stock\\nTry later')`, 'Out of stock\nTry later'],
      [`'plain text'`, 'plain text'],
      [`{ message: 'from the API', code: 4 }`, 'from the API'],
      [`{ message: 'long '.repeat(100) }`, 'long '.repeat(100)],
      [`new DOMException('Denied', 'NotAllowedError')`, 'Denied'],
    ];
    await bridge.visit(register(...cases.map(([thrown], n) => tool(`fail${n}`, `async () => { throw ${thrown}; }`))));
    for (const [n, [thrown, text]] of cases.entries())
      expect(await bridge.call(`fail${n}`), thrown).toEqual({ content: [{ type: 'text', text }], isError: true });
  });

  test('parallel calls each get their own answer or error', async () => {
    const handler = `async ({ n }) => { await new Promise((done) => setTimeout(done, (n * 7) % 20)); if (n % 3) return 'ok ' + n; throw new Error('no ' + n); }`;
    await bridge.visit(register(tool('mixed', handler)));
    const numbers = Array.from({ length: 60 }, (_, n) => n);
    const answers = await Promise.all(numbers.map((n) => bridge.text('mixed', { n })));
    expect(answers).toEqual(numbers.map((n) => `${n % 3 ? 'ok' : 'no'} ${n}`));
  });

  test('cancelling aborts the signal, and other calls go on meanwhile', async () => {
    const slow = `(input, { signal }) => new Promise(() => { state = 'running'; signal.onabort = () => { state = 'aborted'; }; })`;
    await bridge.visit(script(`let state = 'idle';`) + register(tool('slow', slow), tool('state', '() => state')));
    const stop = new AbortController();
    const call = bridge.call('slow', {}, { signal: stop.signal });
    await expect.poll(() => bridge.text('state')).toBe('running');
    stop.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(() => bridge.text('state')).toBe('aborted');
  });

  test('a result past the limit is refused, and the connection lives', async () => {
    await bridge.visit(register(tool('big', `({ size, part }) => part.repeat(size)`)));
    expect(await bridge.text('big', { size: 9e6, part: 'x' })).toMatch(/^over_limit: The tool ran/);
    expect(await bridge.text('big', { size: 3e6, part: '€' })).toMatch(/^over_limit: The tool ran/);
    expect(await bridge.text('big', { size: 2, part: 'x' })).toBe('xx');
  });
});

test("the page's own identical call is not taken for ours", async () => {
  const count = `() => ++runs + ':' + 'x'.repeat(1e5)`;
  await bridge.visit(
    script('let runs = 100;') +
      native(tool('count', count), tool('seen', '() => { clearInterval(timer); return seen; }')) +
      script(`const seen = []; const timer = setInterval(async () => {
        const [entry] = await document.modelContext.getTools();
        seen.push(parseInt(await document.modelContext.executeTool(entry, {})));
      }, 10);`),
  );
  const ours = [];
  for (let n = 0; n < 30; n++) ours.push(Number.parseInt(await bridge.text('count'), 10));
  const theirs = JSON.parse(await bridge.text('seen'));
  expect(theirs.length).toBeGreaterThan(0);
  expect(ours.filter((run) => theirs.includes(run))).toEqual([]);
});

test('bad arguments never reach the page, and the error names the field', async () => {
  const schema = `inputSchema: { type: 'object', required: ['order'], properties: { order: { properties: { count: { type: 'integer' } } } } }`;
  await bridge.visit(script('let runs = 0;') + native(tool('buy', '() => ++runs', schema)));
  expect(await bridge.text('buy', { order: { count: 'two' } })).toMatch(/^invalid_input.*order\.count.*integer/);
  expect(await bridge.text('buy')).toMatch(/^invalid_input.*"order"/);
  expect(await bridge.text('buy', { order: { count: 2 } })).toBe('1');
});

test('names and properties that providers refuse are listed under others, and mapped back', async () => {
  const schema = `inputSchema: { type: 'object', properties: { 'user[first name]': { type: 'string' } } }`;
  await bridge.visit(native(tool(`shop.${'very.'.repeat(20)}long`, '(input) => input', schema)));
  const [{ name, inputSchema }] = await bridge.tools();
  const [field] = Object.keys(inputSchema.properties);
  expect(name).toMatch(/^[\w-]{1,48}$/);
  expect(field).toMatch(/^[\w.-]+$/);
  expect(await bridge.text(name, { [field]: 'A' })).toBe('{"user[first name]":"A"}');
});

test('a call past its time limit says that it may have run', async () => {
  await bridge.visit(native(tool('forever', '() => new Promise(() => {})')));
  const progress = [];
  const text = await bridge.text('forever', {}, { onprogress: (step) => progress.push(step) });
  expect(text).toMatch(/^outcome_unknown.*6 s/);
  expect(progress).toHaveLength(1);
});

test('dialogs never hang a call, and confirm() is never accepted', async () => {
  await bridge.visit(
    script(`alert('on load')`) +
      native(tool('ask', `() => { alert('Hello'); return [confirm('Delete all?'), prompt('Name?')]; }`)),
  );
  const text = await bridge.text('ask');
  expect(text).toMatch(/^\[false,null\]\n.*"Hello"\n.*"Delete all\?".*Cancel/);
});

test('a form answers through respondWith', async () => {
  await bridge.visit(`<form toolname="quote" tooldescription="Quotes." toolautosubmit
    onsubmit="event.preventDefault(); event.respondWith(Promise.resolve('for ' + this.n.value))"><input type="number" name="n"></form>`);
  expect(await bridge.text('quote', { n: 3 })).toBe('for 3');
});

test('a form without toolautosubmit is filled and left for the person, also twice', async () => {
  await bridge.visit(
    `<form toolname="send" tooldescription="Sends." onsubmit="sent = true; return false"><input name="to"><button>Send</button></form>
    ${script('var sent = false;')}${native(tool('look', '() => [document.forms[0].to.value, sent]'))}`,
  );
  for (const to of ['first', 'second']) {
    expect(await bridge.text('send', { to })).toMatch(/not submitted.*awaits the person/);
    expect(await bridge.text('look')).toBe(`["${to}",false]`);
  }
});
