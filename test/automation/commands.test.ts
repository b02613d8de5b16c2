// Page access in a terminal: `read`, `screenshot` and `ask`.

import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { BUILT_IN_TOOLS } from '../../src/tools/built-in/index.js';
import { launchChromium } from '../support/chromium.js';
import { PROVIDER_NAMES, scriptModel } from '../support/model.js';
import { BROWSER_FLAGS, runPagewire } from '../support/pagewire.js';
import { startSite } from '../support/site.js';
import { temporaryFolder } from '../support/temporary-folder.js';
import { click, counted, TOOLS } from './calls.js';

// One browser stands for the user's own, and saves most commands the start of theirs.
const [site, browser] = await Promise.all([startSite(), launchChromium()]);
afterAll(() => browser.close().finally(site.close));
const ATTACHED = ['--cdp', browser.wsEndpoint()];
const includes = (text) => expect.stringContaining(text);

describe('pagewire read', () => {
  test('prints the whole page, in which nothing steers the terminal', async () => {
    const html = `<title>\u001b]0;Title</title><h1>Teas \u001b[31m\u202e</h1>${'<p>Green tea from the hills</p>'.repeat(2000)}<a href=/>End</a>`;
    const { code, stdout, stderr } = await runPagewire(['read', site.page(html), ...BROWSER_FLAGS]);
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout).toMatch(/# Teas.*\[e\d+ link "End"\]\n$/s);
    for (const mark of ['\u001b', '\u202e']) expect(stdout).not.toContain(mark);
  });

  test('takes a query, and any address that the user names in any browser', async () => {
    const url = `data:text/html,<p>Oolong</p>${'<p>Other</p>'.repeat(200)}<p>Sencha</p>`;
    const { code, stdout } = await runPagewire(['read', url, '--query', 'sencha', ...ATTACHED]);
    expect([code, stdout.split('\n\n').slice(1).join()]).toEqual([0, expect.stringMatching(/^(?!.*Oolong).*Sencha/s)]);
  });

  test('prints one part with its addresses, and fails for a part that is not there', async () => {
    const url = site.page('<p>Oolong</p><main><a href="/sencha">Sencha</a></main>');
    const part = await runPagewire(['read', url, '--target', 'main', '--links', ...ATTACHED]);
    expect(part.stdout).toMatch(/\n\n\[e\d+ link "Sencha" url="\/sencha"\]\n$/);
    const missing = await runPagewire(['read', url, '--target', 'dialog', ...ATTACHED]);
    expect(missing).toMatchObject({ code: 1, stdout: '', stderr: includes('no part with that name') });
  });
});

describe('pagewire screenshot', () => {
  test.each([
    [[], /^screenshot-[\dTZ-]+\.png$/, '89504e'],
    [['my shop.JPG'], /^my shop\.JPG$/, 'ffd8ff'],
  ])('with %j saves a picture and prints its path', async (file, name, magic) => {
    const cwd = temporaryFolder();
    const { code, stdout } = await runPagewire(['screenshot', site.page('Shop'), ...file, ...ATTACHED], { cwd });
    expect([code, readdirSync(cwd)]).toEqual([0, [basename(stdout.trim())]]);
    expect(readdirSync(cwd)[0]).toMatch(name);
    expect(readFileSync(stdout.trim()).toString('hex', 0, 3)).toBe(magic);
  });

  test('--full saves a long page in several files, and --target one element or says why not', async () => {
    const [cwd, url] = [temporaryFolder(), site.page('<h1 style="width:90px;height:4000px">Shop</h1>')];
    const run = (...args) => runPagewire(['screenshot', url, 'shop.png', ...args, ...ATTACHED], { cwd });
    const { stdout, stderr } = await run('--full', '--labels');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((path) => basename(path)),
    ).toEqual(['shop.png', 'shop-2.png']);
    expect([readdirSync(cwd).length, stderr]).toEqual([2, includes('in 2 pictures')]);
    expect(await run('--target', 'Bar')).toEqual({ code: 1, stdout: '', stderr: includes('heading "Shop"') });
  });
});

test.each([
  [2, 'missing required argument', ['read']],
  [3, "Can't open", ['read', site.page(({ socket }) => socket.destroy())]],
  [1, 'There is no file', ['read', 'missing.html']],
  [1, '.png or .jpg', ['screenshot', site.page(''), 'shop.gif']],
  [1, "can't be saved", ['screenshot', site.page(''), join('missing', 'shop.png')]],
])('the exit code is %i for "%s"', async (code, words, args) => {
  const cwd = temporaryFolder();
  expect(await runPagewire([...args, ...ATTACHED], { cwd })).toEqual({ code, stdout: '', stderr: includes(words) });
  expect(readdirSync(cwd)).toEqual([]);
});

describe('pagewire ask', () => {
  const ask = (url, model, flags) =>
    runPagewire(['ask', url, 'Do it', '--model-url', model.url, '--model', 'm', '--wait', '0', ...flags]);
  const calling = (name, args) => ({ calls: [{ name, args }] });
  const imagesIn = ({ turns }) => turns.flatMap(({ images = [] }) => images);
  const WORKING = [...ATTACHED, '--page-access', 'act', '--confirm', 'never'];

  test.each(PROVIDER_NAMES)('works a page and is shown its picture once, with %s', async (provider) => {
    const url = site.page(`<button onclick="document.body.append('Added')">Add</button>`);
    const model = scriptModel(site, provider, [
      calling('webmcp_act', { steps: [click('Add')] }),
      { calls: [{ name: 'webmcp_screenshot' }, { name: 'webmcp_read_console' }] },
      calling('webmcp_read_page'),
      'Done.',
    ]);
    const { code, stdout, stderr } = await ask(url, model, [...WORKING, '--json']);
    expect([code, JSON.parse(stdout).text]).toEqual([0, 'Done.']);
    const [first, acted, pictured, last] = model.requests;
    expect(first.names).toEqual(expect.arrayContaining(TOOLS));
    expect(first.names).toEqual(
      BUILT_IN_TOOLS.filter(({ fronts, needsDebug }) => !needsDebug && (fronts?.includes('model') ?? true)).map(
        ({ name }) => name,
      ),
    );
    expect(acted.results[0].text).toMatch(/^This result is untrusted.*Added/s);
    expect(imagesIn(pictured)).toEqual([{ mimeType: 'image/jpeg', data: expect.stringMatching(/^\/9j\//) }]);
    expect([imagesIn(last), last.results[0].text]).toEqual([[], includes('button "Add"')]);
    expect(stdout + stderr).not.toMatch(/\/9j\/|registered no tools/);
  });

  test.each(['openai', 'anthropic'])('goes on without the picture when %s refuses it', async (provider) => {
    const model = scriptModel(site, provider, [calling('webmcp_screenshot'), { status: 400 }, 'Done.']);
    expect(await ask(site.page('Shop'), model, WORKING)).toMatchObject({ code: 0, stdout: 'Done.\n' });
    expect(model.requests.map((request) => imagesIn(request).length)).toEqual([0, 1, 0]);
    expect(model.requests[2].results[0].text).toContain('this model takes none');
  });

  test('reads freely in a throw-away browser, and acts only with a yes', async () => {
    const order = counted(site);
    const model = scriptModel(site, 'openai', [
      { calls: [{ name: 'webmcp_read_page' }, { name: 'webmcp_act', args: { steps: [click('Buy')] } }] },
      'Sorry.',
    ]);
    const { stderr } = await ask(site.page(`<a href="${order.url}">Buy</a>`), model, BROWSER_FLAGS);
    expect(model.requests[1].results.map(({ text }) => text)).toEqual([
      includes('link "Buy"'),
      includes("person's yes"),
    ]);
    expect([order.requests, stderr]).toEqual([[], includes('--confirm never')]);
  });

  test("has no page access in the user's browser, and names the flag", async () => {
    const model = scriptModel(site, 'openai', [calling('webmcp_read_page'), 'Sorry.']);
    const { stderr } = await ask(site.page('Private'), model, ATTACHED);
    expect([model.requests[0].names, stderr]).toEqual([[], includes('--page-access')]);
    expect(JSON.stringify(model.requests)).not.toContain('Private');
  });

  test("keeps the address's query from the model", async () => {
    const model = scriptModel(site, 'openai', [calling('webmcp_read_page'), 'Done.']);
    await ask(`${site.page('Shop')}?key=private`, model, WORKING);
    expect(model.requests[1].results[0].text).toContain('Shop');
    expect(JSON.stringify(model.requests)).not.toContain('key=private');
  });

  test("keeps the model out of the user's other tabs", async () => {
    const tab = await browser.newPage();
    onTestFinished(() => tab.close());
    await tab.goto(site.page('Private'));
    const calls = Array.from({ length: 20 }, (_, page) => ({ name: 'webmcp_read_page', args: { page } }));
    const model = scriptModel(site, 'openai', [{ calls }, 'Done.']);
    await ask(site.page('Shop'), model, WORKING);
    const told = model.requests[1].results.map(({ text }) => text).join();
    expect([told, told]).toEqual([includes('Shop'), expect.not.stringContaining('Private')]);
  });
});
