// The playground as a person uses it, in a browser of their own that pagewire can't debug.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { findAccessibilityViolations } from '../../support/accessibility.js';
import { textOf } from '../../support/pagewire.js';
import { differencesBetween, readAtRest } from '../../support/second-opinion.js';
import {
  activate,
  atStaticPage,
  eventually,
  LOAD,
  LONG_TIMEOUT,
  launchUserBrowser,
  NAME_PLUGIN,
  STATIC_PAGE,
  scratchFolder,
  shellIn,
  startPlayground,
} from './support.js';

const [folder, downloads] = [scratchFolder(), scratchFolder()];
let playground;
let agent;
let browser;
let page;
let shell;
/** The dialogs that the tab has shown, and the person's answer to them. */
const dialogs = { shown: [], answer: 'accept' };

async function openBrowser() {
  browser = await launchUserBrowser({
    defaultViewport: { width: 1400, height: 900 },
    downloadBehavior: { policy: 'allow', downloadPath: downloads },
    protocolTimeout: 300_000,
  });
  page = await browser.newPage();
  page.setDefaultTimeout(LONG_TIMEOUT.timeout);
  page.on('dialog', (dialog) => {
    dialogs.shown.push(dialog.type());
    dialog[dialogs.answer]();
  });
  shell = shellIn(page);
  await page.goto(atStaticPage(playground.link));
  await agent.useFirstSite();
  await agent.call('navigate', { path: STATIC_PAGE });
}

beforeAll(async () => {
  playground = await startPlayground(['--no-open']);
  agent = playground.agent;
  await openBrowser();
});
afterEach(async ({ task }) => {
  Object.assign(dialogs, { shown: [], answer: 'accept' });
  if (task.result.state !== 'fail') return;
  // The next test must not fail of what this one has left undone.
  await browser.close();
  await vi.waitUntil(async () => !(await agent.sites()).length, LONG_TIMEOUT);
  await openBrowser();
});
afterAll(async () => {
  await browser?.close();
  await playground?.close();
});

/** For a suite whose tests each go on where the last one ended. */
const stopAtFirstFailure = () =>
  beforeEach(({ task, skip }) => skip(task.suite.tasks.some(({ result }) => result?.state === 'fail')));

const KETTLE = '<?php\n/* Plugin Name: Kettle */\n';

async function activateKettle() {
  await agent.call('mkdir', { path: 'wp-content/plugins/kettle' });
  await activate(agent, 'kettle/kettle.php', KETTLE);
}

const activePlugins = async () =>
  JSON.parse(await agent.php(`${LOAD} echo json_encode(get_option('active_plugins'));`));

function zipOf(name, files) {
  const entries = Object.entries(files).map(([path, text]) => [`${name}/${path}`, strToU8(text)]);
  writeFileSync(join(folder, `${name}.zip`), zipSync(Object.fromEntries(entries)));
  return join(folder, `${name}.zip`);
}

async function upload(kind, zip) {
  await shell.go(`/wp-admin/${kind}-install.php`);
  await eventually(shell.siteText).toMatch(new RegExp(`no network.*Upload a zip with “Upload ${kind}”`, 'i'));
  await shell.click('.upload-view-toggle');
  await (await (await shell.site()).$('input[type=file]')).uploadFile(zip);
  await shell.click('[value="Install Now"]');
  await eventually(shell.siteText).toContain('installed successfully');
}

describe('a new site', () => {
  stopAtFirstFailure();

  test('a reload comes back to the same page, and asks nothing while the site has only been looked at', async () => {
    await shell.go('/wp-admin/');
    await shell.click('#menu-tools');
    await eventually(shell.path).toBe('/wp-admin/tools.php');
    await page.reload();
    await eventually(shell.siteText).toContain('Categories and Tags Converter');
    expect([await shell.path(), dialogs.shown]).toEqual(['/wp-admin/tools.php', []]);
    await agent.useFirstSite();
  });

  test('a notice goes when the person goes on', async () => {
    expect(await shell.notices()).toContain('so this is a new one');
    await shell.click('#menu-users');
    await eventually(shell.notices).toBe('');
    await shell.go('http://elsewhere.invalid/');
    await eventually(shell.notices).toContain('not within this site');
    await shell.press('Home');
    await eventually(shell.notices).toBe('');
  });
});

test('what is typed replaces the selected address, even if a page has arrived meanwhile', async () => {
  await shell.selectAddress();
  await agent.call('navigate', { path: STATIC_PAGE });
  expect(await shell.path()).toBe(STATIC_PAGE);
  await page.keyboard.type('/tea');
  expect(await shell.path()).toBe('/tea');
});

test.each(['/?p=1', '/wp-admin/edit.php', '/wp-admin/options-general.php'])(
  'the reading of %s agrees with what Chromium has laid out',
  async (path) => {
    await agent.call('navigate', { path });
    const read = async (input) => (await agent.raw('webmcp_read_page', input)).content[0].text;
    const { view, reading } = await vi.waitUntil(async () => readAtRest(await shell.site(), read), LONG_TIMEOUT);
    expect(view.controls.length).toBeGreaterThan(10);
    expect(differencesBetween(view, reading)).toEqual([]);
  },
);

describe('wp-admin', () => {
  test('Add Plugins says why it is empty, and an uploaded plugin is activated from the result', async () => {
    await upload('plugin', zipOf('kettle', { 'kettle.php': KETTLE }));
    await shell.click('a::-p-text(Activate Plugin)');
    await eventually(shell.siteText).toContain('Plugin activated');
    expect(await activePlugins()).toEqual(['kettle/kettle.php']);
  });

  test('the same for a theme, with another button of the result', async () => {
    await upload('theme', zipOf('plain', { 'style.css': '/* Theme Name: Plain */', 'index.php': 'Plain' }));
    await shell.click('a::-p-text(Go to Themes page)');
    await eventually(shell.path).toBe('/wp-admin/themes.php');
  });

  test('the Plugin File Editor keeps a change, and takes back one that is not PHP', async () => {
    const kettle = async () =>
      (await agent.call('read_file', { path: 'wp-content/plugins/kettle/kettle.php' })).contents;
    async function append(text) {
      await shell.click('.CodeMirror-code > :last-child');
      await page.keyboard.press('End');
      await page.keyboard.type(text);
      await shell.click('#submit');
    }
    await activateKettle();
    await shell.go('/wp-admin/plugin-editor.php?plugin=kettle/kettle.php');
    await shell.click('.file-editor-warning-dismiss');
    await append('echo null;');
    await eventually(shell.siteText).toContain('File edited successfully');
    expect(await kettle()).toContain('echo null;');
    await append(' if if');
    await eventually(shell.siteText).toMatch(/error on line 3.*syntax error/s);
    expect(await kettle()).not.toContain('if if');
  });

  test('after Log Out, the agent is still the admin and the person is not', async () => {
    await shell.go('/wp-admin/tools.php');
    await (await shell.site()).hover('#wp-admin-bar-my-account');
    await shell.click('#wp-admin-bar-logout a');
    await eventually(shell.siteText).toContain('You are now logged out');
    expect((await agent.call('request', { url: '/wp-json/wp/v2/users/me?_fields=name' })).text).toBe(
      '{"name":"admin"}',
    );
    expect((await agent.call('request', { url: '/wp-admin/tools.php', format: 'markdown' })).text).toContain('# Tools');
    await shell.press('Admin');
    await eventually(shell.path).toContain('/wp-login.php?redirect_to');
    await (await shell.site()).$eval('#loginform', (form) => {
      [form.log.value, form.pwd.value] = ['admin', 'password'];
    });
    await shell.click('#wp-submit');
    await eventually(shell.path).toBe('/wp-admin/');
  });
});

describe('errors', () => {
  const BREAKS_HEAD = `<?php /* Plugin Name: Broken */
    add_action('admin_head', function () { echo '<script>const tea = '; nope(); });`;
  beforeEach(activateKettle);

  test('a fatal error inside a script tag is shown, with a button that turns the plugin off', async () => {
    await agent.call('write_file', { path: 'wp-content/plugins/broken.php', contents: BREAKS_HEAD });
    await shell.go('/wp-admin/plugins.php');
    await shell.click('[aria-label="Activate Broken"]');
    await eventually(shell.notices).toMatch(/Fatal error.*undefined function nope\(\).*broken\.php on line 2/);
    expect(await findAccessibilityViolations(page)).toEqual([]);
    await shell.press('Turn this plugin off');
    await eventually(shell.notices).toMatch(/^Turned off: broken\.php/m);
    expect(await shell.notices()).not.toContain('Fatal error');
    expect(await shell.siteText()).toContain('Hello Dolly');
    expect(await activePlugins()).toEqual(['kettle/kettle.php']);
  });

  test('a tool does the same, and the list of calls shows what failed', async () => {
    await activate(agent, 'broken.php', BREAKS_HEAD);
    await agent.call('write_file', { path: 'wp-content/plugins/broken.php', contents: '<?php nope();' });
    expect(await agent.call('navigate', { path: '/' })).toMatchObject({
      phpErrors: [{ level: 'Fatal error', line: 1 }],
    });
    expect(await agent.call('request', { url: '/' })).toMatchObject({ httpStatusCode: 500 });
    await agent.call('execute_php', { code: LOAD });
    await eventually(() => shell.textIn('.agent summary.failed small')).toMatch(
      /^failed: exit 255\nfailed: HTTP 500\nfailed: HTTP 500/,
    );
    expect(await agent.failure('deactivate_plugins', { plugin: 'other' })).toContain(
      'These are: broken.php, kettle/kettle.php',
    );
    expect(await agent.call('deactivate_plugins', { plugin: 'broken' })).toEqual({
      deactivated: ['broken.php'],
      active: ['kettle/kettle.php'],
    });
    expect(await agent.call('navigate', { path: '/' })).toEqual({ url: '/' });
    await eventually(shell.notices).toBe('');
  });

  test("the agent reads the page and its console in the person's browser, and is told what it can't do there", async () => {
    const contents = `<!doctype html><h1>Tea</h1><button>Brew</button><iframe srcdoc="<a href=/>Inner</a>"></iframe>
      <script src="missing.js"></script><script>console.error('buried'); for (let n = 0; n < 1100; n++) console.log('tick');
      console.warn('%s cups', 2, { of: 'tea' }); nope()</script><input aria-label="Note" value="${'x '.repeat(1100)}oolong">`;
    await agent.call('write_file', { path: 'page.html', contents });
    await agent.call('navigate', { path: '/page.html' });
    const said = async (name, input = {}) => textOf(await agent.raw(name, input));
    expect(await said('webmcp_read_page')).toMatch(/\n# Tea\s+\[e\d+ button "Brew"\]\s+\[e\d+ link "Inner"/);
    expect(await said('webmcp_read_page', { query: 'oolong' })).toContain('x oolong"]');
    const logged = await said('webmcp_read_console');
    for (const line of [
      /\[error\] buried/,
      /messages that are no errors: 101\./,
      /\[warning\] 2 cups \{ of: 'tea' \}/,
      /\[error\] Uncaught ReferenceError: nope/,
      /404 to .*missing\.js/,
    ])
      expect(logged).toMatch(line);
    expect(await (await shell.site()).evaluate(() => [document.compatMode, document.scripts.length])).toEqual([
      'CSS1Compat',
      2,
    ]);
    expect(await said('webmcp_screenshot')).toContain('--headless or --browser');
    expect(await said('webmcp_emulate', { width: 375 })).toMatch(/^unavailable: .*a browser that pagewire launched/);
    expect(await said('webmcp_act', { steps: [{ do: 'click', target: 'Brew' }] })).toMatch(
      /failed.*--headless or --browser/,
    );
  });
});

describe('two sites', () => {
  stopAtFirstFailure();
  beforeAll(() => agent.call('write_file', { path: 'page.html', contents: '<h1>Tea</h1>' }));
  let first;
  let second;
  const shows = async (siteId, name, path) => {
    const inFrame = () => page.$eval('iframe', ({ contentDocument }) => contentDocument.location.pathname);
    await eventually(inFrame).toBe(`/scope:${siteId}${path.split('?')[0]}`);
    const inUrl = new URL(await page.evaluate(() => location.href)).searchParams.get('site');
    expect([await shell.textIn('.site.here b'), await shell.path(), inUrl]).toEqual([name, path, siteId]);
  };
  const choose = (name) => page.locator(`.site .name ::-p-text(${name})`).click();
  const EDITOR = '/wp-admin/post.php?post=1&action=edit';

  async function typeInEditor(text) {
    const canvas = await (await (await shell.site()).waitForSelector('[name=editor-canvas]')).contentFrame();
    await canvas.locator('.wp-block-post-title').click();
    await page.keyboard.type(text);
  }

  test('a double click on New site makes one', async () => {
    first = agent.siteId;
    await shell.press('New site', { count: 2, delay: 120 });
    await eventually(() => shell.textIn('.site.here b')).toBe('Site 2');
    await eventually(shell.siteText).toContain('My WordPress Website');
    const sites = await agent.sites();
    expect(sites.map(({ name }) => name)).toEqual(['Site 2', 'Site 1']);
    second = sites[0].siteId;
  });

  test('with two, a call has to name its site, or give its address', async () => {
    expect(await agent.failure('get_site_info', { siteId: undefined })).toMatch(
      new RegExp(`give a siteId: ${second}.*${first}`),
    );
    const { siteUrl } = await agent.call('get_site_info');
    const { url } = (await agent.sites())[1];
    const asked = [
      { siteId: undefined, url: `${siteUrl}/page.html` },
      { url: siteUrl },
      { url: `${url}&path=/page.html` },
      { url: `${siteUrl.replace('127.0.0.1', 'localhost')}/page.html` },
    ];
    for (const input of asked) expect(await agent.call('request', input)).toMatchObject({ httpStatusCode: 200 });
    expect(await agent.failure('request', { siteId: second, url })).toContain('not within this site');
    const inTab = await page.evaluate(async () => {
      const tool = (await document.modelContext.getTools()).find(({ name }) => name === 'playground_get_site_info');
      return JSON.parse(await document.modelContext.executeTool(tool, {}));
    });
    expect(inTab.siteUrl).toContain(second);
  });

  test("after the person has switched sites, one call of a plugin's tool is refused", async () => {
    for (const siteId of [first, second]) await activate(agent, 'site-name.php', NAME_PLUGIN, siteId);
    await agent.call('navigate', { siteId: first, path: '/' });
    await choose('Site 2');
    await shows(second, 'Site 2', '/');
    await eventually(agent.pluginTools).toEqual(['site_name']);
    expect(textOf(await agent.raw('site_name', {}))).toContain(`switched this tab from the site ${first} to ${second}`);
    expect((await agent.raw('site_name', {})).content[0].text).toBe('My WordPress Website');
    await agent.call('navigate', { siteId: first, path: '/page.html' });
    await choose('Site 2');
    await shows(second, 'Site 2', '/');
  });

  test('name, address and frame agree through Back and Forward', async () => {
    await shell.go(STATIC_PAGE);
    await shell.back();
    await shows(second, 'Site 2', '/');
    await shell.back();
    await shows(first, 'Site 1', '/page.html');
    expect(await agent.sites()).toMatchObject([{ siteId: first, isActive: true }, { isActive: false }]);
    await page.evaluate(() => history.forward());
    await shows(second, 'Site 2', '/');
  });

  test('who chooses to stay in an editor stays at once, under the right name', async () => {
    await shell.go(EDITOR);
    await typeInEditor('Only in the second');
    dialogs.answer = 'dismiss';
    await choose('Site 1');
    await eventually(() => dialogs.shown).toHaveLength(1);
    expect(await agent.failure('navigate', { siteId: first, path: '/' })).toContain('chose to stay');
    await shows(second, 'Site 2', EDITOR);
    expect([await page.$('[aria-busy=true], .cover'), await shell.notices()]).toEqual([null, '']);
  });

  test("one site sees none of the other's storage, which has its autosave", async () => {
    const inSite = async (work) => (await shell.site()).evaluate(work);
    const stored = () =>
      inSite(async () => [
        Object.keys(sessionStorage).filter((key) => key.includes('autosave')),
        localStorage.tea ?? null,
        document.cookie.includes('tea='),
        (await indexedDB.databases()).map(({ name }) => name),
      ]);
    await inSite(async () => {
      await wp.data.dispatch('core/editor').autosave({ local: true });
      localStorage.tea = 'green';
      Reflect.set(document, 'cookie', 'tea=green; path=/');
      await new Promise((opened) => Object.assign(indexedDB.open('tea'), { onsuccess: opened }));
    });
    const ofSecond = [['wp-autosave-block-editor-post-1'], 'green', true, ['tea']];
    expect(await stored()).toEqual(ofSecond);
    await choose('Site 1');
    await shows(first, 'Site 1', '/page.html');
    expect(dialogs.shown).toHaveLength(1);
    await eventually(shell.siteText).toBe('Tea');
    expect(await stored()).toEqual([[], null, false, []]);
    await agent.call('navigate', { siteId: second, path: STATIC_PAGE });
    expect(await stored()).toEqual(ofSecond);
  });

  test('Back to a site that was deleted shows no site', async () => {
    await choose('Site 1');
    await shows(first, 'Site 1', '/page.html');
    await shell.press('Delete Site 2');
    await shell.press('Delete');
    await eventually(agent.sites).toHaveLength(1);
    await shell.back();
    await eventually(shell.notices).toContain('has since been deleted');
    await eventually(() => shell.textIn('.cover')).toContain('No site is open');
    expect(await shell.textIn('.site.here')).toBe('');
  });
});

describe('keeping work', () => {
  const SPREAD_ADDRESS = `${LOAD} $url = home_url('/a.woff2'); $json = wp_json_encode(['src' => $url]);
    wp_insert_post(['post_type' => 'wp_font_face', 'post_title' => 'Font', 'post_content' => wp_slash($json)]);
    wp_insert_comment(['comment_post_ID' => 1, 'comment_content' => $url, 'comment_author_url' => $url]);
    wp_update_post(['ID' => 1, 'post_content' => $url]);
    wp_insert_term('Tea', 'category', ['description' => $url]);
    update_user_meta(1, 'tea', (object) ['next' => rawurlencode($url), 'path' => wp_make_link_relative($url)]);
    update_option('tea', ['é' => $url, 'inner' => serialize([$json, 'a";s:1:"']), 'other' => 'http://127.0.0.1:1/']);
    file_put_contents(WP_CONTENT_DIR . '/made.css', "@import '$url';");
    file_put_contents(WP_PLUGIN_DIR . '/broken.php', '<?php nope();'); update_option('active_plugins', ['broken.php']);`;

  test('a reload of a changed temporary site warns first', async () => {
    await agent.call('write_file', { path: 'work.txt', contents: 'Work' });
    // A browser asks only in a tab that has been clicked in.
    await page.click('h1');
    await eventually(() => shell.textIn('.site small')).toBe('Temporary, with changes');
    dialogs.answer = 'dismiss';
    await page.evaluate(() => void setTimeout(() => location.reload()));
    await eventually(() => dialogs.shown).toEqual(['beforeunload']);
    expect(await agent.sites()).toMatchObject([{ siteId: agent.siteId }]);
  });

  test('an import has no old address anywhere, even with a broken plugin, and is saved', async () => {
    const old = agent.siteId;
    await agent.php(SPREAD_ADDRESS);
    await shell.press('Export Site 1');
    await eventually(() => readdirSync(downloads)).toEqual(['Site 1.zip']);
    await shell.press('Delete Site 1');
    await shell.press('Delete');
    await eventually(agent.sites).toEqual([]);
    const [chooser] = await Promise.all([page.waitForFileChooser(), shell.press('Import zip')]);
    await chooser.accept([join(downloads, 'Site 1.zip')]);
    await eventually(agent.sites).toMatchObject([{ name: 'Site 1', storage: 'opfs' }]);
    await page.reload();
    await agent.useFirstSite();
    expect(dialogs.shown).toEqual([]);

    const count = `<?php echo substr_count(file_get_contents('/wordpress/wp-content/database/.ht.sqlite'), '${old}');`;
    expect(await agent.php(count)).toBe('0');
    await agent.call('deactivate_plugins');
    const read = `${LOAD} $tea = get_option('tea'); $meta = get_user_meta(1, 'tea', true);
      echo json_encode([$tea['é'], json_decode(unserialize($tea['inner'])[0])->src, rawurldecode($meta->next),
        json_decode(get_posts(['post_type' => 'wp_font_face', 'post_status' => 'any'])[0]->post_content)->src,
        get_post(1)->post_content, get_comments()[0]->comment_content, get_term_by('name', 'Tea', 'category')->description,
        explode("'", file_get_contents(WP_CONTENT_DIR . '/made.css'))[1], '${playground.url}' . $meta->path, $tea['other']]);`;
    const url = `${playground.url}/scope:${agent.siteId}/a.woff2`;
    expect(JSON.parse(await agent.php(read))).toEqual([...Array(9).fill(url), 'http://127.0.0.1:1/']);
  });
});
