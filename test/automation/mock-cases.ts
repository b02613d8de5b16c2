import { afterEach, describe, expect, test } from 'vitest';
import { native, script, tool } from '../support/pages.js';
import { textOf } from '../support/pagewire.js';
import { counted } from './calls.js';
import { click, wait } from './steps.js';

/** The tests of webmcp_mock. They run in the browser of requests.test.ts, which keeps fewer than 12 reports. */
export function testMocks(agent) {
  async function mock(input) {
    const result = await agent.call('webmcp_mock', input);
    expect(result.isError, textOf(result)).toBeFalsy();
    return result.content[0].text;
  }

  afterEach(() => mock({ off: true }));

  /** The source of a promise for what a request came to, as text. */
  const fetched = (url, init = '{}') =>
    `fetch('${url}', ${init}).then(async (r) => 'Got ' + r.status + ' ' + await r.text(), () => 'Got nothing')`;
  const button = (name, promise) =>
    `<button onclick="${promise}.then((text) => this.after(text))">${name}</button><br>`;
  const shown = (promise) => `<body>${script(`${promise}.then((text) => document.body.append(text))`)}`;
  const scriptAt = (body, headers) => agent.site.page({ type: 'text/javascript', body, headers });
  const pathOf = (url) => new URL(url).pathname;

  test('a mock stands in for the server, over a reload, until it is taken off', async () => {
    const api = counted(agent.site, 'real');
    await agent.visit(
      button('Save', fetched(`${api.url}?draft=1`, "{ method: 'PUT' }")) + button('Load', fetched(api.url)),
    );
    await mock({ url: pathOf(api.url), method: 'put', status: '422', body: { error: 'Zoë is taken' } });
    const note = `A mock applied to a request: PUT *${pathOf(api.url)} gets status 422`;

    for (const isReloaded of [false, true]) {
      if (isReloaded) await agent.call('webmcp_navigate', { to: 'reload' });
      const answer = await agent.act(click('Save'));
      expect(answer).toContain('Got 422 {"error":"Zoë is taken"}');
      expect(answer).toContain(note);
      expect(answer).toContain('?draft=1 422 (answered by a mock): {"error":"Zoë is taken"}');
      expect(answer).not.toContain('service worker');
    }
    expect(await agent.act(click('Load'))).not.toMatch(/mock/i);
    expect(api.requests).toEqual(['GET']);
    expect(await mock({})).toContain('Matched 2 requests.');
    expect(await agent.text('webmcp_read_network', { query: 'mock' })).toContain('422 (answered by a mock) [fetch');

    expect(await mock({ url: pathOf(api.url), off: true })).toContain('The tab has no mocks.');
    const answer = await agent.act(click('Save'));
    expect(answer).toContain('Got 200');
    expect(answer).not.toMatch(/mock/i);
  });

  test('the latest mock that fits applies, and one for the same requests replaces the earlier', async () => {
    // The empty document of a new frame counts as its parent.
    const inNewFrame = `document.body.appendChild(document.createElement('iframe')).contentWindow.${fetched('/api/one')}`;
    await agent.visit(button('One', inNewFrame) + button('Two', fetched('/api/two')));
    await mock({ url: '*/api/*', body: 'first' });
    expect(await mock({ url: '*/api/*', status: 599, body: 'any' })).toMatch(/^Replaced/);
    await mock({ url: '*/api/two', fail: true });
    expect(await agent.act(click('One'), click('Two'))).toMatch(/Got 599 any[\s\S]*Got nothing[\s\S]*network error/);
  });

  test('a delay holds a request until its time is up or its mock is taken off, and alone lets the server answer', async () => {
    const api = counted(agent.site, 'real');
    await agent.visit(
      button('Late', fetched(api.url)) +
        shown(`new Promise((go) => onhashchange = go).then(() => ${fetched('/held')})`),
    );
    await mock({ url: api.url, delay: 50 });
    expect(await agent.act(click('Late'), wait('Got 200'))).toContain('goes to the server after 50 ms');
    expect(api.requests).toEqual(['GET']);

    await mock({ url: '*/held', status: 503, delay: 300_000 });
    await agent.call('webmcp_navigate', { to: `${(await agent.pages())[0].url}#go` });
    await expect.poll(() => mock({})).toMatch(/held.*Matched 1 request\./);
    expect(await agent.read()).not.toContain('Got 503');
    await mock({ url: '*/held', off: true });
    await agent.act(wait('Got 503'));
  });

  test('a request to another origin gets its preflight answered too, with credentials', async () => {
    const api = counted(agent.site, '', agent.site.otherSite);
    const init = "{ method: 'DELETE', credentials: 'include', headers: { 'x-key': '1' } }";
    await agent.visit(button('Delete', fetched(api.url, init)));
    await mock({ url: api.url, method: 'DELETE', status: 409, body: 'in use' });
    expect(await agent.act(click('Delete'))).toContain('Got 409 in use');
    expect(api.requests).toEqual([]);
    expect(await mock({})).toContain('Matched 1 request.');

    // The browser has not kept the mock's answer to the preflight.
    await mock({ off: true });
    expect(await agent.act(click('Delete'))).toContain('Got nothing');
    expect(api.requests).toEqual(['OPTIONS']);
  });

  test('frames of other sites and workers are mocked, whether they start before the mock or after', async () => {
    const { site } = agent;
    const worker = scriptAt(`onmessage = () => ${fetched('/data')}.then(postMessage)`);
    const html = (name) => `${script(`worker = new Worker('${pathOf(worker)}')`)}
    ${button(`${name} worker`, 'new Promise((got) => { worker.onmessage = (e) => got(e.data); worker.postMessage(0) })')}
    ${button(name, fetched('/data'))}`;
    await agent.visit(`${html('Top')}<iframe src="${site.page(html('Frame'), site.otherSite)}"></iframe>`);
    await mock({ url: '*/data', body: 'mocked' });
    for (const isReloaded of [false, true]) {
      if (isReloaded) await agent.call('webmcp_navigate', { to: 'reload' });
      await agent.act(...['Top', 'Top worker', 'Frame', 'Frame worker'].map((name) => click(name)));
      await expect.poll(async () => (await agent.read()).match(/Got .*/g)).toEqual(Array(4).fill('Got 200 mocked'));
    }
  });

  test('a service worker and the cache are bypassed while there is a mock, and keep nothing of it', async () => {
    const serviceWorker = scriptAt(`onactivate = () => clients.claim();
    onfetch = (event) => { if (event.request.url.endsWith('/stock')) event.respondWith(new Response('stored')); }`);
    const cached = scriptAt(`self.version = 'Real script'`, { 'cache-control': 'max-age=600' });
    const load = `new Promise((loaded) => document.head.append(Object.assign(document.createElement('script'), { src: '${cached}', onload: () => loaded(version) })))`;
    const controlled = `new Promise((done) => navigator.serviceWorker.oncontrollerchange = () => done('Controlled'))`;
    await agent.visit(`${shown(controlled)}${script(`registered = navigator.serviceWorker.register('${serviceWorker}')`)}
    ${button('Stock', fetched('/stock'))}${button('Script', load)}${button('End', 'registered.then((each) => each.unregister())')}`);
    const use = () => agent.act(wait('Controlled'), click('Stock'), click('Script'));
    expect(await use()).toMatch(/Got 200 stored[\s\S]*Real script/);

    const BYPASSED = 'This site has a service worker, which the tab bypasses';
    expect(await agent.text('webmcp_mock', { url: '*/stock', body: 'mocked' })).toContain(BYPASSED);
    await mock({ url: cached, body: `self.version = 'Mocked script'` });
    expect(await use()).toMatch(/Got 200 mocked[\s\S]*Mocked script/);

    await mock({ off: true });
    await use();
    expect(await agent.read()).toMatch(/"Stock"\] ?Got 200 stored[\s\S]*"Script"\] ?Real script/);

    // A page that loads past its service worker has no controller.
    await mock({ url: '*/unused', fail: true });
    let answers = await agent.text('webmcp_navigate', { to: 'reload' });
    await expect.poll(async () => (answers += await agent.text('webmcp_mock'))).toContain(BYPASSED);
    await agent.act(click('End'), wait('true'));
  });

  test('an event stream, a module and a stylesheet get the content types that the browser demands of them', async () => {
    await mock({ url: '*/events', body: 'data: Event\n\n' });
    await mock({ url: '*/module', body: "export default 'Module'" });
    await mock({ url: '*/style', body: 'p { display: none }' });
    const event = `new Promise((got) => new EventSource('/events').onmessage = ({ data, target }) => got(data, target.close()))`;
    await agent.visit(`<link rel="stylesheet" href="/style"><p>Unstyled</p>
    ${shown(`Promise.all([${event}, import('/module').then((module) => module.default)])`)}`);
    await expect.poll(() => agent.read()).toBe('Event,Module');
  });

  test("the answer of a page's own tool says that a mock touched it, once however many requests there were", async () => {
    await agent.visit(
      native(
        tool(
          'load',
          `() => Promise.all(Array.from({ length: 12 }, () => ${fetched('/list')})).then(([first]) => first)`,
        ),
      ),
    );
    await mock({ url: '*/list', body: [] });
    for (const _ of [1, 2]) {
      const answer = await agent.text('load');
      expect(answer).toContain('Got 200 []');
      expect(answer.match(/A mock applied/g)).toHaveLength(1);
      expect(answer).not.toContain('are kept');
    }
  });

  test('a sign-in with a password in the address works beside a mock, and leaves it in force', async () => {
    const url = agent.site.page(({ headers }, response) => {
      if (headers.authorization !== `Basic ${btoa('ana:tea')}`)
        return response.writeHead(401, { 'www-authenticate': 'Basic' }).end();
      response.writeHead(200, { 'content-type': 'text/html' }).end(shown(fetched('/me')));
    }, agent.site.otherSite);
    await mock({ url: '*/me', body: 'Ana' });
    await agent.call('webmcp_navigate', { to: url.replace('//', '//ana:tea@') });
    await agent.act(wait('Got 200 Ana'));
  });

  describe('where debugging is not allowed', () => {
    const probe = `<script src="/probe.js"></script><meta name="referrer" content="no-referrer"><script src="/probe.js?2"></script>`;
    const INJECTED = `document.write('Injected')`;

    test('a mock answers no request of the page, and applies again when the tab is back', async () => {
      await mock({ url: '*/probe.js', body: INJECTED });
      const answer = await agent.text('webmcp_navigate', {
        to: agent.site.page(`${probe}Foreign`, agent.site.insecure),
      });
      expect(answer).toContain('Foreign');
      expect(answer).not.toContain('Injected');
      expect(answer).toContain('was not mocked');
      expect(textOf(await agent.call('webmcp_mock', { url: '*', status: 500 }))).toContain('--page-access');

      await agent.visit(probe);
      expect(await agent.read()).toContain('InjectedInjected');
      expect(await mock({})).toContain('Matched 2 requests. Not allowed for 2 more.');
    });

    test('a request that a page sends as it goes counts as its own, and not as that of the next page', async () => {
      const beacon = counted(agent.site);
      const page = (name) => script(`onpagehide = () => navigator.sendBeacon('${pathOf(beacon.url)}?${name}')`);
      await mock({ url: `${pathOf(beacon.url)}?local`, status: 204 });
      await mock({ url: `${pathOf(beacon.url)}?foreign`, status: 204 });
      await agent.visit(page('local'));
      await agent.visit(page('foreign'), agent.site.insecure);
      await agent.visit('');
      await expect
        .poll(() => mock({}))
        .toMatch(/local.*Matched 1 request\.\n.*Matched 0 requests\. Not allowed for 1 more/);
      await expect.poll(() => beacon.requests).toEqual(['POST']);
    });

    test('a mock answers no request of a frame, and stands in for no document', async () => {
      const { site } = agent;
      const [foreign, local] = [site.insecure, site.otherSite].map((origin) => `${origin}/stand-in`);
      site.routes.set('/stand-in', 'From the server');
      await mock({ url: '*/probe.js', body: INJECTED });
      // A mocked document reaches this machine's other origins, as a real one does.
      const api = site.page({ type: 'text/plain', headers: { 'access-control-allow-origin': '*' }, body: 'Teas' });
      await mock({ url: '*/stand-in', body: `<p>From the mock${button('Load', fetched(api))}` });
      const frames = [site.page(`${probe}Foreign`, site.insecure), foreign, local];
      await agent.visit(frames.map((url) => `<iframe src="${url}"></iframe>`).join(''));
      const reading = await agent.read();
      expect(reading).toMatch(/Foreign[\s\S]*From the server[\s\S]*From the mock/);
      expect(reading).not.toContain('Injected');

      expect(await agent.text('webmcp_navigate', { to: foreign })).toContain('From the server');
      expect(await agent.text('webmcp_navigate', { to: local })).toContain('From the mock');
      expect(await agent.act(click('Load'))).toContain('Got 200 Teas');
    });
  });

  test('bad arguments are refused with the cause, and change no mock', async () => {
    await mock({ url: '*/kept', status: 500 });
    for (const [input, cause] of [
      [{ url: '*/save' }, 'Give status, body, delay or fail'],
      [{ status: 500 }, 'has no url'],
      [{ url: '*/save', status: 0 }, 'For a network failure, give fail: true'],
      [{ url: '*/save', status: 500, fail: true }, 'a request that fails has no response'],
      [{ url: '*/save', status: 204, body: 'x' }, 'status 204 has no body'],
      [{ url: '*/save', delay: -1 }, 'delay has to be from 0'],
      [{ url: '*/save', body: 'x', contentType: 'text/plain\r\nset-cookie: a=b' }, 'has to be a media type'],
      [{ url: '*/save', method: 'GET, PUT', status: 500 }, 'one method'],
      [{ url: '/users/:id', status: 500 }, 'only one wildcard'],
      [{ url: 'ws://localhost/feed', fail: true }, 'only http and https'],
      [{ url: '*/other', off: true }, 'no mock for */other'],
    ]) {
      const result = await agent.call('webmcp_mock', input);
      expect(result.isError).toBe(true);
      expect(textOf(result)).toContain(cause);
    }
    expect(await mock({})).toMatch(/^The tab's mocks:\n- \*\/kept .*$/);
  });
}
