// Requests, scripts, mocks and emulation over the extension's debugger, and the popup's switch for them.
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { DEBUG_SWITCH_LABEL } from '../../../src/protocol/extension-link.js';
import { click, withPageAccess } from '../../automation/steps.js';
import { findAccessibilityViolations } from '../../support/accessibility.js';
import { native, script, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';
import { frame, useExtension } from './support.js';

const neighbour = await startSite();
afterAll(neighbour.close);
const world = useExtension({ flags: ['--page-access', 'debug'] });
const agent = withPageAccess(world.useAgent(['--page-access', 'debug']));

/** Every secret of these tests has this in it, and so has everything of a site that is not allowed. */
const HUSHED = /hushed|aHVzaGVk/;
const SAVE = `fetch('/save', { method: 'PUT', headers: { authorization: 'Bearer hushed-token' }, body: 'name=Teas&password=hushed-word' })`;
const button = (name, request) =>
  `<button onclick="${request}.then((r) => this.after('Status ' + r.status), () => this.after('Failed'))">${name}</button>`;
/** The request is in a file of its own, since the page's markup leaves the browser when it is read. */
const SAVE_BUTTON = `<script src="/save.js"></script>${button('Save', 'save()')}`;

beforeEach(() => {
  world.site.routes.set('/save.js', { type: 'text/javascript', body: `const save = () => ${SAVE};` });
  world.site.routes.set('/save', {
    status: 422,
    type: 'application/json',
    headers: { 'set-cookie': 'sid=hushed-cookie; HttpOnly', 'x-trace': 'trace-7' },
    body: '{"error":"region is required","got":"hushed-word, hushed-token, hushed-cookie"}',
  });
});

/** Resolves to a function that gives the messages with a pattern that the extension's worker has sent to pagewire since. */
async function recordLink() {
  const worker = await world.user.browser
    .targets()
    .find((target) => target.url().endsWith('/worker.js'))
    .worker();
  await worker.evaluate(() => {
    self.send ??= WebSocket.prototype.send;
    self.sent = [];
    WebSocket.prototype.send = function (text) {
      self.sent.push(text);
      self.send.call(this, text);
    };
  });
  return async (pattern) => (await worker.evaluate('sent')).filter((text) => pattern.test(text));
}

/** Presses the switch, and resolves once the agent is refused or not, as the switch says. */
async function setSwitch(page, isOn) {
  const popup = await world.user.openPopup(page);
  const box = await popup.waitForSelector(`::-p-aria([name="${DEBUG_SWITCH_LABEL}"][role="checkbox"])`);
  expect(await box.evaluate(({ checked }) => checked)).toBe(!isOn);
  await box.click();
  await popup.waitForSelector(`#debug-effect.${isOn ? 'warn' : 'muted'}`);
  return popup;
}

describe('with the switch off', () => {
  test('it is off at first, whatever the commands were given, and the refusal names it', async () => {
    await agent.visit('');
    const inputs = {
      webmcp_read_network: {},
      webmcp_evaluate: { script: '1' },
      webmcp_mock: { url: '*', status: 500 },
    };
    for (const [name, input] of Object.entries(inputs))
      expect(await agent.text(name, input)).toMatch(new RegExp(`^denied: .*"${DEBUG_SWITCH_LABEL}"`));
  });

  test('settings that were stored before there was a switch leave it off', async () => {
    const settings = { version: 1, sites: { 'https://removed.example': false }, isPaused: false };
    await world.user.evaluate((stored) => chrome.storage.local.set(stored), { settings });
    await world.user.stopWorker();
    await agent.visit('Teas');
    expect(await agent.read()).toContain('Teas');
    expect(await agent.text('webmcp_evaluate', { script: '1' })).toContain(DEBUG_SWITCH_LABEL);
  });

  test("a step and a page's tool get the reason of a failure, and no header or other body leaves the browser", async () => {
    const fine = world.site.page({ type: 'text/plain', body: 'hushed' });
    const away = neighbour.page({ status: 500, type: 'text/plain', body: 'hushed' });
    await agent.visit(
      SAVE_BUTTON +
        button('Load', `fetch('${fine}')`) +
        button('Away', `fetch('${neighbour.origin}/api').finally(() => fetch('${away}', { mode: 'no-cors' }))`) +
        native(tool('save', 'async () => (await save()).status')),
      ['save'],
    );
    const sent = await recordLink();
    expect(await agent.act(click('Save'))).toMatch(/PUT \/save 422: .*region is required/);
    expect(await agent.text('save')).toMatch(/PUT \/save 422: .*region is required/);
    expect(await agent.act(click('Load'))).toContain('Status 200');
    expect(await agent.act(click('Away'))).toMatch(new RegExp(`GET ${neighbour.origin}/… .*CORS`));
    expect(await sent(/hushed|trace-7|name=Teas/)).toEqual([]);
  });

  test('an error has its place in the original source', async () => {
    const map = { version: 3, sources: ['shop.ts'], names: [], mappings: 'AAIA' };
    const mapUrl = world.site.page({ type: 'application/json', body: JSON.stringify(map) });
    const code = world.site.page({
      type: 'text/javascript',
      body: `function pay() { null.price }\n//# sourceMappingURL=${mapUrl}`,
    });
    await agent.visit(`<script src="${code}"></script><button onclick="pay()">Pay</button>`);
    expect(await agent.act(click('Pay'))).toContain('shop.ts:5');
  });

  test('emulation and screenshots work, and the end of an emulation is told', async () => {
    await agent.visit(`<meta name="viewport" content="width=device-width"><button style="width:200px;height:50px">Buy</button>
      <div style="height:1500px"></div>${script("document.write(innerWidth, matchMedia('(prefers-color-scheme: dark)').matches)")}`);
    const settings = {
      device: 'phone',
      width: 375,
      colorScheme: 'dark',
      locale: 'de',
      timezone: 'UTC',
      network: 'online',
    };
    expect((await agent.call('webmcp_emulate', settings)).isError).toBeFalsy();
    expect(await agent.text('webmcp_navigate', { to: 'reload' })).toContain('375true');
    for (const input of [{ target: 'Buy' }, { full: true }, { labels: true }])
      expect((await agent.call('webmcp_screenshot', input)).content.map(({ type }) => type)).toContain('image');

    const other = await world.user.connect(['--page-access', 'read']);
    expect(await other.text('webmcp_read_page')).toContain('Buy');
    expect(await agent.text('webmcp_read_page')).toContain('ended its emulation');
  });
});

describe('with the switch on', () => {
  /** The person opens a page, and makes sure that the switch is on. */
  async function visit(content) {
    const page = await agent.visit(content);
    if ((await agent.call('webmcp_read_network')).isError) {
      await (await setSwitch(page, true)).close();
      await expect.poll(async () => (await agent.call('webmcp_read_network')).isError).toBeFalsy();
    }
    return page;
  }
  async function details(query) {
    const [request] = /^r\d+/m.exec(await agent.text('webmcp_read_network', { query })) ?? [];
    return agent.text('webmcp_read_network', { request });
  }

  test('a script runs, but not in a frame that is not allowed, and the popup lists it', async () => {
    const page = await visit(frame(neighbour.page('')) + script('window.stock = Promise.resolve(41)'));
    expect(await agent.text('webmcp_evaluate', { script: 'await stock + 1' })).toMatch(/\b42\b/);
    expect(await agent.text('webmcp_evaluate', { script: '1', frame: '1' })).toContain('The script was not run');
    const popup = await world.user.openPopup(page);
    await expect.poll(popup.text).toMatch(/Debugged the page\s+done/);
    expect(await findAccessibilityViolations(popup)).toEqual([]);
    await popup.close();
  });

  test('a request is shown whole, and no credential and nothing of other sites leaves the browser', async () => {
    const { site } = world;
    const open = { 'access-control-allow-origin': '*', 'x-own': 'hushed' };
    const away = neighbour.page({ type: 'text/plain', headers: open, body: 'hushed' });
    const redirect = site.page({ status: 302, headers: { location: `${away}?hushed` }, body: '' });
    const data = site.page({ type: 'application/json', body: '{"tea":"Sencha","access_token":"hushed-access"}' });
    const worker = site.page({
      type: 'text/javascript',
      body: `fetch('${data}?worker').then((r) => r.text()).then(() => postMessage(1))`,
    });
    const page = await visit(frame(neighbour.page('')) + frame(site.page('', site.otherSite)));
    const sent = await recordLink();
    for (const each of page.frames().slice(1))
      await each.evaluate(`fetch('/hushed').then(() => fetch('${data}?hushed', { mode: 'no-cors' })).then(() => 0)`);
    await page.evaluate(`(async () => {
      for (const response of [await ${SAVE}, await ${SAVE}, await fetch('${redirect}'), await fetch('${away}', { method: 'POST', body: 'hushed' })])
        await response.text();
      await new Promise((resolve) => { new Worker('${worker}').onmessage = resolve; });
    })()`);

    const whole = await details('save');
    expect(whole).toContain('authorization: Bearer (not logged)\n');
    expect(whole).toContain('\nname=Teas&password=(not logged)\n');
    expect(whole).toMatch(/\(left out\): cookies.*x-trace: trace-7.*region is required/s);
    expect(await details('?worker')).toContain('{"tea":"Sencha","access_token":"(not logged)"}');
    expect(await details('?worker')).toContain(`Sent from:\nat ${worker}:1:1`);
    expect(await details('302')).toContain(`location: ${neighbour.origin}/…`);
    expect(await details('POST')).toMatch(/\/… 200.*its site is not allowed in the extension/s);
    await page.evaluate(
      `new Promise((done) => { new WebSocket('ws://' + location.host + '/hushed').onclose = () => done(); })`,
    );
    await expect.poll(() => agent.text('webmcp_read_network')).toContain('WebSockets are left out');
    expect(await sent(HUSHED)).toEqual([]);

    await page.evaluate(
      `document.body.innerHTML = '<form method="post" action="/save?form"><input type="password" name="p"></form>'`,
    );
    await page.type('input', 'gr33n tea');
    await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
    await expect.poll(() => details('?form')).toContain('\np=(not logged)\n');
  });

  test('a mock answers requests to allowed sites only, and the person ends it with the switch', async () => {
    const away = neighbour.page({ type: 'text/plain', headers: { 'access-control-allow-origin': '*' }, body: '' });
    const page = await visit(SAVE_BUTTON + button('Away', `fetch('${away}')`));
    expect(await agent.text('webmcp_mock', { url: '*', status: 503 })).toContain('allowed in the extension');
    expect(await agent.act(click('Save'))).toMatch(/Status 503.*mock/s);
    expect(await agent.act(click('Away'))).toContain('Status 200');

    await (await setSwitch(page, false)).close();
    expect(await agent.text('webmcp_read_page')).toContain('ended its mocks');
    expect(await agent.act(click('Save'))).toContain('Status 422');
    expect(await agent.text('webmcp_mock')).toMatch(/^denied: /);
  });

  test('a tab that leaves the allowed sites and comes back has lost its mocks and emulation, which is told', async () => {
    const back = world.site.page('Back');
    const page = await visit('');
    await agent.call('webmcp_mock', { url: '*/save', status: 503 });
    await agent.call('webmcp_emulate', { colorScheme: 'dark' });
    await page.goto(neighbour.page(''));
    await page.goto(back);
    let answers = '';
    const told = async () => (answers += await agent.text('webmcp_list_pages'));
    for (const text of [back, 'ended its mocks', 'ended its emulation']) await expect.poll(told).toContain(text);
  });
});
