import { afterAll, describe, expect, test } from 'vitest';
import { counted } from '../../automation/calls.js';
import { launchChromium } from '../../support/chromium.js';
import { toolBench } from './support.js';

const OFF_SITE = 'is not among the sites that the user allowed with --allow-site';

describe('with --allow-site', () => {
  const bench = toolBench(({ site }) => ({ policy: { allowSites: [site.origin] } }));
  const { visit, run, failure, outcome } = bench;

  test('no helper, script or redirect leads to another site', async () => {
    const { url, requests } = counted(bench.site, '', bench.site.otherSite);
    const redirect = bench.site.page({ status: 302, headers: { location: url }, body: '' });
    await visit(`<a href="${url}" target=_blank>Away</a>`);
    for (const each of [url, redirect])
      for (const helper of ['gotoUrl', 'httpGet', 'newTab'])
        expect(await failure(({ helper, each }) => browser[helper](each), { helper, each })).toContain(OFF_SITE);
    expect(await failure(() => click('a'))).toContain(OFF_SITE);
    const { notes } = await outcome(
      ({ url }) => js((to) => location.assign(to), { arg: url }).then(() => waitMs(300)),
      { url },
    );
    expect(notes.join()).toContain(OFF_SITE);
    expect(requests).toEqual([]);
  });

  test("another site's frame and every site's cookies are out of reach", async () => {
    await visit(`<iframe src="${bench.site.page('', bench.site.otherSite)}"></iframe>`);
    const result = await run(async () => {
      const { root } = await cdp('DOM.getDocument');
      const { nodeId } = await cdp('DOM.querySelector', { nodeId: root.nodeId, selector: 'iframe' });
      const { frameId: targetId } = (await cdp('DOM.describeNode', { nodeId })).node;
      return [await iframeTarget(''), await js('1', { targetId }).catch(({ message }) => message)];
    });
    expect(result).toEqual([null, expect.stringContaining(OFF_SITE)]);
    expect(await failure(() => cdp('Storage.getCookies'))).toContain('--allow-site rules out');
  });

  test('a new tab may go to an allowed site, and the last tab is not closed', async () => {
    await visit('');
    const url = bench.site.page('<button onclick="document.title = 1">Go</button>');
    expect(
      await run(
        ({ url }) =>
          newTab(url)
            .then(() => click('button'))
            .then(() => js('document.title')),
        { url },
      ),
    ).toBe('1');
    const message = await failure(async () => {
      const home = await currentTab();
      for (const { targetId } of await listTabs()) if (targetId !== home.targetId) await closeTab(targetId);
      await closeTab();
    });
    expect(message).toContain('That is the last tab');
  });
});

describe('in an attached browser', async () => {
  const chromium = await launchChromium({ webmcp: true });
  afterAll(() => chromium.close());
  let approve = () => false;
  const bench = toolBench(() => ({ cdp: [chromium.wsEndpoint()], approve: () => approve() }));
  const { visit, run, failure } = bench;

  async function usersTab(url) {
    const page = await chromium.newPage();
    await page.goto(url);
    return page;
  }

  test("helpers work in a tab of the user's that is behind another, and in a new one", async () => {
    const form = bench.site.page(
      `<input><button onclick="document.title = document.querySelector('input').value">Go</button>`,
    );
    const users = await usersTab('chrome://new-tab-page');
    await users.goto(form);
    await visit('');
    await usersTab('about:blank');
    const { title, path } = await run(
      async ({ form }) => {
        const send = (text) => fillInput('input', text).then(() => click('button'));
        await switchTab((await listTabs()).find(({ url }) => url === form));
        await send('theirs');
        const path = await captureScreenshot('behind.png', false, 50);
        await newTab(form);
        await send('new');
        return { title: await js('document.title'), path };
      },
      { form },
    );
    expect([await users.title(), title, path]).toEqual(['theirs', 'new', `${bench.downloads}/behind.png`]);
  });

  test('a page of the browser is listed, but neither it nor a tab that could go back to it can be used', async () => {
    const users = await usersTab('chrome://version');
    await visit('');
    const message = await failure(async () => {
      const isOwn = ({ url }) => url.startsWith('chrome://version');
      if (!(await listTabs(false)).some(isOwn)) await switchTab((await listTabs()).find(isOwn));
    });
    expect(message).toContain('may not use a chrome: address');

    const url = bench.site.page('');
    await users.goto(url);
    const enter = async ({ url }) => switchTab((await listTabs()).find((tab) => tab.url === url));
    expect(await failure(enter, { url })).toContain('This tab can go back to a chrome: page');
  });

  test('the person is asked about a dialog, which pageInfo shows meanwhile', async () => {
    let agree;
    const agreed = new Promise((resolve) => (agree = resolve));
    approve = () => agreed;
    const url = bench.site.page((_, response) => response.end(agree(true)));
    await visit(`<button onclick="document.title = confirm('Delete?')">Delete</button>`);
    const result = await run(
      async ({ url }) => {
        const opening = waitForEvent('Page.javascriptDialogOpening');
        const clicking = click('button');
        await opening;
        const { dialog } = await pageInfo();
        await Promise.all([cdp('Page.handleJavaScriptDialog', { accept: true }), httpGet(url), clicking]);
        return [dialog, await js('document.title')];
      },
      { url },
    );
    expect(result).toEqual([{ type: 'confirm', message: 'Delete?' }, 'true']);
  });

  test('a tab is worked by one call at a time', async () => {
    const other = await visit('');
    await visit('');
    let refusal;
    const url = bench.site.page(async (_, response) => {
      refusal = await bench.pagewire.call('webmcp_read_page', { page: other.id }).catch((error) => error);
      response.end();
    });
    await run(
      ({ url, other }) =>
        listTabs()
          .then((tabs) => switchTab(tabs.find((tab) => tab.url === other)))
          .then(() => httpGet(url)),
      {
        url,
        other: other.url,
      },
    );
    expect(refusal.message).toContain('A custom tool of another tab is at work in this one');
    expect(await bench.pagewire.call('webmcp_read_page', { page: other.id })).toMatchObject({ status: 'completed' });
  });
});
