import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { agentForTest } from '../../sources/relay/support.js';
import { native, script, tool } from '../../support/pages.js';
import { startServe } from '../../support/serve.js';
import { addAccount, frame, logIn, useExtension } from './support.js';

const COUNT = tool('count', '() => (window.runs = (window.runs ?? 0) + 1)');
const HANG = tool('hang', '(_, { signal }) => new Promise(() => { window.hangs = [...(window.hangs ?? []), signal] })');

describe('the extension', () => {
  const world = useExtension();

  async function start() {
    const page = await world.visit(native(COUNT, HANG));
    const agent = await world.user.connect();
    expect(await agent.names()).toEqual(['count', 'hang']);
    return { page, agent };
  }

  describe('and one agent', () => {
    const agent = world.useAgent();

    test('a call that needs the login works right after the worker was stopped, and no list changes', async () => {
      addAccount(world.site);
      await logIn(world.user, world.site.origin);
      await expect.poll(agent.names).toEqual(['orders']);
      await agent.call('webmcp_list_tools');
      const pages = await agent.pages();
      for (let round = 0; round < 3; round++) {
        await world.user.stopWorker();
        expect(await agent.text('orders')).toBe('Ana has 2 orders');
      }
      expect(await agent.pages()).toEqual(pages);
    });

    test('a call under way when the worker stops is not sent again', async () => {
      const page = await agent.visit(native(COUNT, HANG), ['count', 'hang']);
      const hanging = agent.text('hang');
      await page.waitForFunction('window.hangs');
      await world.user.stopWorker();
      expect(await hanging).toMatch(/^outcome_unknown: .*extension/);
      expect(await agent.text('count')).toBe('1');
      expect(await page.evaluate('hangs.map(({ aborted }) => aborted)')).toEqual([true]);
    });

    test("a frame that is replaced while the worker is stopped gets its predecessor's names, and a twin does not", async () => {
      const page = await agent.visit(frame(world.site.page(native(COUNT))), ['count']);
      const place = (how) =>
        page.$eval(
          'iframe',
          (old, method) => {
            const added = old.cloneNode();
            old[method](added);
            return new Promise((resolve) => added.addEventListener('load', () => resolve()));
          },
          how,
        );
      await world.user.stopWorker();
      // Paused, so that the old frame can't be heard from again before it is replaced.
      process.kill(agent.pid, 'SIGSTOP');
      await place('replaceWith').finally(() => process.kill(agent.pid, 'SIGCONT'));
      await expect.poll(() => agent.text('count')).toMatch(/^1\b/);
      expect(await agent.names()).toEqual(['count']);

      await place('after');
      await expect.poll(agent.names).toEqual(['count', 'count_2']);
      expect([await agent.said('count'), await agent.said('count_2')]).toEqual(['2', '1']);
    });

    test('a tab keeps its number when the browser refuses requests of a worker that it is stopping', async () => {
      await agent.visit(native(COUNT), ['count']);
      const [{ page }] = await agent.pages();
      const target = world.user.browser.targets().find((each) => each.url().endsWith('/worker.js'));
      const session = await target.createCDPSession();
      const run = (expression) => session.send('Runtime.evaluate', { expression, awaitPromise: true });
      await run(`globalThis.refused = new Promise((resolve) => {
      chrome.tabs.get = chrome.tabs.query = () => (setTimeout(resolve, 100), Promise.reject(new Error('No SW')));
    }), 0`);
      // The worker asks about a tab when another comes to the front.
      await world.user.browser.newPage();
      await run('refused');
      await session.detach();
      await world.user.stopWorker();
      expect(await agent.pages()).toMatchObject([{ page }]);
    });

    test('a discarded tab goes, and comes back when it is loaded again', async () => {
      await agent.open(world.site.page(native(COUNT)));
      const tabId = await world.user.evaluate(async () => {
        const [{ id }] = await chrome.tabs.query({ url: 'http://localhost/*' });
        return (await chrome.tabs.discard(id)).id;
      });
      await expect.poll(agent.pages).toEqual([]);
      await world.user.evaluate((id) => chrome.tabs.reload(id), tabId);
      await expect.poll(agent.names).toEqual(['count']);
      expect(await agent.said('count')).toBe('1');
    });

    test.each(['origin', 'otherSite'])('a page comes back from the cache, after one of %s', async (where) => {
      const page = await agent.visit(
        native(COUNT) + script('onpageshow = ({ persisted }) => { window.wasCached = persisted }'),
        ['count'],
      );
      expect(await agent.text('count')).toBe('1');
      await page.goto(world.site.page('Next', world.site[where]));
      await expect.poll(agent.names).toEqual([]);
      await page.goBack();
      expect(await page.evaluate('wasCached')).toBe(true);
      await expect.poll(agent.names).toEqual(['count']);
      expect(await agent.said('count')).toBe('2');
    });
  });

  test('an idle worker is not stopped, and is found at once by a pagewire that starts later', async () => {
    const worker = () => world.user.browser.targets().find((target) => target.url().endsWith('/worker.js'));
    const first = worker();
    // The browser stops a worker after 30 idle seconds, and no test can set that time.
    await sleep(35_000);
    expect(worker()).toBe(first);
    const agent = await world.user.connect();
    expect((await agent.open(world.site.page(native(COUNT)))).structuredContent.tools).toHaveLength(1);
  });

  test('pagewire and the browser can each start again', async () => {
    const { page, agent: first } = await start();
    const url = page.url();
    process.kill(first.pid, 'SIGKILL');
    const agent = await world.user.connect();
    expect(await agent.text('count')).toBe('1');

    await world.user.closeBrowser();
    expect(await agent.text('count')).toMatch(/^(unavailable|unknown_tool): /);
    expect(await agent.text('webmcp_list_pages')).toMatch(/"pages":\[\].*not connected/);
    await world.user.startBrowser();
    await agent.open(url);
    expect(await agent.said('count')).toBe('1');
  });

  test('open tabs come back after the extension is updated and reloaded', async () => {
    const { user } = world;
    const { page, agent } = await start();
    expect(await agent.text('count')).toBe('1');
    const inDeveloperMode = () => chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true });
    await user.inOwnPage((settings) => settings.evaluate(inDeveloperMode), 'chrome://extensions');
    await user.run('--page-access');
    const popup = await user.openPopup(page);
    await popup.press('Reload').catch(() => {});
    const reader = await user.connect(['--page-access', 'read']);
    await expect.poll(() => reader.text('webmcp_read_page')).toContain("The site's own tools");
    await expect.poll(agent.pages).toHaveLength(1);
    expect(await agent.said('count')).toBe('2');
  });

  test('a frozen tab keeps its tools listed, refuses calls, and runs none of them when it thaws', async () => {
    const { page, agent } = await start();
    const locks = () => page.evaluate(async () => (await navigator.locks.query()).held.length);
    await expect.poll(locks).toBe(1);
    const session = await page.createCDPSession();
    const hanging = agent.text('hang');
    await page.waitForFunction('window.hangs');
    await session.send('Page.setWebLifecycleState', { state: 'frozen' });
    expect(await hanging).toMatch(/^outcome_unknown: The browser froze/);
    expect(await agent.names()).toEqual(['count', 'hang']);
    expect(await agent.text('count')).toMatch(/^unavailable: .*frozen.*to the front/);
    await session.send('Page.setWebLifecycleState', { state: 'active' });
    await expect.poll(() => agent.said('count')).toBe('1');
    await agent.close();
    await expect.poll(locks).toBe(0);
  });

  test("two agents get their own answers, and one's call outlasts the other, which held the port", async () => {
    const page = await world.visit(
      native(tool('echo', '({ n }) => n'), tool('wait', '() => new Promise((resolve) => { window.finish = resolve })')),
    );
    const [first, second] = [await world.user.connect(), await world.user.connect()];
    const numbers = Array.from({ length: 100 }, (_, n) => `${n}`);
    const answers = numbers.map((n, index) => [first, second][index % 2].said('echo', { n }));
    expect(await Promise.all(answers)).toEqual(numbers);

    const waiting = second.said('wait');
    await page.waitForFunction('window.finish');
    await first.close();
    const third = await world.user.connect();
    expect(await third.said('echo', { n: 'third' })).toBe('third');
    await page.evaluate("finish('finished')");
    expect(await waiting).toBe('finished');
  });

  test('serve takes it too, also behind a pagewire that has only the relay', async () => {
    const { env, port } = world.user;
    await world.visit(native(COUNT));
    const relay = await agentForTest([], { port, env });
    const server = await startServe(['--extension', '--port', port], { env, browserFlags: [] });
    onTestFinished(server.close);
    expect((await server.invoke('count')).body).toMatchObject({ status: 'completed', output: 1 });
    expect(await relay.pages()).toEqual([]);
  });
});
