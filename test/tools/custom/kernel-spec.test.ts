// What tools written for Kernel's runtime rely on: see spec/cdp-tools.md in kernel/xwebmcp.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { slow } from '../../hub/answers/support.js';
import { native, script, tool } from '../../support/pages.js';
import { toolFile } from './sandbox-support.js';
import { toolBench } from './support.js';

const bench = toolBench(() => ({}), {
  list: async () => {
    const own = (await document.modelContext.getTools()).map(({ name }) => name);
    return { own, pages: await window.pageLooks() };
  },
  assign: ({ url }) => void window.setTimeout(() => location.assign(url), 150),
  submit: () => {
    const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
    sleep(50)
      .then(() => sleep(50))
      .then(() => document.forms[0].requestSubmit());
  },
  linger: () => {
    setTimeout(() => (document.title = 'late'), 60_000);
    clearTimeout(setTimeout(() => (document.title = 'cleared'), 10));
    setTimeout(() => (document.title += ' and soon'), 100);
  },
});
const { visit, call, run } = bench;
const hidden = (name) => expect.stringMatching(new RegExp(`^custom\\.ct_[a-z0-9]{24}\\.${name}$`));
const toolNames = async () => (await bench.pagewire.tools(bench.page.id)).map(({ name }) => name);

describe('getTools()', () => {
  const LOOKS = script(`const original = setTimeout;
    pageLooks = async () => (await document.modelContext.getTools()).map(({ name }) => name);`);

  test("shows a page tool the tab's custom tools, and the page's scripts none", async () => {
    await visit(LOOKS);
    const { own, pages } = (await call('list')).output;
    expect(own).toEqual(expect.arrayContaining(['own', hidden('assign'), hidden('body'), hidden('list')]));
    expect(pages).toEqual(['own']);
  });

  test("shows them to a cdp tool's script, and the page is as before after the call", async () => {
    await visit(LOOKS);
    const names = await run(() => js(async () => (await document.modelContext.getTools()).map(({ name }) => name)));
    expect(names).toContainEqual(hidden('submit'));
    const isUntouched = () =>
      js('self["set" + "Timeout"] === original && !Reflect.ownKeys(document.modelContext).includes("get" + "Tools")');
    expect(await run(isUntouched)).toBe(true);
    expect((await toolNames()).filter((name) => name.startsWith('custom'))).toEqual([]);
  });
});

describe('the answer waits for a navigation from', () => {
  const later = (url) => js((to) => void setTimeout(() => location.replace(to), 150), { arg: url.url });
  test.each([
    ['a timer', (url) => call('assign', { url })],
    ['a chain of timers', () => call('submit')],
    ["a timer in a cdp tool's script", (url) => bench.outcome(later, { url })],
  ])('%s', async (_, start) => {
    const url = bench.site.page(slow(300, 'text/html', native(tool('next'))));
    await visit(`<form method="post" action="${url}"></form>`);
    expect((await start(url)).notes.join('\n')).toContain(url);
    expect(await toolNames()).toContain('next');
  });
});

test('a timer that was cleared, or is far off, is not waited for', async () => {
  await visit('<title>now</title>');
  await call('linger');
  expect(await run(() => js('document.title'))).toBe('now and soon');
});

test("input that breaks the schema is refused in the specification's words", async () => {
  const inputSchema = { type: 'object', required: ['city'] };
  writeFileSync(
    join(bench.folder, 'tools', 'domains', 'strict.js'),
    toolFile({ patterns: '["http://*/*"]', tool: { inputSchema } }),
  );
  await visit('');
  await expect(call('probe', {})).rejects.toThrow(/^input failed JSON Schema validation: .*city/);
});

test('waitForNetworkIdle does not count the quiet before a click', async () => {
  const data = bench.site.page(slow(300, 'text/plain', ''));
  await visit(
    `<button onclick="setTimeout(() => fetch('${data}').then((it) => it.text()).then(() => (document.title = 'found')), 100)">Go</button>`,
  );
  const title = await run(async () => {
    await waitForNetworkIdle();
    await click('button');
    await waitForNetworkIdle();
    return js('document.title');
  });
  expect(title).toBe('found');
});

test("events count from the body's start, and not from its first helper in the tab", async () => {
  const ticks = bench.site.page((_, response) => response.end());
  await visit(script(`setInterval(() => navigator.sendBeacon('${ticks}'), 50)`));
  const methods = await run(async () => {
    await waitMs(500);
    return (await drainEvents()).map(({ method }) => method);
  });
  expect(methods.filter((method) => method === 'Network.requestWillBeSent').length).toBeGreaterThan(2);
});
