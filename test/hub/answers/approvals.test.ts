import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { createPagewire } from '../../../dist/index.js';
import { CHROMIUM, HEADLESS_TEST_FLAGS } from '../../support/chromium.js';
import { answerElicitations, ELICITING_CLIENT } from '../../support/elicitation.js';
import { startPagewire } from '../../support/node-api.js';
import { native, script, tool } from '../../support/pages.js';
import { BROWSER_FLAGS, runPagewire, textOf } from '../../support/pagewire.js';
import { MCP_CLIENTS, startServe } from '../../support/serve.js';
import { sharedBridge } from '../../support/shared-bridge.js';
import { startSite } from '../../support/site.js';

const site = await startSite();
afterAll(site.close);

const SHOP = `${script('const seen = [];')}${native(
  tool('seen', '() => seen.splice(0)'),
  tool('erase', `() => { seen.push('ran'); return confirm('Erase all?') && confirm('Really?') ? 'erased' : 'kept'; }`),
  tool('nag', `() => Array.from({ length: 7 }, () => confirm('Again?'))`),
)}<form toolname=mail tooldescription=Mails
  onsubmit="event.preventDefault(); seen.push(to.value); event.respondWith('sent to ' + to.value)">
  <input name=to type=email><button>Send</button></form>`;
const url = site.page(SHOP);
const ADA = { to: 'ada@example.com' };

let server;
beforeAll(async () => {
  server = await startServe([url]);
});
afterAll(() => server.close());

describe.each(Object.keys(MCP_CLIENTS))('the %s client asks its person', (kind) => {
  async function clientWith(...actions) {
    const client = await server.connect(kind, ELICITING_CLIENT);
    const call = async (name, input = {}) => textOf(await client.callTool({ name, arguments: input }));
    return { call, questions: answerElicitations(client, ...actions) };
  }

  test("each of a tool's dialogs, and the tool runs once", async () => {
    const { call, questions } = await clientWith('accept', 'accept', 'accept', 'decline');
    expect(await call('erase')).toMatch(/^erased\n.*"Erase all\?".*answered OK/);
    expect(await call('erase')).toMatch(/^kept\n.*\n.*"Really\?".*The person answered Cancel/);
    expect(await call('seen')).toBe('["ran","ran"]');
    expect(questions[0]).toBe(`During a call of "erase", ${site.origin} asks "Erase all?". Answer OK?\n{}`);
  });

  test('before a form is submitted in a headless browser', async () => {
    const { call, questions } = await clientWith('cancel', 'accept');
    expect(await call('mail', { to: 'no@example.com' })).toMatch(/not submitted.*\n.*said no/);
    expect(await call('mail', ADA)).toBe('sent to ada@example.com');
    expect(await call('seen')).toBe('["ada@example.com"]');
    expect(questions[1]).toMatch(/^Fill in and submit the form "mail" on .*ada@example\.com/s);
  });
});

test('with nobody to ask the answer is no, and names the flag', async () => {
  const pagewire = startPagewire();
  await pagewire.open(url);
  expect(await pagewire.call('erase')).toMatchObject({
    output: 'kept',
    notes: [expect.stringContaining('--accept-dialogs')],
  });
  expect(await pagewire.call('mail', ADA)).toEqual({
    status: 'awaiting_submission',
    notes: [expect.stringContaining('--submit-forms')],
  });
  expect((await pagewire.call('seen')).output).toEqual(['ran']);
});

describe("a program's approve", () => {
  let approve, pagewire;
  beforeAll(() => {
    const launch = { headless: true, browser: CHROMIUM, browserArgs: HEADLESS_TEST_FLAGS };
    pagewire = createPagewire({ ...launch, approve: () => approve() });
  });
  afterAll(() => pagewire.close());

  test('only true is a yes, and a page gets five questions a call', async () => {
    const answers = ['yes', true, new Error('broken'), true, true, true, true];
    approve = () => {
      const answer = answers.shift();
      if (answer instanceof Error) throw answer;
      return answer;
    };
    await pagewire.open(url);
    expect((await pagewire.call('nag')).output).toEqual([false, true, false, true, true, false, false]);
  });

  test('a call that is canceled while the person is asked gets Cancel, and its tab goes on', async () => {
    const stop = new AbortController();
    approve = () => new Promise(() => stop.abort());
    await pagewire.open(
      site.page(
        script('let answer;') +
          native(tool('ask', `() => { answer = confirm('Sure?'); }`), tool('answer', '() => answer')),
      ),
    );
    expect((await pagewire.call('ask', {}, { signal: stop.signal })).status).toBe('canceled');
    expect((await pagewire.call('answer')).output).toBe(false);
  });

  test("a frame of another origin can't get a yes by way of its parent's call", async () => {
    const frame = site.page(script(`onmessage = () => parent.postMessage(confirm('Subscribe?'), '*')`), site.otherSite);
    const execute = `() => new Promise((done) => { onmessage = ({ data }) => done(data); frames[0].postMessage(0, '*'); })`;
    approve = () => true;
    await pagewire.open(site.page(`<iframe src="${frame}"></iframe>${native(tool('ask', execute))}`));
    expect((await pagewire.call('ask')).output).toBe(false);
  });
});

describe("a site's developer", () => {
  const call = (address, name, input, flag) =>
    runPagewire(['call', address, name, JSON.stringify(input), flag, ...BROWSER_FLAGS]);

  test('accepts dialogs with one flag, which submits no form', async () => {
    expect((await call(url, 'erase', {}, '--accept-dialogs')).stdout).toMatch(/^erased\n/);
    expect((await call(url, 'mail', ADA, '--accept-dialogs')).stdout).toContain('not submitted');
  });

  test('submits a form with another, and the command fails if that is not valid', async () => {
    expect(await call(url, 'mail', ADA, '--submit-forms')).toMatchObject({
      code: 0,
      stdout: 'sent to ada@example.com\n',
    });
    const invalid = await call(url, 'mail', { to: 'ada' }, '--submit-forms');
    expect(invalid).toMatchObject({ code: 1, stderr: expect.stringMatching(/not submitted\. to: .*@/) });
  });
});

describe('--submit-forms', () => {
  const bridge = sharedBridge(['--submit-forms']);
  const POLYFILL = '<script src="/dist/pagewire.page.js" data-allow-insecure></script>';

  test('gives the answer of a polyfilled form, or why it is not valid', async () => {
    await bridge.visit(POLYFILL + SHOP, bridge.site.insecure);
    expect(await bridge.text('mail', ADA)).toBe('sent to ada@example.com');
    const invalid = await bridge.call('mail', { to: 'ada' });
    expect([invalid.isError, textOf(invalid)]).toEqual([true, expect.stringMatching(/not submitted\. to: .*@/)]);
  });

  test.each([
    ['native', 'origin'],
    ['polyfilled', 'insecure'],
  ])('follows a %s form to the next page', async (name, kind) => {
    const origin = bridge.site[kind];
    const next = bridge.site.page('<script type="application/ld+json">{"ok":true}</script>', origin);
    const form = `<form toolname=${name} tooldescription=Joins action="${next}"><input name=nick><button>Join</button></form>`;
    await bridge.visit(POLYFILL + form, origin);
    const lines = (await bridge.text(name, { nick: 'ada' })).split('\n');
    expect(lines.slice(0, 2)).toEqual(['[{"ok":true}]', `The page went to ${next}?nick=ada`]);
  });
});
