import { expect, test } from 'vitest';
import { native, script, tool } from '../support/pages.js';
import { sharedBridge } from '../support/shared-bridge.js';

const bridge = sharedBridge();

const WITNESS = `const log = [];
  for (const type of ['toolactivated', 'toolcancel'])
    document.modelContext.addEventListener(type, (event) => log.push([type, event.constructor.name, event.toolName]));
  function execute(input, options) {
    'use strict';
    log.push(['run', typeof this, arguments.length, input, Object.keys(options)]);
    options.signal.onabort = () => log.push(['abort', options.signal.reason.name]);
    return new Promise(() => {});
  }
  const until = async (length) => { while (log.length < length) await new Promise((done) => setTimeout(done, 5)); };
  async function byTheBrowser() {
    const stop = new AbortController();
    const entry = (await document.modelContext.getTools()).find(({ name }) => name === 'watched');
    document.modelContext.executeTool(entry, { n: 1 }, stop).catch(() => {});
    await until(2);
    stop.abort();
    await until(4);
    return log.splice(0);
  }`;

test("a handler and its page see a direct call as they see the browser's own", async () => {
  await bridge.visit(
    script(WITNESS) +
      native(
        tool('watched', 'execute'),
        tool('by_the_browser', 'byTheBrowser'),
        tool('log', '({ length }) => until(length).then(() => log)'),
      ),
  );
  const expected = JSON.parse(await bridge.text('by_the_browser'));
  const log = async (length) =>
    JSON.parse(await bridge.text('log', { length })).filter((entry) => entry.at(-1) !== 'log');
  const stop = new AbortController();
  bridge.call('watched', { n: 1 }, { signal: stop.signal }).catch(() => {});
  await log(2);
  stop.abort();
  await expect.poll(() => log(0)).toEqual(expected.filter((entry) => entry.at(-1) !== 'by_the_browser'));
  expect(expected.map(([what]) => what)).toEqual(expect.arrayContaining(['run', 'toolactivated']));
});

test('a refusal reaches the page as it would without pagewire, and the first tool keeps its handler', async () => {
  await bridge.visit(
    script(`const heard = []; onunhandledrejection = ({ reason }) => heard.push(reason.name);`) +
      native(
        tool('twice', `() => 'first'`),
        tool('twice', `() => 'second'`),
        'null',
        tool('heard', '() => heard.sort()'),
      ),
  );
  expect(await bridge.text('twice')).toBe('first');
  await expect.poll(() => bridge.text('heard')).toBe('["InvalidStateError","TypeError"]');
});

test('a tool is as it was when it was registered, with the hints that the browser drops', async () => {
  await bridge.visit(
    script(`const reused = { description: 'One of two.', annotations: {} };
      for (const name of ['safe', 'harsh']) {
        Object.assign(reused, { name, execute: () => name }).annotations.destructiveHint = name === 'harsh';
        document.modelContext.registerTool(reused);
      }`),
  );
  expect((await bridge.tools()).map(({ name, annotations }) => [name, annotations.destructiveHint])).toEqual([
    ['harsh', true],
    ['safe', false],
  ]);
  expect([await bridge.text('safe'), await bridge.text('harsh')]).toEqual(['safe', 'harsh']);
});

test('of calls that arrive together, each is answered when it has done', async () => {
  await bridge.visit(
    script('let release; const released = new Promise((done) => { release = done; });') +
      native(
        tool('slow', `() => released.then(() => 'slow')`),
        tool('quick', '({ n }) => n'),
        tool('release', '() => release()'),
      ),
  );
  const slow = bridge.text('slow');
  const numbers = Array.from({ length: 50 }, (_, n) => `${n}`);
  expect(await Promise.all(numbers.map((n) => bridge.text('quick', { n })))).toEqual(numbers);
  await bridge.call('release');
  expect(await slow).toBe('slow');
});

test('a long result arrives whole wherever its middle falls, and with half a character too', async () => {
  await bridge.visit(native(tool('long', `({ lead }) => lead + '😀'.repeat(1e5)`), tool('half', `() => 'a\\ud83d'`)));
  for (const lead of ['', 'a', 'aa', 'aaa']) expect(await bridge.text('long', { lead })).toBe(lead + '😀'.repeat(1e5));
  expect(await bridge.text('half')).toBe('a\ufffd');
});

test('an answer names a form that the call brought', async () => {
  const form = '<form toolname=pay tooldescription=Pays><button></button></form>';
  await bridge.visit(`<body>${native(tool('show', `() => { document.body.innerHTML = '${form}'; return 'shown'; }`))}`);
  expect(await bridge.text('show')).toBe('shown\nNew tools on this page: pay.');
});

test('an empty frame or pop-up that its parent fills is read, whenever it gets its tools', async () => {
  const form = '<form toolname=blank_form tooldescription=Form toolautosubmit></form>';
  const fill = (name) => `modelContext.registerTool(${tool(name)})`;
  const { tools } = await bridge.visit(
    `<iframe></iframe><iframe></iframe><iframe></iframe><iframe></iframe>` +
      script(`frames[0].document.${fill('at_once')}; frames[1].document.body.innerHTML = '${form}';`) +
      native(tool('fill', `() => { frames[2].document.${fill('later')}; open().document.${fill('popped')}; }`)),
  );
  expect(tools.map(({ name }) => name).sort()).toEqual(['at_once', 'blank_form', 'fill']);
  await bridge.call('fill');
  await expect.poll(bridge.names).toEqual(['at_once', 'blank_form', 'fill', 'later', 'popped']);
  for (const name of ['at_once', 'later', 'popped']) expect(await bridge.said(name)).toBe(`${name} ran`);
});

const HOLDS = `document[Symbol.for('pagewire.holds')]`;
const HOLD_AND_RELEASE = `async () => {
  const [first, second] = [Promise.withResolvers(), Promise.withResolvers()];
  for (const { promise } of [first, second]) document.modelContext.waitForToolsUntil(promise);
  const counts = [${HOLDS}];
  for (const settle of [first.resolve, second.reject]) counts.push(await settle() ?? ${HOLDS});
  return counts;
}`;

test('waitForToolsUntil holds the tools until each promise settles', async () => {
  await bridge.visit(native(tool('hold', HOLD_AND_RELEASE)));
  expect(await bridge.text('hold')).toBe('[2,1,0]');
});

test("a browser's own waitForToolsUntil is still called, and holds nothing when it refuses", async () => {
  const browsers = `let calls = 0; ModelContext.prototype.waitForToolsUntil = (until) => {
    calls++;
    if (!until) throw new TypeError('refused');
  };`;
  const hold = `() => {
    try { document.modelContext.waitForToolsUntil(); } catch {}
    document.modelContext.waitForToolsUntil(Promise.resolve());
    return [calls, ${HOLDS}];
  }`;
  // The chat's copy of the interceptor comes late enough to find the method there.
  await bridge.visit(`${script(browsers)}<script src="/dist/pagewire.chat.js"></script>${native(tool('hold', hold))}`);
  expect(await bridge.text('hold')).toBe('[2,1]');
});
