import { imageSize } from 'image-size';
import { expect, onTestFinished, test } from 'vitest';
import { MAX_SCREENSHOT_PIXELS, MAX_SCREENSHOT_SIDE } from '../../src/automation/screenshot.js';
import { launchChromium } from '../support/chromium.js';
import { native, script, tool } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { click, fill, press, sharedAgent, withPageAccess } from './steps.js';

const agent = sharedAgent();
const consoleOf = async (mcp = agent) => (await mcp.said('webmcp_read_console')).replaceAll(agent.site.origin, '');

test("the console has all since the document's start, with objects, places and failed requests", async () => {
  const { site } = agent;
  site.routes.set('/broken.js', { type: 'text/javascript', body: '\nfunction count() { tins.length; }\ncount();' });
  const frame = site.page(script(`console.info('from afar')`), site.otherSite);
  await agent.visit(`${script(`const order = { id: 7, lines: [{ tea: 'Assam' }], seen: new Map([[1, 2]]) }; order.self = order;
      console.log('order', order, null, undefined, 3n); console.warn('%c%s has %d %o', 'color:red', 'Ana', 2, ['tins']);
      console.log({ get trap() { throw 1; } }); console.log('one\\n[error] two');
      for (let n = 0; n < 3; n++) console.error('again');
      Promise.reject({ code: 'no supplier' }); fetch('/gone', { method: 'POST' });`)}
    <script src="/broken.js"></script><iframe src="${frame}"></iframe>${native(tool('still_works'))}`);
  const text = await consoleOf();
  for (const part of [
    "[log] order { id: 7, lines: [ { tea: 'Assam' } ], seen: Map{ 1 => 2 }, self: [Circular] } null undefined 3n (/page-",
    "[warning] Ana has 2 [ 'tins' ]",
    '[log] Object',
    '[log] one\n  [error] two',
    "[error] Uncaught (in promise) { code: 'no supplier' }",
    'at count (/broken.js:2:20)',
    'status of 404 (Not Found) (/gone)',
    '[log] from afar',
  ])
    expect(text).toContain(part);
  expect(text).toMatch(/\[error\] again \S+ \(3 times\)/);
  expect(text).not.toContain('favicon');
  expect(await agent.said('still_works')).toBe('still_works ran');
  expect(await agent.pages()).toHaveLength(2);
  await agent.call('webmcp_navigate', { to: site.page('Quiet') });
  expect(await consoleOf()).toContain('(It is empty.)');
});

test('a flood of messages is cut to size, and errors stay', async () => {
  await agent.visit(
    script(
      `console.error('the cause'); for (let n = 0; n < 900; n++) console.log(n, 'x'.repeat(2000), Array(200).fill(n));`,
    ),
  );
  const text = await consoleOf();
  expect(text.length).toBeLessThan(30_000);
  expect(text).toMatch(/\(\d+ more are left out\.\)\n\[error\] the cause/);
  expect(text).toContain('[log] 899 ');
});

test('navigate goes to an address, back, forward and past the cache, and answers with the page', async () => {
  const { site } = agent;
  let edition = 0;
  const cached = site.page((_, response) =>
    response.writeHead(200, { 'cache-control': 'max-age=3600' }).end(`document.write('Edition ${++edition}'); fail();`),
  );
  const go = (to) => agent.text('webmcp_navigate', { to });
  await agent.visit(`<body><script src="${cached}"></script>`);
  expect(await go('back')).toMatch(/^invalid_input: This tab has no page to go back to/);
  expect(await go(' Reload ')).toMatch(/fail is not defined[\s\S]*Edition 2/);
  const second = site.page(`<h1>Second</h1>${native(tool('there'))}`);
  expect(await go(second.replace('http://', ''))).toMatch(/# Second[\s\S]*Tools there now: there/);
  expect(await go(`${second}#part`)).toContain(`${second}#part`);
  expect(await go('back')).toContain('# Second');
  expect(await go('back')).toContain('Edition 2');
  expect(await go('forward')).toContain('# Second');
  expect(await go('http://localhost:1/')).toMatch(/^unavailable: Can't open/);
  expect(await go('back')).toContain('# Second');
});

test('a page whose script never ends can be reloaded', async () => {
  await agent.visit(
    `<h1>Again</h1>${native(tool('spin', `() => void setTimeout(() => { navigator.sendBeacon('/spins'); for (;;); }, 1000)`))}`,
  );
  const spinning = new Promise((resolve) => agent.site.routes.set('/spins', (_, response) => resolve(response.end())));
  await agent.call('spin');
  await spinning;
  expect(await agent.text('webmcp_navigate', { to: 'reload' })).toMatch(
    /# Again[\s\S]*and was ended\.[\s\S]*Tools there now: spin/,
  );
});

/** The colour in the middle of a picture, by a browser's own decoder. */
async function middleOf(page, { data, mimeType }) {
  return page.evaluate(`(async () => {
    const image = await createImageBitmap(await (await fetch('data:${mimeType};base64,${data}')).blob());
    const canvas = new OffscreenCanvas(1, 1).getContext('2d');
    canvas.drawImage(image, -image.width / 2, -image.height / 2);
    return [...canvas.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((part) => Math.round(part / 255)).join('');
  })()`);
}

test.each([
  ['the page', (html) => html],
  ['a frame of another site', (html) => `<iframe src="${agent.site.page(html, agent.site.otherSite)}"></iframe>`],
])('a picture has nothing of a password that %s reveals', async (_, place) => {
  await agent.visit(
    place(`<input id="key" type="password" aria-label="Key"><input aria-label="Name">
      <button onclick="key.type = 'text'">Show</button>`),
  );
  async function pictureWith(key, name) {
    await agent.act(fill('Key', key), fill('Name', name), click('Show'));
    return (await agent.call('webmcp_screenshot')).content[0].data;
  }
  const first = await pictureWith('hunter2', 'Ana');
  expect((await pictureWith('swordfish', 'Ana')) === first).toBe(true);
  expect((await pictureWith('swordfish', 'Ben')) === first).toBe(false);
});

test('a tab behind others has its picture taken, again and again', async () => {
  const { page } = await agent.visit('<h1>Behind</h1>');
  await agent.visit('In front');
  for (let count = 0; count < 4; count++) {
    const [{ data, mimeType }] = (await agent.call('webmcp_screenshot', { page })).content;
    expect([mimeType, imageSize(Buffer.from(data, 'base64')).width]).toEqual(['image/jpeg', 1280]);
  }
});

test("in the person's own browser, nothing takes their tab's place, and a large screen is scaled down", async () => {
  // With this name it passes for one that has a window.
  const args = ['--user-agent=Chrome', '--window-size=2000,1200', '--force-device-scale-factor=2'];
  const browser = await launchChromium({ args, defaultViewport: null });
  onTestFinished(() => browser.close());
  const [theirs] = await browser.pages();
  await theirs.goto(agent.site.page(script(`self.changes = 0; document.onvisibilitychange = () => changes++;`)));
  const flags = ['--cdp', new URL(browser.wsEndpoint()).port, '--page-access', 'act'];
  const mcp = withPageAccess(await connectMcp(flags, { browserFlags: [] }));
  onTestFinished(mcp.close);

  await mcp.open(
    agent.site.page(`<body style="background:red"><input aria-label="Name"><div style="height:9000px"></div>
      <div id="it" style="height:200vh;display:grid;place-items:center end"><button onclick="it.style.background = 'blue'">Paint</button></div>`),
  );
  expect(await mcp.failure(press('Control+V', 'Name'))).toContain("The clipboard is the person's own");
  await mcp.act(fill('Name', 'Ana'), click('Paint'));
  const [image, ...texts] = (await mcp.call('webmcp_screenshot')).content;
  const { width, height } = imageSize(Buffer.from(image.data, 'base64'));
  const factor = /coordinates by (\d+\.\d+)/.exec(texts.map(({ text }) => text).join())?.[1];
  expect(Number(factor) * width).toBeCloseTo(await theirs.evaluate('innerWidth'), -1);
  expect(width).toBeLessThanOrEqual(MAX_SCREENSHOT_SIDE);
  expect(width * height).toBeLessThanOrEqual(MAX_SCREENSHOT_PIXELS);
  expect(width * height).toBeGreaterThan(0.9 * MAX_SCREENSHOT_PIXELS);
  expect(await middleOf(theirs, image)).toBe('001');
  expect(await theirs.evaluate('[document.visibilityState, changes]')).toEqual(['visible', 0]);
});
