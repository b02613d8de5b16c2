// The inspector sends what its person meant, once, and nothing else.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { MIN_QUESTION_SHOWN_MS } from '../../../src/core/approval.js';
import { findAccessibilityViolations } from '../../support/accessibility.js';
import { launchChromium } from '../../support/chromium.js';
import { launchFirefox, launchVisibleChromium } from '../../support/other-browsers.js';
import { startServe } from '../../support/serve.js';
import { toolPage } from '../../support/shop-pages.js';
import { startSite } from '../../support/site.js';
import { inspectorIn } from './inspector-page.js';

const TOOLS = `
  const noted = (input) => (seen.push(input), input);
  const string = { type: 'string' };
  tool('seen', () => seen.splice(0));
  tool('pay', noted, { annotations: { consequentialHint: true } });
  tool('order', noted, { inputSchema: { type: 'object', properties: {
    note: string, count: { type: 'number', maximum: 20, description: 'How many' },
    coupon: { anyOf: [string, { type: 'null' }] }, size: { enum: ['S', 'M'] },
    to: { type: 'object', required: ['city', 'tags'], properties: { city: string, tags: { type: 'array', items: { enum: ['a'] } } } },
  } } });
  let release = () => {};
  tool('release', () => release());
  tool('long', ({ f0 }) => new Promise((done) => { release = () => done('line\\n'.repeat(60)); f0 === 'slow' ? seen.push(f0) : release() }), {
    inputSchema: { type: 'object', properties: Object.fromEntries(Array.from({ length: 20 }, (_, n) => ['f' + n, string])) },
  });
  tool('check', ({ n }) => { if (n === 77) throw new Error('Out of stock'); return n });
  const withdraw = tool('once', () => void withdraw());
  document.modelContext.registerTool({ name: 'add to cart', description: 'Refused', execute() {} }).catch(() => {});
  console.error('Broken'); console.warn('Odd');
`;
const defaultViewport = { width: 1100, height: 900 };
const site = await startSite();
const [server, browser] = await Promise.all([
  startServe([site.page(toolPage(TOOLS)), '--confirm', 'consequential', '--page-access', 'act']),
  launchChromium({ defaultViewport, webmcp: true }),
]);
const errors = [];
afterAll(() => Promise.all([browser.close(), server.close()]).finally(site.close));
afterEach(() => expect(errors.splice(0)).toEqual([]));

/** The inputs that the page has got since this was last asked. */
const received = async () => (await server.invoke('seen')).body.output;

async function open({ tool, link = server.inspectorLink, within = browser } = {}) {
  const tab = await within.newPage();
  onTestFinished(() => tab.close());
  tab.on('pageerror', (error) => errors.push(error.message));
  await tab.goto(link);
  const inspector = inspectorIn(tab);
  await expect.poll(() => inspector.texts('.connection')).toEqual(['Live']);
  if (tool) await inspector.choose(tool);
  const call = (options) => inspector.click('.trial .primary', '', options);
  return {
    ...inspector,
    tab,
    call,
    /** Presses Call, and waits until the tool has echoed this input. */
    async expectToSend(input, press = call) {
      await press();
      await expect
        .poll(async () => (await inspector.texts('.result pre')).map((text) => JSON.parse(text)))
        .toEqual([input]);
      expect(await received()).toEqual([input]);
    },
    /** The complaint at the field that has the focus. */
    complaint: () =>
      tab.$eval(
        'pagewire-inspector',
        ({ shadowRoot }) => shadowRoot.activeElement?.closest('.field')?.querySelector('[role=alert]')?.textContent,
      ),
    /** Has an agent call "pay", and waits until the question is there. */
    async asked(sum) {
      const stop = new AbortController();
      onTestFinished(() => stop.abort());
      const answer = server.invoke('pay', { sum }, {}, { signal: stop.signal }).catch(() => ({}));
      await expect.poll(async () => (await inspector.texts('.consent')).join()).toContain(`"sum": ${sum}`);
      return { status: async () => (await answer).status, withdraw: () => stop.abort() };
    },
  };
}

const allowButton = (place) => `.consent:nth-child(${place}) .primary`;

describe('questions', () => {
  test('a double click, and a later click in the same place, answer one question', async () => {
    const { tab, asked, click, pointOf, texts } = await open();
    const [first, second] = [await asked(1), await asked(2)];
    const [point, next] = [await pointOf(allowButton(1)), await pointOf(allowButton(2))];
    await click(allowButton(1), '', { count: 2, delay: 100 });
    expect(await first.status()).toBe(200);
    await sleep(2 * MIN_QUESTION_SHOWN_MS);
    await tab.mouse.click(...point);
    expect(await pointOf(allowButton(2))).toEqual(next);
    expect(await texts('.over .actions')).toEqual(['You said yes. The next is below.']);
    await click('.consent button', 'Refuse');
    expect([await second.status(), await received()]).toEqual([403, [{ sum: 1 }]]);
  });

  test('one that is withdrawn keeps its place under the pointer, and the next is inert once it has moved up', async () => {
    const { tab, asked, click, pointOf, texts } = await open();
    const [first, second, third] = [await asked(1), await asked(2), await asked(3)];
    await tab.mouse.move(...(await pointOf(allowButton(2))));
    first.withdraw();
    await expect.poll(() => texts('.over .actions')).toEqual(['No longer waiting. The next is below.']);
    await sleep(2 * MIN_QUESTION_SHOWN_MS);
    await tab.mouse.down();
    await tab.mouse.up();
    expect([await second.status(), await received()]).toEqual([200, [{ sum: 2 }]]);

    const pressed = pressAtFirstSight(tab, allowButton(1));
    await tab.mouse.move(5, 5);
    expect(await pressed).toBe('inert');
    await click('.consent button', 'Refuse');
    expect([await third.status(), await received()]).toEqual([403, []]);
  });

  test('a new one takes no click at first, and one held Enter answers one', async () => {
    const { tab, asked, texts, focused } = await open();
    const pressed = pressAtFirstSight(tab, allowButton(1));
    const [first, second] = [await asked(1), await asked(2)];
    expect(await pressed).toBe('inert');
    await expect.poll(() => texts('.inert')).toEqual([]);
    expect(await received()).toEqual([]);
    for (let presses = 0; presses < 10 && (await focused()) !== 'Allow once'; presses++)
      await tab.keyboard.press('Tab');
    for (let repeats = 0; repeats < 5; repeats++) await tab.keyboard.down('Enter');
    await tab.keyboard.up('Enter');
    expect(await first.status()).toBe(200);
    await tab.keyboard.press('Tab');
    expect(await focused()).toBe('Refuse');
    await tab.keyboard.press('Enter');
    expect([await second.status(), await received()]).toEqual([403, [{ sum: 1 }]]);
  });

  /** Clicks from inside the page, since on a busy machine a click from outside could come after the inert moment. */
  function pressAtFirstSight(tab, selector) {
    return tab.$eval(
      'pagewire-inspector',
      ({ shadowRoot }, wanted) =>
        new Promise((resolve) => {
          function look() {
            const button = shadowRoot.querySelector(wanted);
            if (!button) return requestAnimationFrame(look);
            resolve(button.ariaDisabled === 'true' ? 'inert' : 'ready');
            button.click();
          }
          look();
        }),
      selector,
    );
  }
});

describe('the form', () => {
  test('sends only what was typed, and a bad value stops the call at its field', async () => {
    const { type, retype, call, complaint, expectToSend } = await open({ tool: 'order' });
    await expectToSend({});
    await type('count', '');
    for (const [text, words] of [
      ['1,5', '"1,5" is not a number'],
      ['1e', '"1e" is not a number'],
      ['21', 'count: must be at most 20'],
    ]) {
      await retype(text);
      await call();
      await expect.poll(complaint).toContain(words);
    }
    await retype('1.5');
    await expectToSend({ count: 1.5 });
    await type('city', 'Oslo');
    await expectToSend({ count: 1.5, to: { city: 'Oslo', tags: [] } });
  });

  test('holds one value with its JSON', async () => {
    const { type, retype, click, contentOf, complaint, expectToSend, tab } = await open({ tool: 'order' });
    await type('note', 'old');
    await type('count', '1');
    await click('.trial button', 'Edit as JSON');
    await click('textarea');
    expect(JSON.parse(await tab.$eval('pagewire-inspector >>> textarea', ({ value }) => value))).toEqual({
      note: 'old',
      count: 1,
    });
    await retype('{"note": "new", "size": "M", "extra": [1]');
    await click('.trial button', 'Back to the form');
    await expect.poll(complaint).toContain('not JSON');
    await tab.keyboard.type('}');
    await click('.trial button', 'Back to the form');
    expect([await contentOf('note'), await contentOf('count'), await contentOf('extra')]).toEqual(['new', '', '[1]']);
    await type('note', 'er');
    await expectToSend({ note: 'newer', size: 'M', extra: [1] });
  });

  test('sends several lines, an empty string and null', async () => {
    const { type, retype, click, withControl, expectToSend } = await open({ tool: 'order' });
    await type('note', ' one\ntwo\n');
    await expectToSend({ note: ' one\ntwo\n' }, () => withControl('Enter'));
    await retype('');
    await click(`[aria-label='Send "" for note']`);
    await click('[aria-label="Send null for coupon"]');
    await expectToSend({ note: '', coupon: null });
    await type('coupon', 'null');
    await expectToSend({ note: '', coupon: 'null' });
  });

  test('a double click, or a held Enter, is one call, however soon that ends', async () => {
    const { tab, type, texts, pointOf, expectToSend } = await open({ tool: 'order' });
    const isAnswered = async () => (await texts('.result')).length > 0;
    const requests = [];
    tab.on('request', (request) => request.method() === 'POST' && requests.push(request.url()));
    await expectToSend({}, async () => {
      await tab.mouse.click(...(await pointOf('.trial .primary')));
      await expect.poll(isAnswered).toBe(true);
      await tab.mouse.move(...(await pointOf('.trial .primary')));
      await tab.mouse.down({ clickCount: 2 });
      await tab.mouse.up({ clickCount: 2 });
    });
    await type('count', '2');
    await expectToSend({ count: 2 }, () => tab.keyboard.down('Enter'));
    await tab.keyboard.down('Enter');
    await tab.keyboard.up('Enter');
    expect([await received(), requests.length]).toEqual([[], 2]);
  });

  test.each([1100, 360])(
    'the result of a long one comes into view at %i px, unless the person types on',
    async (width) => {
      const { tab, type, retype, withControl, texts, pointOf } = await open();
      await tab.setViewport({ width, height: 640 });
      await inspectorIn(tab).choose('long');
      const isInView = async (selector) => {
        const [, y] = await pointOf(selector);
        return y > 0 && y < 640;
      };
      await type('f0', 'slow');
      await withControl('Enter');
      await expect.poll(received).toEqual(['slow']);
      await retype('quick');
      await server.invoke('release');
      await expect.poll(() => texts('.result h3')).toEqual(['Result']);
      expect([await isInView('textarea'), await isInView('.result h3')]).toEqual([true, false]);
      await withControl('Enter');
      await expect.poll(() => isInView('.result h3').catch(() => false)).toBe(true);
    },
  );
});

test("a double click on Close closes one page, though the next one's button takes its place", async () => {
  for (const title of ['One', 'Two']) await server.open(site.page(`<title>${title}</title>`));
  const { tab, click, texts, pointOf } = await open();
  await expect.poll(() => texts('.pages h2')).toEqual(['Test page', 'One', 'Two']);
  await click('[aria-label="Close One"]');
  await expect.poll(() => texts('.pages h2')).toEqual(['Test page', 'Two']);
  await expect.poll(() => texts('.inert')).toEqual([]);
  await tab.mouse.move(...(await pointOf('[aria-label="Close Two"]')));
  await tab.mouse.down({ clickCount: 2 });
  await tab.mouse.up({ clickCount: 2 });
  expect((await server.request('GET', '/webmcp/pages')).body.pages).toHaveLength(2);
  await click('[aria-label="Close Two"]');
  await expect.poll(() => texts('.pages h2')).toEqual(['Test page']);
});

describe('the log', () => {
  test('has calls of unknown and stale tools, from every client, and none of their secrets', async () => {
    const { show, fill, retype, texts, click } = await open();
    const client = await server.connect();
    const tool_ref = await server.refOf('once');
    await server.invoke('once');
    await expect.poll(() => server.refOf('once')).toBeUndefined();
    const steps = [{ do: 'fill', target: 'Password', value: 'hunter2' }];
    await server.request('POST', '/webmcp/invoke', { tool_ref, input: { late: true } });
    await server.request('POST', '/inspector/calls', { ref: tool_ref, input: {} });
    await client.callTool({ name: 'once', arguments: {} });
    await expect(client.callTool({ name: 'never', arguments: { steps } })).rejects.toThrow('never was');
    await client.callTool({ name: 'webmcp_call_tool', arguments: { name: 'nor_this' } });
    await server.request('POST', '/webmcp/invoke', { tool_ref: 'made-up', input: {} });
    await server.request('POST', '/webmcp/pages/99/act', { steps });

    await show('Calls');
    await fill('[aria-label="Filter calls"]', 'unknown_');
    await expect
      .poll(async () => (await texts('.timeline summary :is(code, .caller)')).reverse().join())
      .toBe(
        'REST node,once,inspector,once,MCP test,once,MCP test,never,MCP test,nor_this,REST node,made-up,REST node,webmcp_act',
      );
    await click('.timeline li:last-child summary');
    expect(await texts('.timeline [open]')).toEqual([expect.stringMatching(/tab 1\..*"late".*unknown or stale/)]);
    await fill('[aria-label="Filter calls"]', '');
    await retype('hunter2');
    await expect.poll(() => texts('.timeline li')).toEqual([]);
    await show('Statistics');
    expect(await texts('tbody code')).not.toContain('never');
  });

  test("its statistics have the tool's time, and not the person's", async () => {
    const { asked, click, show, download, texts } = await open();
    const { status } = await asked(7);
    await click('.consent button', 'Allow once');
    expect([await status(), await received()]).toEqual([200, [{ sum: 7 }]]);
    await expect.poll(() => texts('.consent')).toEqual([]);
    await show('Statistics');
    const { calls, stats } = JSON.parse(await download('Export JSON'));
    const paid = calls.filter(({ tool, outcome }) => tool === 'pay' && outcome === 'completed');
    // No question can be answered sooner.
    expect(paid.at(-1).duration_ms - paid.at(-1).run_ms).toBeGreaterThan(MIN_QUESTION_SHOWN_MS - 1);
    const runs = paid.map(({ run_ms }) => run_ms).sort((a, b) => a - b);
    const { median_ms, p95_ms } = stats.find(({ tool }) => tool === 'pay');
    expect(median_ms).toBeCloseTo((runs[(runs.length - 1) >> 1] + runs[runs.length >> 1]) / 2);
    expect(p95_ms).toBe(runs.at(-1));
  });

  test('one failed call is found among hundreds', async () => {
    const tool_ref = await server.refOf('check');
    const check = (_, n) => server.request('POST', '/webmcp/invoke', { tool_ref, input: { n } });
    await Promise.all(Array.from({ length: 200 }, check));
    const { show, fill, click, texts } = await open();
    await show('Calls');
    await fill('[aria-label="Filter calls"]', 'CHECK rest');
    await expect.poll(() => texts('.filter [role=status]')).toEqual([expect.stringMatching(/^200 of \d+ calls/)]);
    await click('.filter label', 'Failed only');
    await show('Tools');
    await show('Calls');
    await expect.poll(() => texts('.timeline pre')).toEqual(['{"n":77}', 'Out of stock']);
  });
});

describe('a refused registration is a finding', () => {
  async function expectFinding(link, within) {
    const { show, texts } = await open({ link, within });
    await show('Findings');
    await expect.poll(async () => (await texts('.padded .findings')).join()).toMatch(/add to cart.*refuses its name/);
  }

  test('in a browser that pagewire launched', () => expectFinding());

  async function findingsWith(flags, { look, command } = {}) {
    const attached = await startServe(flags, { browserFlags: ['--cdp', browser.wsEndpoint()], command });
    onTestFinished(attached.close);
    const { page, notes = [] } = await attached.open(site.page(toolPage(TOOLS)));
    await look?.(attached.inspectorLink);
    await attached.request('DELETE', `/webmcp/pages/${page.tab_id}`);
    return notes.join();
  }

  test('in one that it attached to, unless it is told to leave registerTool alone', async () => {
    expect(await findingsWith(['--no-watch-refusals'])).not.toContain('add to cart');
    expect(await findingsWith([], { look: expectFinding })).toContain('add to cart');
    expect(await findingsWith(['--watch-refusals'])).toContain('add to cart');
  });

  // The playground may have to fetch PHP first.
  test('in one that the playground attached to', { timeout: 300_000 }, async () => {
    expect(await findingsWith(['--no-open'], { command: 'playground' })).toContain('add to cart');
  });
});

test('axe-core finds nothing in any view, light or dark, and does see into the shadow root', async () => {
  const { tab, asked, click, show, type, retype, call, complaint, expectToSend, texts, fill } = await open({
    tool: 'order',
  });
  const expectNoFaults = async (view) => expect([view, await findAccessibilityViolations(tab)]).toEqual([view, []]);
  await expectToSend({});
  await type('count', 'x');
  await call();
  await expect.poll(complaint).toContain('not a number');
  const [first] = [await asked(1), await asked(2), await asked(3)];
  await tab.hover('pagewire-inspector >>> .consent');
  first.withdraw();
  await expect.poll(async () => [(await texts('.over')).length, await texts('.inert')]).toEqual([1, []]);
  await expectNoFaults('questions');
  for (const _ of [2, 3]) await click('.consent button', 'Refuse');
  await expect.poll(() => texts('.consent')).toEqual([]);
  await expectNoFaults('Tools');
  await type('count', '');
  await retype('');
  await click('.trial button', 'Edit as JSON');
  await click('.detail summary', 'Definition');
  await expectNoFaults('JSON');

  await show('Page');
  await expect.poll(() => texts('.freshness')).toEqual([expect.stringContaining('As of')]);
  await expectNoFaults('Page');
  await show('Calls');
  await fill('[aria-label="Filter calls"]', 'sum');
  await click('.timeline summary');
  await expectNoFaults('Calls');
  for (const view of ['Statistics', 'Findings']) {
    await show(view);
    await expectNoFaults(view);
  }

  await tab.$eval('pagewire-inspector >>> .padded', (view) => view.append(document.createElement('input')));
  expect((await findAccessibilityViolations(tab)).join()).toMatch(/light: label at pagewire-inspector,.*dark: label/s);
  await tab.evaluate('sessionStorage.clear()');
  await tab.reload();
  await expect.poll(() => texts('.connection')).toEqual(['Locked']);
  await expectNoFaults('Locked');
});

describe.each([
  ['Firefox', launchFirefox],
  ['a visible Chromium', () => launchVisibleChromium({ defaultViewport: null })],
])('in %s', (_, launch) => {
  test('a tool is filled in and called, a question is answered, and both are in the log', async () => {
    const within = await launch();
    onTestFinished(() => within.close());
    const view = await open({ tool: 'order', within });
    await view.type('note', 'one\ntwo');
    await view.type('count', '1,5');
    await view.call();
    await expect.poll(view.complaint).toContain('not a number');
    await view.retype('2');
    await view.expectToSend({ note: 'one\ntwo', count: 2 }, () => view.call({ count: 2 }));
    const [first, second] = [await view.asked(1), await view.asked(2)];
    await view.click('.consent button', 'Allow once', { count: 2 });
    await view.click('.consent button', 'Refuse');
    expect([await first.status(), await second.status(), await received()]).toEqual([200, 403, [{ sum: 1 }]]);
    await view.show('Calls');
    await expect
      .poll(async () => (await view.texts('.timeline summary code')).filter((name) => name !== 'seen').slice(0, 3))
      .toEqual(['pay', 'pay', 'order']);

    // Neither has WebMCP, so in a developer's own page it is the page library that refuses.
    const scripts =
      '<script src="/dist/pagewire.page.js"></script><script type="module" src="/dist/inspector.js"></script>';
    const html = toolPage(`onload = () => { ${TOOLS} }`, `${scripts}<pagewire-inspector></pagewire-inspector>`);
    const own = await open({ link: site.page(html), within });
    await own.show('Findings');
    await expect
      .poll(async () => (await own.texts('.padded .findings')).join())
      .toMatch(/add to cart.*refuses its name/);
  });
});
