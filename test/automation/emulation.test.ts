// `webmcp_emulate`, and what a reading says of a page that scrolls sideways.
import fc from 'fast-check';
import { afterEach, describe, expect, test } from 'vitest';
import { PagewireError } from '../../src/core/errors.js';
import { parseSettings, repairEmulationInput } from '../../src/tools/page/emulation/arguments.js';
import { findDevice } from '../../src/tools/page/emulation/devices.js';
import { script } from '../support/pages.js';
import { findColors, pointOf, screenshot } from './pictures.js';
import { click, drag, fill, scroll, sharedAgent, wait } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });
const emulate = (input) => agent.text('webmcp_emulate', input);
/** Its pixel ratio is 1.25, and the browser draws far fewer pixels than for a phone of today. */
const PHONE = { device: 'LG Optimus L70' };
const VIEWPORT = '<meta name="viewport" content="width=device-width, initial-scale=1">';

/** A button that shows the value of an expression, which may await. Each answer differs from the last. */
const probe = (name, expression) =>
  `<button id="${name}">${name}</button><p id="shown"></p>${script(`let count = 0;
    ${name}.onclick = async () => { shown.textContent = ''; shown.textContent = '${name} says ' + ${expression} + ' #' + ++count; };`)}`;
async function ask(name) {
  const answer = await agent.act(click(name), wait(`${name} says`));
  return new RegExp(`${name} says (.*) #`).exec(answer)[1];
}
const POSITION = `await new Promise((resolve) => navigator.geolocation.getCurrentPosition(({ coords }) => resolve(coords.latitude), ({ message }) => resolve(message)))`;
const PERMISSION = `(await navigator.permissions.query({ name: 'geolocation' })).state`;

describe('in a browser', () => {
  afterEach(() => emulate({ reset: true }));

  test('settings add up, reach a frame of another site, last over navigations, and end at reset', async () => {
    const { site } = agent;
    const facts = `[...['prefers-color-scheme: dark', 'prefers-reduced-motion: reduce', 'pointer: coarse'].map((query) => matchMedia('(' + query + ')').matches),
      navigator.language, (1.5).toLocaleString(), new Date(0).getHours(), /iPhone/.test(navigator.userAgent), await (await fetch('/language')).text()].join(' ')`;
    site.routes.set('/language', ({ headers }, response) => response.end(headers['accept-language'].slice(0, 5)));
    const page = (frameOrigin) =>
      `${VIEWPORT}${probe('outer', facts)}<iframe src="${site.page(probe('inner', facts), frameOrigin)}"></iframe>`;
    const both = async () => [await ask('outer'), await ask('inner')];
    await agent.visit(page(site.otherSite));
    const own = await both();
    await emulate({ device: 'iphone 15', colorScheme: 'Dark', reducedMotion: true });
    expect(await emulate({ locale: 'de_de', timezone: 'asia/tokyo', width: 0, device: '' })).toContain(
      'iPhone 15, 393 by 659, pixel ratio 3, with touch; dark color scheme; reduced motion; locale de-DE; time zone Asia/Tokyo. To end all of it, give reset: true.',
    );
    const emulated = Array(2).fill('true true true de-DE 1,5 9 true de-DE');
    expect(await both()).toEqual(emulated);
    await agent.visit(page(site.origin), site.otherSite);
    expect(await both()).toEqual(emulated);
    expect(await emulate({ reset: true })).toContain('emulates nothing.\nReload for');
    expect(await both()).toEqual(own);
  });

  test("a size holds in its own tab only, and the answer has what the page's layout changes", async () => {
    const html = `<style>@media (width > 400px) { nav { display: none } }</style><nav>Small menu</nav>${probe('size', `innerWidth + 'x' + innerHeight`)}`;
    const { page } = await agent.visit(html);
    const own = await ask('size');
    expect(await emulate({ width: '375', height: 700 })).toMatch(/a window 375 by 700[\s\S]*changed:\nSmall menu/);
    await agent.visitInNewTab(html);
    expect(await ask('size')).toBe(own);
    await emulate({ page, height: 500 });
    expect(await ask('size')).toBe('375x500');
    await emulate({ device: 'desktop' });
    expect(await ask('size')).toBe(own);
  });

  test('offline reaches frames and workers, and a slow network delays requests', async () => {
    const { site } = agent;
    const request = `await fetch('/language').then(() => 'online', () => 'offline')`;
    site.routes.set('/worker.js', { type: 'text/javascript', body: `onmessage = async () => postMessage(${request})` });
    const facts = `[navigator.onLine, ${request}, await new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); worker.postMessage(0); })]`;
    const withWorker = (name) => script(`worker = new Worker('/worker.js')`) + probe(name, facts);
    const { url } = await agent.visit(
      `${withWorker('outer')}<iframe src="${site.page(withWorker('inner'), site.otherSite)}"></iframe>`,
    );
    const both = async () => [await ask('outer'), await ask('inner')];
    expect(await both()).toEqual(Array(2).fill('true,online,online'));
    expect(await emulate({ offline: true })).toMatch(/navigations: offline\./);
    expect(await both()).toEqual(Array(2).fill('false,offline,offline'));
    expect(await agent.text('webmcp_navigate', { to: `${url}?again` })).toContain('If webmcp_emulate made it so');
    await emulate({ network: 'slow' });
    // The browser holds a response back for at least the latency, however fast or busy the machine is.
    await agent.visit(probe('timing', `(performance.getEntriesByType('navigation')[0].responseEnd > 500)`));
    expect(await ask('timing')).toBe('true');
  });

  test('a position comes with the permission, for each site that the tab goes to, and only while it is set', async () => {
    const { site } = agent;
    await agent.visit(probe('position', POSITION));
    expect(await emulate({ geolocation: { latitude: 52.5, longitude: -13.4 } })).toContain('position 52.5,-13.4.');
    expect(await ask('position')).toBe('52.5');
    await agent.visit(script(`early = (async () => ${POSITION})()`) + probe('position', 'await early'), site.otherSite);
    expect(await ask('position')).toBe('52.5');
    await agent.visit(probe('permission', PERMISSION));
    expect(await ask('permission')).toBe('granted');
    await emulate({ reset: true });
    expect(await ask('permission')).toBe('prompt');
  });

  test('a setting that the browser refuses changes nothing', async () => {
    const { page } = await agent.visit(
      `<button onclick="window.open('${agent.site.page(probe('size', 'innerWidth'))}')">Open</button>`,
    );
    await emulate({ timezone: 'Asia/Tokyo' });
    await agent.act(click('Open'));
    const own = await ask('size');
    expect(await emulate({ timezone: 'Europe/Rome', width: 300 })).toMatch(
      /keeps the emulation that it had\. Another tab/,
    );
    expect(await ask('size')).toBe(own);
    expect(await emulate({})).toContain('emulates nothing');
    await emulate({ page });
  });

  test.each([
    ['without a viewport tag', '', 'laid out 980 CSS pixels wide'],
    ['that is wider than the screen', VIEWPORT, 'scrolls sideways'],
  ])('on a phone, steps, points and pictures agree on a page %s', async (_, head, words) => {
    const inner = agent.site.page(`<button onclick="this.after('Inner was hit')">Inner</button>`, agent.site.otherSite);
    const html = `${head}<input aria-label="Name"><div style="width:900px;height:2500px"></div>
      <div style="margin-left:600px;width:300px"><iframe src="${inner}" width="200"></iframe><p draggable="true">Tin</p>
      <button aria-label="Far" onclick="this.after('Far was hit')" ondragover="return false" ondrop="this.after('Dropped')"
        style="width:80px;height:80px;border:0;background:red"></button></div>
      <div style="height:900px"></div><div style="width:900px;height:30px;background:blue"></div>`;
    await agent.visit(html);
    expect(await emulate(PHONE)).toContain(words);
    const answer = await agent.act(fill('Name', 'Ana'), click('Inner'), click('Far'), drag('Tin', 'Far'));
    for (const part of ['Inner was hit', 'Far was hit', 'Dropped']) expect(answer).toContain(part);
    const [shot, element] = [await screenshot(agent), await screenshot(agent, { target: 'Far' })];
    const [{ red }, ofElement] = await findColors(agent, shot, element);
    expect(ofElement.red.width).toBeGreaterThan(element.width - 4);
    expect(await agent.act(click(pointOf(shot, red)))).toMatch(/is on \[e\d+ button "Far"\]/);
    await agent.act(scroll(undefined, 'bottom'), scroll(undefined, 'down'));
    const [end, whole] = [await screenshot(agent), await screenshot(agent, { full: true })];
    const [ofEnd, ofLastTile] = await findColors(agent, end, whole.pictures.at(-1));
    expect(ofEnd).toHaveProperty('blue');
    expect(ofLastTile.blue.width).toBeGreaterThan(0.9 * whole.width);
  });

  test('on a phone a click is a tap, which reaches nothing but its target, and a step pans sideways', async () => {
    await emulate(PHONE);
    await agent.visit(`${VIEWPORT}<p style="width:700px;height:9px"></p>
      <button onclick="this.after('Clicked by ' + event.pointerType + event.detail)">Click</button>
      <button ontouchend="event.preventDefault(); this.after('Touched')">Touch</button>
      <p><button onpointerup="this.remove()">Vanish</button><button onclick="this.after('Stray')">Remove all</button></p>
      <p id="pan"></p>${script(`visualViewport.onscroll = () => { pan.textContent = 'Panned to ' + Math.round(visualViewport.pageLeft) }`)}`);
    expect(await agent.act(click('Click'), click('Click'), click('Touch'))).toMatch(
      /(Clicked by touch1 ?){2}.*Touched/s,
    );
    const failure = await agent.failure(click('Vanish'));
    expect(failure).toContain('got no click');
    expect(failure).not.toContain('Stray');
    await agent.act(scroll(undefined, 'right'), wait('Panned to 3'), scroll(undefined, 'left'), wait('Panned to 0'));
  });

  test('a reading names what makes a page scroll sideways', async () => {
    const wide = 'width:600px;height:9px';
    const cases = [
      [
        `<main><table id="prices" class="grid w-[600px]" style="${wide}"><td>Tea`,
        'e table#prices.grid.w-[600px], 600 px wide.',
      ],
      [`<div class="card"><div><img style="${wide}">`, 'e img in div.card, 600 px wide.'],
      [`<p class="link">${'x'.repeat(200)}`, 'the content of e p.link, which ends at'],
      [
        `<aside class="menu" style="position:absolute;left:300px;width:200px">Menu`,
        'e aside.menu, 200 px wide, ends at 500 px.',
      ],
      [
        `<div style="display:grid"><section class="item"><div><p class="chart" style="${wide}">`,
        'e section.item, 600 px wide, and holds p.chart, 600 px wide.',
      ],
      [
        `<style>.rule::after { content: ''; display: block; ${wide} }</style><div><div class="rule">`,
        'the content of e div.rule,',
      ],
      [
        `<div style="overflow:auto"><p style="width:900px">A</p><b class="tip" style="position:absolute;${wide}">`,
        'edge: e b.tip, 600 px wide.',
      ],
      [
        `<body dir="rtl"><form class="order" style="${wide}"><input name="id"><input name="getAttribute">`,
        'e form.order, 600 px wide.',
      ],
      [`<div style="overflow:auto"><p style="${wide}">A</div><p style="position:fixed;${wide}">B`],
      [`<body style="overflow-x:hidden"><p style="${wide}">A`],
    ];
    await agent.visit('');
    await emulate({ width: 375, height: 600 });
    for (const [html, cause] of cases) {
      const source = JSON.stringify(`<style>body { margin: 0 }</style>${html}`);
      await agent.call('webmcp_evaluate', { script: `void (document.documentElement.innerHTML = ${source})` });
      const reading = (await agent.read()).replace(/\be\d+ /g, 'e ');
      if (cause) expect(reading).toMatch(/The page scrolls sideways: it is \d+ px wide in a window of 375 px/);
      if (cause) expect(reading).toContain(cause);
      else expect(reading).not.toContain('sideways');
    }
  });

  test.each([
    [{ device: 'iPhone 99' }, /No device is named "iPhone 99".*iPhone 15 Pro/],
    [{ locale: 'german' }, /is no locale.*de-DE/],
    [{ timezone: 'Mars/Base' }, /is no timezone.*Europe\/Berlin/],
    [{ geolocation: '91,0' }, /latitude from -90 to 90/],
    [{ width: 1e6 }, /4000/],
  ])('%j is refused with the fix', async (input, words) => {
    expect(await emulate(input)).toMatch(new RegExp(`^invalid_input: .*${words.source}`, 's'));
  });
});

test('a device is found by its kind, in any spelling, and turned on its side', () => {
  expect(findDevice(' PIXEL-5 ').name).toBe('Pixel 5');
  expect(findDevice('phone landscape').name).toBe('iPhone 15 landscape');
});

test('any text is a setting or an error about the input, and any position is read back', () => {
  fc.assert(
    fc.property(fc.constantFrom('locale', 'timezone', 'geolocation'), fc.string({ minLength: 1 }), (key, text) => {
      try {
        expect(parseSettings({ [key]: text })).toHaveProperty(key);
      } catch (error) {
        expect(error).toBeInstanceOf(PagewireError);
      }
    }),
  );
  const degrees = (most) => fc.integer({ min: -most * 1e4, max: most * 1e4 }).map((count) => count / 1e4);
  fc.assert(
    fc.property(degrees(90), degrees(180), (latitude, longitude) => {
      const geolocation = { latitude, longitude };
      expect(parseSettings(repairEmulationInput({ geolocation }))).toEqual({ geolocation });
    }),
  );
});
