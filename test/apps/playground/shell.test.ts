import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { unzipSync } from 'fflate';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { textOf } from '../../support/pagewire.js';
import { freePort } from '../../support/site.js';
import {
  activate,
  atStaticPage,
  eventually,
  LONG_TIMEOUT,
  launchUserBrowser,
  NAME_PLUGIN,
  STATIC_PAGE,
  STATIC_PAGE_TEXT,
  scratchFolder,
  shellIn,
  startPlayground,
} from './support.js';

// The browser here is the person's own, and has no WebMCP.
const folder = scratchFolder();
const BLUEPRINT = {
  landingPage: STATIC_PAGE,
  steps: [{ step: 'writeFile', path: '/wordpress/from-link.txt', data: 'Run' }],
};
let port;
let playground;
let agent;
let browser;
let page;

async function openTab(url) {
  const tab = await browser.newPage();
  tab.setDefaultTimeout(LONG_TIMEOUT.timeout);
  tab.on('dialog', (dialog) => dialog.accept());
  await tab.goto(url);
  return tab;
}

const press = (label, tab = page) => shellIn(tab).press(label);
const textIn = (selector, tab = page) => shellIn(tab).textIn(selector);
const frameText = (tab) => shellIn(tab).siteText();
const read = async (path, siteId = agent.siteId) => (await agent.call('read_file', { path, siteId })).contents;
const write = (path, contents) => agent.call('write_file', { path, contents });
const linkTo = (siteId) => `${playground.bookmark}&site=${siteId}`;

beforeAll(async () => {
  port = await freePort();
  playground = await startPlayground(['--no-open', '--port', port]);
  agent = playground.agent;
  browser = await launchUserBrowser({
    defaultViewport: { width: 1280, height: 800 },
    downloadBehavior: { policy: 'allow', downloadPath: folder },
    protocolTimeout: 300_000,
  });
});
afterAll(async () => {
  await browser?.close();
  await playground?.close();
});

describe('connecting', () => {
  test('without a tab, the tools say which URL to open', async () => {
    const message = expect.stringContaining(`${playground.bookmark}&code=`);
    expect(await agent.call('list_sites')).toEqual({ connectedTabs: 0, sites: [], message });
    expect(await agent.failure('create_site')).toEqual(message);
  });

  describe('a tab that does not opt in', () => {
    let tab;
    beforeAll(async () => {
      const token = new URL(playground.link).searchParams.get('token');
      tab = await openTab(`${atStaticPage(`${playground.url}/?token=${token}`)}#${JSON.stringify(BLUEPRINT)}`);
    });
    afterAll(() => tab.close());

    const callOnPage = (name, input) =>
      tab.evaluate(
        async (name, input) => {
          const tool = (await document.modelContext.getTools()).find((each) => each.name === `playground_${name}`);
          return JSON.parse(await document.modelContext.executeTool(tool, input));
        },
        name,
        input,
      );
    const sites = async () => (await callOnPage('list_sites', {})).sites;

    test('stays apart, has the tools on its page, and asks before a Blueprint', async () => {
      const hasFile = async () => {
        const [{ siteId }] = await sites();
        return (await callOnPage('file_exists', { siteId, path: 'from-link.txt' })).exists;
      };
      await eventually(() => textIn('.sites li', tab)).toContain('Site 1');
      expect(await hasFile()).toBe(false);
      await press('Run it in a new site', tab);
      await eventually(hasFile).toBe(true);
      expect(await textIn('[role=status]', tab)).toBe('Not connected');
      expect((await agent.call('list_sites')).connectedTabs).toBe(0);
    });

    test('shows no site once the shown one is deleted, until the person chooses another', async () => {
      await eventually(sites).toMatchObject([{ name: 'Site 2', isActive: true }, { name: 'Site 1' }]);
      await tab.waitForSelector('.address[aria-busy=false]');
      await press('Delete Site 2', tab);
      await press('Delete', tab);
      await eventually(sites).toMatchObject([{ name: 'Site 1', isActive: false }]);
      await tab.locator('.site .name').click();
      await eventually(sites).toMatchObject([{ isActive: true }]);
    });
  });

  test('a tab that opts in connects, and refuses a Blueprint in its URL', async () => {
    page = await openTab(`${atStaticPage(playground.link)}#${JSON.stringify(BLUEPRINT)}`);
    await page.waitForSelector('progress');
    await agent.useFirstSite();
    await eventually(() => textIn('[role=alert]')).toMatch(/refused: this tab connects to an agent.*--blueprint/);
    expect((await agent.call('list_sites')).message).toContain('refused');
    expect(await agent.call('file_exists', { path: 'from-link.txt' })).toEqual({ exists: false });
    expect(await textIn('[role=status]')).toBe('Connected');
    await press('Dismiss');
  });

  test('the server gives away neither its token nor other files', async () => {
    const statusOf = async (path, headers) => (await fetch(playground.url + path, { headers })).status;
    expect(await statusOf('/bridge-token', { origin: 'http://elsewhere.invalid' })).toBe(403);
    expect(await statusOf('/playground/..%2Fcli.js')).toBe(404);
    expect(await page.evaluate(async () => (await fetch('/webmcp/tools')).status)).toBe(401);
  });
});

// test/tools/saved/wordpress.test.ts publishes a post in the block editor, which is too slow to load here too.
describe('the shell', () => {
  test("a plugin's tool is on the top page, and calls show as text", async () => {
    await activate(agent, 'site-name.php', NAME_PLUGIN);
    await shellIn(page).go('/hello-world/');
    await eventually(agent.pluginTools).toEqual(['site_name']);
    const names = await page.evaluate(async () => (await document.modelContext.getTools()).map(({ name }) => name));
    expect(names).toEqual(expect.arrayContaining(['site_name', 'playground_navigate']));
    expect((await agent.raw('site_name', {})).content[0].text).toBe('My WordPress Website');
    await agent.failure('read_file', { path: '<img src=x>' });
    await eventually(() => textIn('.agent summary')).toMatch(/^read_file<img src=x>failed\nsite_name\d/);
  });

  test('an endless loop ends at the time limit', async () => {
    await write('/wordpress/quick.html', 'Quick');
    await agent.call('navigate', { path: '/quick.html' });
    // The next timer of that length runs out early.
    await page.evaluate(() => {
      const original = setTimeout;
      window.setTimeout = (work, ms) => {
        if (ms === 30_000) window.setTimeout = original;
        return original(work, ms === 30_000 ? 300 : ms);
      };
    });
    const loop = await agent.failure('execute_php', { code: '<?php for (;;);' });
    expect(loop).toContain('time limit of 30 s');
    expect(await read('/wordpress/quick.html')).toBe('Quick');
  });

  // person.test.ts imports such a zip, and stored.test.ts chooses files that are none.
  test('a site is renamed and exported', async () => {
    await press('Rename Site 1');
    await page.locator('[aria-label=Name]').fill('Shop');
    await page.keyboard.press('Enter');
    await press('Export Shop');
    await eventually(() => readdirSync(folder)).toEqual(['Shop.zip']);
    const zip = join(folder, 'Shop.zip');
    expect(Object.keys(unzipSync(readFileSync(zip)))).toContain('wordpress/wp-content/plugins/site-name.php');
  });
});

describe('saved sites', () => {
  /** Makes the tab's storage fail in the middle of a transaction, or work again. */
  const breakStorage = (isBroken) =>
    page.evaluate((isBroken) => {
      window.put ??= IDBObjectStore.prototype.put;
      IDBObjectStore.prototype.put = function (value, key) {
        if (isBroken && key?.[1].endsWith('/b')) throw new DOMException('The disk is full', 'QuotaExceededError');
        return window.put.call(this, value, key);
      };
    }, isBroken);
  const writeBoth = (text) =>
    agent.try('execute_php', { code: `<?php foreach (['a', 'b'] as $n) file_put_contents("/tmp/$n", '${text}');` });

  test('an interrupted save leaves the last good copy, which survives a reload', async () => {
    await writeBoth('good');
    await breakStorage(true);
    expect(await agent.failure('save_in_browser')).toContain('its storage is full');
    expect(await agent.sites()).toMatchObject([{ storage: 'temporary' }]);
    await breakStorage(false);
    await press('Save Shop');
    await eventually(agent.sites).toMatchObject([{ storage: 'opfs' }]);

    await breakStorage(true);
    expect(textOf(await writeBoth('torn'))).toContain('did not store "Shop"');
    await eventually(() => textIn('[role=alert]')).toContain('did not store "Shop"');
    await page.reload();
    await eventually(() => frameText(page)).toBe('Quick');
    expect([await read('/tmp/a'), await read('/tmp/b')]).toEqual(['good', 'good']);
  });

  test('a site of a later format is listed, refused and left as it is', async () => {
    const later = { format: 3, id: 'later', name: 'Later', createdAt: 0 };
    const inStorage = (method, value) =>
      page.evaluate(
        async (method, value) => {
          const settled = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
          const database = await settled(indexedDB.open('pagewire-playground'));
          return settled(database.transaction('sites', 'readwrite').objectStore('sites')[method](value));
        },
        method,
        value,
      );
    await inStorage('put', later);
    expect(await agent.sites()).toMatchObject([{ name: 'Shop' }, { name: 'Later' }]);
    expect(await agent.failure('rename_site', { siteId: 'later', newName: 'x' })).toContain('Update pagewire');
    expect(await inStorage('get', 'later')).toEqual(later);
    await inStorage('delete', 'later');
  });

  test('the tab reconnects when pagewire starts again', async () => {
    await playground.close();
    await eventually(() => textIn('[role=status]')).toBe('Reconnecting');
    const { siteId } = agent;
    playground = await startPlayground(['--no-open', '--port', port]);
    agent = playground.agent;
    await agent.useFirstSite();
    expect(agent.siteId).toBe(siteId);
    expect(await read('/tmp/a')).toBe('good');
  });
});

describe('two tabs', () => {
  let second;

  test('a blocked pop-up is explained', async () => {
    // A click lets a page open one tab for a few seconds, and Puppeteer's evaluate counts as one.
    await page.evaluate(() => {
      window.open = () => null;
    });
    expect(await agent.failure('open_site_in_new_tab')).toMatch(/blocked the new tab.*site=/);
  });

  test('a call goes to the most recently active tab of the site', async () => {
    second = await openTab(atStaticPage(linkTo(agent.siteId)));
    await eventually(() => frameText(second)).toContain(STATIC_PAGE_TEXT);
    await eventually(() => agent.call('list_sites')).toMatchObject({ connectedTabs: 2, sites: [{ name: 'Shop' }] });
    await agent.call('navigate', { path: '/quick.html?second' });
    expect(await frameText(second)).toBe('Quick');
    await page.bringToFront();
    await page.click('h1');
    await eventually(() => agent.call('get_current_url')).toEqual({ url: '/quick.html' });
  });

  test('both write to one site, and nothing is lost', async () => {
    await write('/wordpress/count.php', "<?php echo file_put_contents('/tmp/count', 'x', FILE_APPEND);");
    const countUp = (tab) =>
      tab.evaluate(() => {
        const { fetch } = document.querySelector('iframe').contentWindow;
        return Promise.all(Array.from({ length: 10 }, () => fetch('/count.php', { method: 'PUT', body: 'x' })));
      });
    await Promise.all([countUp(page), countUp(second)]);
    expect(await read('/tmp/count')).toHaveLength(20);
  });

  test("a closed tab's calls settle, its temporary site goes, and the other tab goes on with the saved one", async () => {
    const { siteId } = await agent.call('create_site');
    await eventually(() => textIn('.site.here')).toContain('Site 1');
    const pending = [siteId, agent.siteId].map((id) =>
      agent.failure('execute_php', { siteId: id, code: '<?php sleep(29);' }),
    );
    for (const tab of [page, second]) {
      await tab.bringToFront();
      await eventually(() => textIn('.agent summary', tab)).toMatch(/execute_php<\?php sleep/);
    }
    await page.close();
    for (const failure of await Promise.all(pending)) expect(failure).toContain('may or may not have run');
    await eventually(() => agent.call('list_sites')).toMatchObject({ connectedTabs: 1, sites: [{ name: 'Shop' }] });
    expect(await read('/tmp/count')).toHaveLength(20);
    expect(await agent.call('navigate', { path: '/wp-admin/tools.php' })).toEqual({ url: '/wp-admin/tools.php' });
  });

  test('a tab takes over a saved site whose tab closes while it is opening that', async () => {
    // A paused tab keeps its locks and gives no answer, like a page that the person has just left.
    const session = await second.createCDPSession();
    await session.send('Debugger.enable');
    const paused = new Promise((resolve) => session.once('Debugger.paused', resolve));
    await session.send('Runtime.evaluate', { expression: 'setTimeout(() => { debugger; })' });
    await paused;
    const third = await openTab(atStaticPage(linkTo(agent.siteId)));
    await eventually(() => textIn('.cover', third)).toContain('Opening the site');
    await second.close();
    await eventually(async () => (await shellIn(third).notices()) || frameText(third)).toBeTruthy();
    expect(await shellIn(third).notices()).toBe('');
    await eventually(() => frameText(third)).toContain(STATIC_PAGE_TEXT);
  });
});

test('sites in two browsers are listed together, and each call finds its own', async () => {
  const otherBrowser = await browser.createBrowserContext();
  await (await otherBrowser.newPage()).goto(atStaticPage(playground.link));
  await eventually(agent.sites).toHaveLength(2);
  const { siteId } = (await agent.sites()).find(({ storage }) => storage === 'temporary');
  const hasCount = async (id) => (await agent.call('file_exists', { siteId: id, path: '/tmp/count' })).exists;
  expect([await hasCount(siteId), await hasCount(agent.siteId)]).toEqual([false, true]);
});
