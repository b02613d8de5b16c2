// What the browser shows outside a page, a step's answer for a prompt, and an address that is a file.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { useAgent } from '../support/connection-modes.js';
import { withLimits } from '../support/limits.js';
import { launchVisibleChromium } from '../support/other-browsers.js';
import { native, script, tool } from '../support/pages.js';
import { BROWSER_FLAGS, connectMcp, runPagewire, textOf } from '../support/pagewire.js';
import { startSite } from '../support/site.js';
import { scratchFolder } from '../support/temporary-folder.js';
import { click, sharedAgent, withPageAccess } from './steps.js';

const site = await startSite();
afterAll(site.close);

const PRINTED = 'The page asked to print. pagewire showed no print dialog';
const SAY = script(
  `const say = (text) => document.body.append(text + '. '); onafterprint = () => say('Back from printing');`,
);
const button = (name, code) => `<button onclick="${code}">${name}</button>`;
const file = (name, more) =>
  site.page({
    type: 'text/csv',
    body: 'tea,tins',
    headers: { 'content-disposition': `attachment; filename=${name}` },
    ...more,
  });
const redirectTo = (location) => site.page({ status: 302, headers: { location }, body: '' });
const lockedPage = (server) =>
  server.page(({ headers }, response) => {
    const isKnown = headers.authorization === `Basic ${btoa('ana:s3cret')}`;
    const challenge = { 'www-authenticate': 'Basic realm="Staff"' };
    response.writeHead(isKnown ? 200 : 401, { 'content-type': 'text/html', ...(!isKnown && challenge) });
    response.end(isKnown ? 'Staff only' : '');
  });

const PRINT_BUTTONS =
  SAY +
  button('Page', 'print()') +
  button('Command', `document.execCommand('print')`) +
  button(
    'Frame',
    `const { contentWindow: view } = document.body.appendChild(document.createElement('iframe'));
     view.document.write('Receipt'); view.document.close(); view.onafterprint = onafterprint; view.print()`,
  );

async function expectSilentPrinting(agent) {
  for (const name of ['Page', 'Command', 'Frame']) {
    const text = await agent.act(click(name));
    expect(text, name).toContain(PRINTED);
    expect(text, name).toContain('Back from printing');
  }
}

describe('in a headless browser', () => {
  const folder = scratchFolder();
  const agent = sharedAgent(['--downloads', folder, '--allow-site', 'localhost:*', '--allow-site', '127.0.0.1:*'], {
    reusesTab: true,
  });
  const navigate = (to) => agent.call('webmcp_navigate', { to });

  test('a step answers the first prompt that it opens, and no answer repeats the text', async () => {
    await agent.visit(
      SAY +
        button('Rename', `say('Is right: ' + (prompt('New name') === 'Zoë 7'))`) +
        button('Later', `fetch('/').then(() => say('Length ' + prompt('Empty?', 'default').length))`) +
        button('Twice', `say(prompt('First') + ' and ' + prompt('Second'))`) +
        button('Delete', `say('Confirmed: ' + confirm('Sure?'))`),
    );
    const renamed = await agent.act({ ...click('Rename'), answer: 'Zoë 7' });
    expect(renamed).toContain('Is right: true');
    expect(renamed).toContain('The page asked "New name" in a prompt dialog. It got the "answer" of the step.');
    expect(renamed).not.toMatch(/Zoë|Cancel|not used/);
    expect(await agent.act({ ...click('Later'), answer: '' })).toContain('Length 0');
    const twice = await agent.act({ ...click('Twice'), answer: 'one' });
    expect(twice).toContain('one and null');
    expect(twice).toMatch(/"Second" in a prompt dialog\. pagewire answered Cancel\. .*"answer"/);

    const unused = await agent.act({ ...click('Delete'), answer: 'yes' }, click('Twice'));
    expect(unused).toContain('Confirmed: false. null and null');
    expect(unused).toContain('The click step on "Delete" opened no prompt() dialog, so its "answer" was not used.');
  });

  test("a prompt that the page opens by itself does not get a step's answer", async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    const poll = agent.site.page((_, response) => released.then(() => response.end()));
    const save = agent.site.page((_, response) => release() ?? response.end());
    const ask = `new EventSource('${poll}').onerror = ({ target }) => { target.close(); say('Own ' + prompt('Still there?')); }`;
    await agent.visit(SAY + script(ask) + button('Save', `navigator.sendBeacon('${save}')`));
    const text = await agent.act({ ...click('Save'), answer: 'mine' }, { do: 'wait', value: 'Own null' });
    expect(text).toContain('its "answer" was not used');
  });

  test("a prompt of another origin's frame does not get the answer", async () => {
    const frame = site.page(
      script(`onmessage = () => parent.postMessage('Got ' + prompt('Key?'), '*')`),
      site.otherSite,
    );
    await agent.visit(
      `${SAY}${script('onmessage = ({ data }) => say(data)')}<iframe src="${frame}"></iframe>${button('Ask', `frames[0].postMessage('', '*')`)}`,
    );
    const text = await agent.act({ ...click('Ask'), answer: 'mine' }, { do: 'wait', value: 'Got null' });
    expect(text).toContain('its "answer" was not used');
  });

  test("permissions, choosers and links to applications are told, and a page's own print is left alone", async () => {
    const requests = {
      'the location': 'new Promise((...ends) => navigator.geolocation.getCurrentPosition(...ends))',
      notifications: 'Notification.requestPermission().then((state) => Promise.reject(state))',
      'the microphone': 'navigator.mediaDevices.getUserMedia({ audio: true })',
      'the content of the clipboard': 'navigator.clipboard.readText()',
      'a place to save a file': 'showSaveFilePicker()',
      'a passkey or security key': 'navigator.credentials.get({ publicKey: { challenge: new Uint8Array(16) } })',
    };
    await agent.visit(
      SAY +
        script(`function print(text) { say(text); }`) +
        Object.entries(requests)
          .map(([name, code]) => button(name, `${code}.catch(() => say('Without ${name}'))`))
          .join('') +
        button('Own', `window.print('Own words')`) +
        '<a href="pagewire-test:join?key=1">Join</a>',
    );
    for (const name of Object.keys(requests))
      expect(await agent.act(click(name), { do: 'wait', value: `Without ${name}` })).toMatch(
        new RegExp(`The page asked for (permission to use )?${name}`),
      );
    const own = await agent.act(click('Own'));
    expect(own).toContain('Own words');
    expect(own).not.toContain(PRINTED);
    expect(await agent.act(click('Join'), click('Own'))).toContain(
      'a pagewire-test: address, which is for another application',
    );
  });

  test('a server that wants a password is told for a request and a page, and no answer repeats one', async () => {
    const url = lockedPage(agent.site);
    await agent.visit(
      `${SAY}${button('Request', `fetch('${url}')`)}${button('Other', `say('Clicked')`)}<a href="${url}">Staff</a>`,
    );
    expect(await agent.failure(click('Request'), click('Other'))).toContain(
      `A request to ${agent.site.origin} has no response`,
    );
    await navigate('reload');
    expect(await agent.act(click('Staff'))).toContain('The page did not open. The server wants a name and a password.');
    const refused = textOf(await navigate(url.replace('//', '//ana:wrong-s3cret@')));
    expect(refused).toMatch(/wants a name and a password.*name:password@/);
    const admitted = textOf(await navigate(url.replace('//', '//ana:s3cret@')));
    expect(admitted).toContain('Staff only');
    const later = [await agent.text('webmcp_list_pages'), await agent.text('webmcp_read_console')];
    expect([refused, admitted, ...later].join()).not.toContain('s3cret');
  });

  test('an address that is a file is a download, and the tab keeps its page', async () => {
    await agent.visit('Exports');
    const unknownType = site.page({ type: 'application/x-stock', body: 'tea,tins' });
    for (const url of [file('stock.csv'), unknownType, redirectTo(file('moved.csv'))]) {
      const result = await navigate(url);
      expect(result.isError, textOf(result)).toBeFalsy();
      expect(readFileSync(/downloaded a file to (.*)/.exec(textOf(result))[1], 'utf8')).toBe('tea,tins');
    }
    const { isError, structuredContent } = await agent.open(file('opened.csv'));
    expect([Boolean(isError), structuredContent.download]).toEqual([false, { path: join(folder, 'opened.csv') }]);
    expect(await agent.pages()).toHaveLength(1);
    expect(await agent.read()).toContain('Exports');
  });

  test('a file from a site that is not allowed is refused, also after a redirect', async () => {
    const result = await agent.open(redirectTo(site.page({ type: 'application/zip', body: '' }, site.insecure)));
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(`leads to ${site.insecure}`)]);
  });

  test('a download that breaks off is an error', async () => {
    const url = site.page((_, response) => {
      response.writeHead(200, { 'content-type': 'application/zip', 'content-length': 100_000 });
      response.write('x'.repeat(4096), () => response.destroy());
    });
    const result = await navigate(url);
    expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining('failed or was canceled')]);
  });
});

test('a command waits for the slow download that its address is', async () => {
  const folder = scratchFolder();
  const url = site.page((_, response) => {
    response.writeHead(200, {
      'content-type': 'application/zip',
      'content-disposition': 'attachment; filename=big.zip',
    });
    response.write('x'.repeat(4096));
    // The download has to outlast the limit below.
    setTimeout(() => response.end('end'), 1500);
  });
  const env = { ...process.env, ...withLimits({ MAX_SETTLING_MS: 1000 }) };
  const { code, stdout } = await runPagewire(['read', url, '--downloads', folder, ...BROWSER_FLAGS], { env });
  expect(code).toBe(0);
  expect(stdout).toContain(`The page downloaded a file to ${join(folder, 'big.zip')}`);
  expect(readFileSync(join(folder, 'big.zip'), 'utf8')).toMatch(/end$/);
});

describe('in a browser with a window', () => {
  let browser;
  let agent;
  beforeAll(async () => {
    browser = await launchVisibleChromium({ webmcp: true, defaultViewport: null });
    const flags = ['--cdp', browser.wsEndpoint(), '--page-access', 'act'];
    agent = withPageAccess(await connectMcp(flags, { browserFlags: [] }));
  });
  afterAll(() => agent.close().finally(() => browser.close()));

  test('printing holds up no page: on load, in a step, in a tool and in a pop-up', async () => {
    const printsOnLoad = site.page(`${SAY}${script('print()')}`);
    const tools = native(tool('paper', `() => { print(); return 'went on'; }`));
    const popUp = `<a href="${printsOnLoad}" target="_blank">Pop-up</a>`;
    expect(textOf(await agent.open(site.page(PRINT_BUTTONS + popUp + tools + script('print()'))))).toContain(PRINTED);
    await expectSilentPrinting(agent);
    expect(await agent.text('paper')).toMatch(new RegExp(`went on\n${PRINTED}`));
    expect(await agent.act(click('Pop-up'))).toContain(PRINTED);
    await agent.act({ do: 'wait', value: 'Back from printing' });
  });

  test("a permission prompt is told and left to the person, and the person's own request is not touched", async () => {
    const url = site.page(
      SAY +
        button('Locate', 'navigator.geolocation.getCurrentPosition(say, say)') +
        button('Save', `showSaveFilePicker({ id: '?' }).catch(({ name }) => say(name))`),
    );
    await agent.open(url);
    expect(await agent.act(click('Locate'))).toContain('The browser asks the person in that tab');
    expect(await agent.act(click('Save'))).toContain('AbortError');
    const page = await (await browser.waitForTarget((target) => target.url() === url)).page();
    const state = await page.evaluate(
      `navigator.permissions.query({ name: 'geolocation' }).then(({ state }) => state)`,
    );
    expect(state).toBe('prompt');
    await page.bringToFront();
    await page.click('button + button');
    // Only the browser's own function finds fault with that id, and it does so without a dialog.
    await page.waitForFunction(`document.body.innerText.includes('TypeError')`);
    await page.waitForFunction(`String(print).includes('print')`);
  });
});

describe('through the extension', () => {
  const agent = useAgent('through the extension', site, ['--page-access', 'act']);

  test('a tool prints nothing, also in a tab without a debugger', async () => {
    await agent.open(site.page(native(tool('paper', `() => { print(); return 'went on'; }`))));
    expect(await agent.text('paper')).toMatch(new RegExp(`went on\n${PRINTED}`));
  });

  test('a step prints nothing, and answers its prompt', async () => {
    withPageAccess(agent);
    await agent.open(site.page(PRINT_BUTTONS + button('Rename', `say('Called ' + prompt('Name'))`)));
    await expectSilentPrinting(agent);
    expect(await agent.act({ ...click('Rename'), answer: 'Spring' })).toContain('Called Spring');
  });
});
