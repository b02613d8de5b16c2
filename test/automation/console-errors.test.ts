// The browser forgets all but a document's latest 1,000 messages, and all at console.clear(). No error goes with them.
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { script } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { click, sharedAgent } from './steps.js';

const agent = sharedAgent();
const consoleOf = (mcp = agent) => mcp.said('webmcp_read_console');
const errorsIn = (text) => text.match(/^\[error\] .*/gm) ?? [];
const FLOOD = `for (let n = 0; n < 1100; n++) console.info('tick');`;

/** Goes wrong in each way as it loads, and then runs `after`. */
const failing = (name, after) =>
  `${script(`console.error('${name} logged'); console.assert(false, '${name} asserted');
    Promise.reject(new Error('${name} rejected'));
    const late = Promise.reject(new Error('${name} handled'));
    addEventListener('error', (event) => event.message.includes('excused') && event.preventDefault());`)}
  ${script(`throw new TypeError('${name} thrown')`)}${script(`throw new Error('${name} excused')`)}
  <script src="/${name}-missing.js"></script>
  ${script(`setTimeout(() => { late.catch(() => {}); setTimeout(() => { ${after}; console.error('${name} last') }, 20) }, 20)`)}`;

test.each([
  ['a flood', FLOOD],
  ['console.clear()', 'console.clear()'],
])('every kind of error, in every frame, outlasts %s and is there once', async (_, after) => {
  const { site } = agent;
  const frames = [site.page(failing('near', after)), site.page(failing('far', after), site.otherSite)];
  await agent.visit(failing('top', after) + frames.map((url) => `<iframe src="${url}"></iframe>`).join(''));
  const ways = [' logged', ' asserted', ' rejected', ' thrown', '-missing.js', ' last'];
  const expected = ['top', 'near', 'far'].flatMap((name) => ways.map((way) => name + way));
  const namesIn = (text) => errorsIn(text).map((line) => expected.find((each) => line.includes(each)) ?? line);
  await expect.poll(async () => namesIn(await consoleOf()).sort()).toEqual(expected.sort());
  expect(errorsIn(await consoleOf()).join()).not.toContain('times)');
});

test("pagewire's own work in a sandboxed frame is no error of the page", async () => {
  await agent.visit('<iframe sandbox srcdoc="<button>Inside</button>"></iframe>');
  expect(errorsIn(await agent.act(click('Inside')))).toEqual([]);
  expect(await consoleOf()).toMatch(/\[warning\] Blocked script execution.*pagewire's own work/);
});

test('a step tells of an error that it has buried, and only once', async () => {
  await agent.visit(`<button onclick="console.error('seen')">Early</button><button>Idle</button>
    <button onclick="console.error('buried'); reportError(new Error('reported')); ${FLOOD}">Bury</button>`);
  expect(errorsIn(await agent.act(click('Early')))).toEqual([expect.stringContaining('seen')]);
  expect(errorsIn(await agent.act(click('Bury'))).sort()).toEqual([
    '[error] Uncaught Error: reported',
    expect.stringContaining('buried'),
  ]);
  expect(errorsIn(await agent.act(click('Idle')))).toEqual([]);
  expect(await consoleOf()).toContain('messages that are no errors: 100.)');
  await agent.call('webmcp_navigate', { to: agent.site.page('Quiet') });
  expect(await consoleOf()).toContain('(It is empty.)');
});

test('of too many errors the first and the latest stay, and the rest are counted', async () => {
  await agent.visit(script(`for (let n = 0; n < 2000; n++) console.error('fault', n);`));
  const text = await consoleOf();
  for (const part of ['[error] fault 0 ', '[error] fault 1999 ', 'errors: 500.)']) expect(text).toContain(part);
});

test("recording runs none of a page's code, as the Runtime domain would", async () => {
  await agent.visit(`<p id="it">unnoticed</p>
    ${script(`Error.prepareStackTrace = () => (it.textContent = 'detected');
      console.error(new Error('logged'));`)}`);
  expect(await agent.read()).toBe('unnoticed');
});

test("in a tab that was the person's until now, the answer says that errors may be missing", async () => {
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const [theirs] = await browser.pages();
  await theirs.goto(agent.site.page(script(`console.error('the cause'); console.clear();`)));
  const flags = ['--cdp', new URL(browser.wsEndpoint()).port, '--page-access', 'act'];
  const mcp = await connectMcp(flags, { browserFlags: [] });
  onTestFinished(mcp.close);
  expect(await consoleOf(mcp)).toContain('(Earlier errors may be missing');
  await mcp.call('webmcp_navigate', { to: 'reload' });
  expect(await consoleOf(mcp)).toMatch(/\n\n\[error\] the cause/);
});
