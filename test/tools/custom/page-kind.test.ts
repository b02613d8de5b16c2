import { expect, test } from 'vitest';
import { toolBench } from './support.js';

const TIME_LIMIT_MS = 3000;

const bench = toolBench(() => ({ timeoutMs: TIME_LIMIT_MS }), {
  greet: async ({ name }, { signal }) => ({
    text: `${window.greeting} ${name}`,
    at: new Date(0),
    aborted: signal.aborted,
  }),
  nothing: () => {},
  fail: ({ thrown }) => {
    throw thrown ?? new RangeError('Out of tea');
  },
  circle: () => window,
  leave: ({ url }) => new Promise(() => location.assign(url)),
  leave_later: ({ url }) => {
    setTimeout(() => location.assign(url));
    return 'scheduled';
  },
  linger: ({ url }, { signal }) =>
    new Promise(() => {
      signal.addEventListener('abort', () => (document.title = 'aborted'));
      fetch(url);
    }),
  spin: () => {
    for (;;);
  },
  ask: () => confirm('Sure?'),
  title: () => document.title,
});
const { visit, call, run } = bench;

/** An address, and a signal that aborts once it is asked for. */
function tripwire() {
  const stop = new AbortController();
  return { signal: stop.signal, url: bench.site.page((_, response) => response.end(stop.abort())) };
}

test("it runs in the top document's main world with its input and a signal, whatever the CSP", async () => {
  await visit({
    body: '<script nonce=n>greeting = "Hello"</script><iframe srcdoc="x"></iframe>',
    headers: { 'content-security-policy': "script-src 'nonce-n'; require-trusted-types-for 'script'" },
  });
  expect(await call('greet', { name: 'Ana' })).toMatchObject({
    status: 'completed',
    output: { text: 'Hello Ana', at: '1970-01-01T00:00:00.000Z', aborted: false },
  });
});

test('undefined is null, and a throw or a result that is not JSON is an error', async () => {
  await visit('');
  expect(await call('nothing')).toMatchObject({ status: 'completed', output: null });
  expect(await call('fail')).toMatchObject({ status: 'error', errorText: 'Out of tea' });
  expect(await call('fail', { thrown: 'text' })).toMatchObject({ status: 'error', errorText: 'text' });
  expect((await call('circle')).errorText).toContain('its result is not JSON');
});

test.each(['origin', 'otherSite'])(
  'a document that leaves for %s before the answer makes the outcome unknown',
  async (site) => {
    await visit('');
    await expect(call('leave', { url: bench.site.page('', bench.site[site]) })).rejects.toMatchObject({
      code: 'outcome_unknown',
    });
  },
);

test('a tool that leaves right after it has answered is heard', async () => {
  await visit('');
  expect(await call('leave_later', { url: bench.site.page('') })).toMatchObject({ output: 'scheduled' });
});

test('its dialog is answered as for any call', async () => {
  await visit('');
  expect(await call('ask')).toMatchObject({ output: false, notes: [expect.stringContaining('"Sure?"')] });
});

test('its signal aborts with the call', async () => {
  const { url, signal } = tripwire();
  await visit('');
  expect(await call('linger', { url }, { signal })).toMatchObject({ status: 'canceled' });
  expect((await call('title')).output).toBe('aborted');
});

test('a runaway loop is ended at the time limit, and the tab can be used again', async () => {
  await visit('<title>alive</title>');
  await expect(call('spin')).rejects.toMatchObject({ code: 'outcome_unknown' });
  expect((await call('title')).output).toBe('alive');
});

test("a cdp tool's runaway script is ended with its call", async () => {
  const { url, signal } = tripwire();
  await visit('<title>alive</title>');
  const spin = ({ url }) =>
    Promise.all([waitForEvent('Runtime.consoleAPICalled').then(() => httpGet(url)), js('console.log(1); for (;;);')]);
  expect(await bench.outcome(spin, { url }, { signal })).toMatchObject({ status: 'canceled' });
  expect((await call('title')).output).toBe('alive');
});

test("a cdp tool's waits end in time for its own answer", async () => {
  await visit('');
  const results = await run(() =>
    Promise.all(
      [
        waitForElement('#none', { timeoutSec: 100 }),
        waitForEvent('Page.loadEventFired'),
        waitForNetworkIdle(100),
        waitMs(100_000),
        click('#none', { timeoutSec: 100 }),
        js(() => new Promise(() => {})),
      ].map((wait) => wait.catch(({ message }) => message)),
    ),
  );
  expect(results).toEqual([
    false,
    null,
    false,
    null,
    expect.stringMatching(/^click: /),
    expect.stringContaining('timed out'),
  ]);
});

test('nothing of a cdp tool acts once its call has ended or was canceled', async () => {
  const { url, signal } = tripwire();
  await visit(`<title>untouched</title><button hidden onclick="document.title = 'clicked'">Buy</button>`);
  await run(async () => {
    click('button').catch(() => {});
    await waitMs(100);
  });
  const canceled = bench.outcome(
    ({ url }) => Promise.all([click('button'), waitMs(100).then(() => httpGet(url))]),
    { url },
    { signal },
  );
  expect(await canceled).toMatchObject({ status: 'canceled' });
  const title = await run(async () => {
    await js('document.querySelector("button").hidden = false');
    await waitMs(400);
    return js('document.title');
  });
  expect(title).toBe('untouched');
});
