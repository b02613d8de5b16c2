// --allow-site and --allow-scheme hold for page access: for what is seen, what is touched, and where a tab goes.
import { describe, expect, test } from 'vitest';
import { native, tool } from '../support/pages.js';
import { textOf } from '../support/pagewire.js';
import { sharedBridge } from '../support/shared-bridge.js';
import { click, counted, held, referenceOf } from './calls.js';

const bridge = sharedBridge(['--allow-site', 'localhost'], { reusesTab: true });
const act = (...steps) => bridge.call('webmcp_act', { steps });
const go = (to) => bridge.call('webmcp_navigate', { to });
const read = () => bridge.text('webmcp_read_page');
const elsewhere = (html = 'Elsewhere') => counted(bridge.site, html, bridge.site.otherSite);
const redirectTo = (location) => bridge.site.page({ status: 302, headers: { location }, body: '' });

function expectRefusal(result, words = '--allow-site') {
  expect([result.isError, textOf(result)]).toEqual([true, expect.stringContaining(words)]);
}

describe('a frame of another site', () => {
  const SECRET = `<body style="margin:0;background:#f00">Frame secret <button>Pay</button> <input aria-label=Card>
    <script>console.error('Console secret')</script>`;
  async function visitFramed(html) {
    await bridge.visit(`${html}<script>addEventListener('load', () => document.body.append('Loaded'))</script>`);
    await act({ do: 'wait', value: 'Loaded' });
  }

  test('is not read, found by name, waited for or heard in the console', async () => {
    await visitFramed(`<iframe src="${elsewhere(SECRET).url}"></iframe><script>console.error('Own error')</script>`);
    const answers = [
      await read(),
      await bridge.text('webmcp_read_console'),
      textOf(await act(click('Pay'))),
      await bridge.text('webmcp_read_page', { query: 'ecret' }),
    ];
    expect(answers).toEqual([
      expect.stringContaining('which --allow-site leaves out'),
      expect.stringContaining('Own error'),
      expect.stringContaining('Nothing on the page has just that name'),
      expect.stringContaining('none'),
    ]);
    expect(answers.join()).not.toMatch(/secret|Card/);
  });

  test('gets no keys when it has the focus', async () => {
    await visitFramed(`<input aria-label=Own><iframe src="${elsewhere(SECRET).url}"></iframe>`);
    await act({ do: 'press', target: 'Own', value: 'Tab' });
    expectRefusal(await act({ do: 'press', value: 'Enter' }));
    expectRefusal(await act({ do: 'fill', value: '4242' }));
  });

  test('takes its references with it, when it has become one', async () => {
    const leave = `<button>Pay</button><script>onmessage = ({ data }) => (location = data)</script>`;
    const [later, other] = [held(bridge.site), elsewhere(SECRET)];
    await visitFramed(`<iframe src="${bridge.site.page(leave)}"></iframe>
      ${later.script(`frames[0].postMessage('${other.url}')`)}`);
    const reference = referenceOf(await read(), 'Pay');
    later.release();
    await expect.poll(read).toContain('which --allow-site leaves out');
    expectRefusal(await act(click(reference)), 'has gone');
  });

  test('is not in a screenshot', async () => {
    const frame = (url) => `<iframe style="border:0;width:100px;height:100px" src="${url}"></iframe>`;
    const own = bridge.site.page('<body style="background:#00f">');
    await visitFramed(`<body style="margin:0">${frame(elsewhere(SECRET).url)}${frame(own)}`);
    const [{ data, mimeType }] = (await bridge.call('webmcp_screenshot')).content;
    await bridge.visit(`<script>
      const image = Object.assign(new Image(), { src: 'data:${mimeType};base64,${data}' });
      image.onload = () => {
        const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d');
        canvas.drawImage(image, 0, 0);
        const { data } = canvas.getImageData(0, 0, image.width, image.height);
        const has = (strong, weak) => data.some((_, at) => at % 4 === 0 && data[at + strong] > 200 && data[at + weak] < 60);
        document.documentElement.append('Seen: red ' + has(0, 2) + ', blue ' + has(2, 0));
      }</script>`);
    await expect.poll(read).toContain('Seen: red false, blue true');
  });
});

describe('the other site gets no request', () => {
  test('from webmcp_navigate, directly or by a redirect', async () => {
    const other = elsewhere();
    await bridge.visit('Home');
    expectRefusal(await go(other.url));
    expectRefusal(await go(redirectTo(redirectTo(other.url))));
    expect([other.requests, await read()]).toEqual([[], expect.stringContaining('Home')]);
  });

  test("right after a call of the page's tool, which pauses the tab's requests for a while too", async () => {
    const other = elsewhere();
    const slow = tool('slow', '() => new Promise((done) => setTimeout(done, 50))');
    await bridge.visit(`Home <a href="${redirectTo(redirectTo(other.url))}">Go</a>${native(slow)}`);
    await bridge.call('slow');
    expectRefusal(await act(click('Go')), 'is not among the sites');
    expect([other.requests, await read()]).toEqual([[], expect.stringContaining('Home')]);
  });

  const framed = (html, origin) => `<iframe src="${bridge.site.page(html, origin)}"></iframe>`;
  test.each([
    ['a link', (url) => `<a href="${url}">Go</a>`],
    ['a link that redirects', (url) => `<a href="${redirectTo(url)}">Go</a>`],
    ['a form', (url) => `<form method=post action="${url}"><button>Go</button></form>`],
    ['a script', (url) => `<button onclick="location = '${url}'">Go</button>`],
    ['a link to a new tab', (url) => `<a target=_blank href="${url}">Go</a>`],
    ['a pop-up that redirects', (url) => `<button onclick="window.open('${redirectTo(url)}')">Go</button>`],
    ['a pop-up that is sent on', (url) => `<button onclick="window.open().location = '${url}'">Go</button>`],
    ['a link in a frame', (url) => framed(`<a href="${url}">Go</a>`)],
    ['a link into a frame', (url) => `<a target=inner href="${url}">Go</a><iframe name=inner></iframe>`],
    ['a link out of a frame', (url) => framed(`<a target=_top href="${url}">Go</a>`)],
    ['a link in a frame with its own process', (url) => `<iframe sandbox srcdoc='<a href="${url}">Go</a>'></iframe>`],
    [
      'a link that is opened in a new tab by keys',
      (url) => `<a href="${url}">Go</a>`,
      { do: 'press', target: 'Go', value: 'ControlOrMeta+Enter' },
    ],
  ])('from %s', async (_, html, step = click('Go')) => {
    const other = elsewhere();
    await bridge.visit(`Home ${html(other.url)}`);
    expectRefusal(await act(step), 'is not among the sites');
    expect([other.requests, await read()]).toEqual([[], expect.stringContaining('Home')]);
  });

  test('from going back', async () => {
    const [later, home] = [held(bridge.site), bridge.site.page('Home')];
    const leave = (url) => `<script>onload = () => setTimeout(() => (location = '${url}'))</script>`;
    const other = elsewhere(leave(home));
    const { page } = await bridge.visit(later.script(`location = '${other.url}'`));
    later.release();
    await expect.poll(() => bridge.text('webmcp_read_page', { page })).toContain('Home');
    expectRefusal(await bridge.call('webmcp_navigate', { page, to: 'back' }));
    expect(other.requests).toEqual(['GET']);
  });
});

test("an allowed page's own frames still load, and its links and history work", async () => {
  const embedded = elsewhere();
  const next = bridge.site.page(`Next <iframe src="${embedded.url}"></iframe>`);
  await bridge.visit(`Home <a href="${next}">Go</a> <a target=_blank href="${bridge.site.page('Tab')}">New</a>`);
  expect((await act(click('Go'))).isError).toBeFalsy();
  await expect.poll(() => embedded.requests).toEqual(['GET']);
  expect(textOf(await go('back'))).toContain('Home');
  expect(textOf(await go('forward'))).toContain('Next');
  await go('back');
  expect(textOf(await act(click('New')))).toContain('in a new tab');
  expect(await read()).toContain('Tab');
});

test('a tab whose server gave no page can be reloaded', async () => {
  let isUp = false;
  const url = bridge.site.page(({ socket }, response) => (isUp ? response.end('Up again') : socket.destroy()));
  await bridge.visit('Home');
  expectRefusal(await go(url), "Can't open");
  isUp = true;
  expect(textOf(await go('reload'))).toContain('Up again');
});
