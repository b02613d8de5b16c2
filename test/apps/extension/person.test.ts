// What the person sees and decides: the popup, the badge and the window of questions.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findAccessibilityViolations } from '../../support/accessibility.js';
import { launchChromium } from '../../support/chromium.js';
import { installExtension } from '../../support/extension.js';
import { native, ownRegistry, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';
import { addAccount, frame, logIn, useExtension } from './support.js';

const badgeOf = (user) =>
  user.evaluate(async () => {
    const [{ id: tabId }] = await chrome.tabs.query({ active: true });
    return chrome.action.getBadgeText({ tabId });
  });

test.each([true, false])(
  'a person logs in, allows the site in the popup, and the agent uses their login (WebMCP: %s)',
  async (webmcp) => {
    const [site, user] = await Promise.all([startSite(), installExtension({ webmcp })]);
    onTestFinished(() => user.close().finally(site.close));
    addAccount(site);
    const page = await logIn(user, site.origin);
    const agent = await user.connect();
    expect(await agent.text('webmcp_list_pages')).toMatch(/"pages":\[\].*none yet/);

    // The browser's yes alone allows nothing.
    await user.grant(site.origin);
    let popup = await user.openPopup(page);
    expect(await popup.text()).toMatch(/An agent is connected.*Agents can't see it/s);
    expect(await agent.pages()).toEqual([]);
    await popup.press('Allow this site');
    await expect.poll(agent.pages).toHaveLength(1);
    if (!webmcp) {
      await expect.poll(() => agent.text('webmcp_list_tools')).toContain('Ask the person to reload it');
      await popup.press('Reload page');
    }
    await expect.poll(agent.names).toEqual(['orders']);
    expect(await agent.said('orders')).toBe('Ana has 2 orders');
    await expect.poll(() => badgeOf(user)).toBe('1');
    await popup.close().catch(() => {});
    popup = await user.openPopup(page);
    await expect.poll(popup.text).toMatch(/orders\s+Lists your orders.*Latest calls\s+orders\s+done/s);

    // The choice outlasts the browser, and an update of the folder. Neither has to do with WebMCP, so once is enough.
    if (webmcp) return;
    await user.browser.close();
    await user.run('--page-access', 'read');
    await user.startBrowser();
    await expect.poll(() => agent.text('webmcp_list_pages')).toContain(site.origin);
  },
);

test('settings of version 1 are read, and those of a later one allow nothing', async () => {
  const user = await installExtension({ origins: ['https://a.example', 'https://b.example'] });
  onTestFinished(user.close);
  const agent = await user.connect();
  for (const [version, words] of [
    [1, 'are shared: https://b.example.'],
    [2, 'paused'],
  ]) {
    const settings = { version, sites: { 'https://a.example': false }, isPaused: false };
    await user.evaluate((stored) => chrome.storage.local.set(stored), { settings });
    await user.browser.close();
    await user.startBrowser();
    await expect.poll(() => agent.text('webmcp_list_pages')).toContain(words);
  }
});

describe('the popup', () => {
  const world = useExtension();

  test('Pause takes everything away at once, and a double click does not undo it', async () => {
    const page = await world.visit(native(tool('hang', '() => new Promise(() => { window.isHanging = true })')));
    const agent = await world.user.connect();
    await agent.pages();
    const hanging = agent.text('hang');
    await page.waitForFunction('window.isHanging');
    const popup = await world.user.openPopup(page);
    await popup.click('header button', { count: 2, delay: 150 });
    expect(await hanging).toMatch(/^outcome_unknown: /);
    expect(await agent.text('webmcp_list_pages')).toMatch(/"pages":\[\].*paused/);
    expect(await agent.text('webmcp_open_page', { url: page.url() })).toMatch(/^denied: .*paused/);
    await expect.poll(popup.text).toMatch(/Paused.*hang\s+no answer/s);
    await expect.poll(() => badgeOf(world.user)).toBe('off');
    await popup.press('Resume');
    await expect.poll(agent.names).toEqual(['hang']);
  });

  test('by keyboard, a site of the command is removed, runs none of our code, and is allowed again', async () => {
    const page = await world.visit(ownRegistry(tool('hello')));
    const agent = await world.user.connect();
    expect(await agent.names()).toEqual(['hello']);
    const popup = await world.user.openPopup(page);
    for (const key of ['Tab', 'Tab', 'Enter']) await popup.keyboard.press(key);
    await expect.poll(agent.pages).toEqual([]);
    await expect.poll(() => world.user.evaluate(() => chrome.scripting.getRegisteredContentScripts())).toEqual([]);
    await expect.poll(() => badgeOf(world.user)).toBe('');

    expect(await popup.evaluate('document.activeElement.textContent')).toBe('Allow this site');
    await popup.keyboard.press('Space');
    await expect.poll(agent.names).toEqual(['hello']);
    expect(await agent.said('hello')).toBe('hello ran');
  });

  test("a frame's site is offered, and what pages write stays text", async () => {
    const { site, user } = world;
    const markup = `({ name: 'x', description: '<img src=x><b>bold</b>', execute() {} })`;
    const page = await world.visit(
      ownRegistry(markup) + frame(site.page(ownRegistry(tool('pay')), site.otherSite), 'allow="tools"'),
    );
    const agent = await user.connect();
    expect(await agent.names()).toEqual(['x']);
    await user.grant(site.otherSite);
    const popup = await user.openPopup(page);
    await expect.poll(popup.text).toContain('<img src=x><b>bold</b>');
    await (await popup.waitForSelector('summary')).click();
    await popup.press(`Allow ${site.otherSite}`);
    await expect.poll(agent.names).toEqual(['pay', 'x']);
    await popup.press(`Remove ${site.otherSite}`);
    await expect.poll(agent.names).toEqual(['x']);
  });

  test('a page from before its site was allowed comes back from the cache with its tools', async () => {
    const site = await startSite();
    onTestFinished(site.close);
    const page = await world.user.visit(site.page(ownRegistry(tool('earlier'))));
    await page.goto(site.page(''));
    await world.user.grant(site.origin);
    const agent = await world.user.connect();
    await (await world.user.openPopup(page)).press('Allow this site');
    await expect.poll(agent.pages).toHaveLength(1);
    await page.goBack();
    await expect.poll(agent.names).toEqual(['earlier']);
  });

  test('Pause holds with a slip in the pairing', async () => {
    const file = join(world.user.folder, 'pairing.json');
    const text = readFileSync(file, 'utf8');
    onTestFinished(() => writeFileSync(file, text));
    writeFileSync(file, text.replace('"origins": [', '"origins": ["shop.example", null,'));
    const popup = await world.user.openPopup(await world.visit(''));
    const agent = await world.user.connect();
    for (const [button, count] of [
      ['Pause', 0],
      ['Resume', 1],
    ]) {
      await popup.press(button);
      await expect.poll(agent.pages).toHaveLength(count);
    }
  });

  test('it says how to connect, and when the folder has been updated', async () => {
    const popup = await world.user.openPopup(await world.visit(''));
    expect(await popup.text()).toContain(`pagewire mcp --extension --port ${world.user.port}`);
    await world.user.run('--allow-origin', 'shop.example');
    await expect.poll(popup.text).toMatch(/has been updated.\s+Reload/);
  });
});

describe('questions', () => {
  const world = useExtension();
  const agent = world.useAgent(['--confirm', 'consequential']);
  const PAY = native(
    tool('pay', '() => (window.paid = (window.paid ?? 0) + 1)', 'annotations: { destructiveHint: true }'),
  );
  const windows = () => world.user.browser.targets().filter((target) => target.url().endsWith('/consent.html'));
  /** The window takes no yes in its first moment. */
  const GUARD_MS = 700;

  const start = () => agent.visit(PAY + native(tool('look')), ['pay', 'look']);

  test('one yes is one call, and Escape is a no', async () => {
    const page = await start();
    expect(await agent.text('look')).toBe('look ran');
    const [first, second] = [agent.text('pay', { sum: 1 }), agent.text('pay', { sum: 2 })];
    const asking = await world.user.questionWindow();
    await expect.poll(asking.text).toMatch(new RegExp(`1 more waiting.*pay on ${world.site.origin}.*"sum": 1`, 's'));
    await asking.keyboard.press('Enter');
    await sleep(GUARD_MS);
    await asking.click('.primary', { count: 2, delay: 100 });
    expect(await first).toBe('1');
    await expect.poll(asking.text).toMatch(/^(?!.*more waiting).*You said yes.*"sum": 2/s);
    await asking.keyboard.down('Escape').catch(() => {});
    expect(await second).toMatch(/^denied: .*said no/);
    expect(await page.evaluate('paid')).toBe(1);
    await expect.poll(windows).toEqual([]);
  });

  test('a question that is withdrawn under the pointer leaves its place empty', async () => {
    const page = await start();
    const stop = new AbortController();
    agent.call('pay', { sum: 1 }, { signal: stop.signal }).catch(() => {});
    const asking = await world.user.questionWindow();
    const second = agent.text('pay', { sum: 2 });
    await expect.poll(asking.text).toContain('"sum": 2');
    await asking.hover('.primary');
    stop.abort();
    await expect.poll(asking.text).toContain('No longer waiting');
    await sleep(2 * GUARD_MS);
    await asking.mouse.down();
    await asking.mouse.up();
    expect(await findAccessibilityViolations(asking)).toEqual([]);
    await asking.click('.actions button', { count: 2 }).catch(() => {});
    expect(await second).toMatch(/^denied: .*said no/);
    expect(await page.evaluate('window.paid')).toBeUndefined();
  });

  test('closing the window refuses, and a caller that leaves takes its question away', async () => {
    const page = await start();
    const refused = agent.text('pay');
    await (await world.user.questionWindow()).close();
    expect(await refused).toMatch(/^denied: .*said no/);

    const stop = new AbortController();
    agent.call('pay', {}, { signal: stop.signal }).catch(() => {});
    await world.user.questionWindow();
    stop.abort();
    await expect.poll(windows).toEqual([]);
    expect(await page.evaluate('window.paid')).toBeUndefined();
  });

  test('a question goes with its page, and is put only to the browser that has that', async () => {
    const args = [`--load-extension=${world.user.folder}`];
    const other = await launchChromium({ args, ignoreDefaultArgs: ['--disable-extensions'] });
    onTestFinished(() => other.close());
    const page = await start();
    await (await other.newPage()).goto(world.site.page(''));
    await expect.poll(agent.pages).toHaveLength(2);
    const paying = agent.text('pay');
    await world.user.questionWindow();
    await sleep(GUARD_MS);
    expect(other.targets().filter((target) => target.url().endsWith('/consent.html'))).toEqual([]);
    await page.reload();
    expect(await paying).toMatch(/^denied: .*its page went/);
    await expect.poll(windows).toEqual([]);
  });

  test('a question outlasts the worker', async () => {
    await start();
    const paying = agent.said('pay');
    await world.user.questionWindow();
    const [first] = windows();
    await world.user.stopWorker();
    await expect.poll(() => windows().map((each) => each === first)).toEqual([false]);
    const asking = await world.user.questionWindow();
    await sleep(GUARD_MS);
    await asking.press('Allow once').catch(() => {});
    expect(await paying).toBe('1');
  });
});
