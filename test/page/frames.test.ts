import { describe, expect, test } from 'vitest';
import { HELPERS, MODULE, REGISTRIES, SCRIPT, useBrowser } from './support.js';

const offering = (to) => `<script src="/dist/pagewire.page.js" data-offer-to="${to}"></script>${HELPERS}`;
const following = (url, options) => `<iframe allow="tools" src="${url}"></iframe><script>
  window.frame = document.querySelector('iframe');
  window.follow = () => pagewire.followFrame(frame, ${JSON.stringify({ from: [new URL(url).origin], ...options })});
  window.unfollow = follow();
</script>`;

const listed = (page) => page.evaluate(async () => (await lib.listTools()).map(({ name }) => name).sort());
const call = (page, ...request) => page.evaluate((parts) => lib.callTool(...parts), request);
const navigate = (page, url) => page.evaluate((src) => Object.assign(frame, { src }) && next(frame, 'load'), url);

describe.each(REGISTRIES)('frames with %s', (_, webmcp) => {
  const world = useBrowser({ webmcp, reusesTab: true });
  const child = (script, { at = world.site.otherSite, to = world.site.origin, headers, html = '' } = {}) =>
    world.site.page({ body: `${offering(to)}<script>${script}</script>${html}`, headers }, at);
  const openParent = (url, options, script = '') =>
    world.open(`${SCRIPT}${HELPERS}${MODULE}<script>${script}</script>${following(url, options)}`);

  test('carry tools, hints, results and errors through two levels', async () => {
    const { site } = world;
    const inner = child(`add('deep', (input) => input, { annotations: { readOnlyHint: true } })`, {
      at: site.origin,
      to: site.otherSite,
    });
    const page = await openParent(
      child(`add('fail', () => { throw new Error('No stock') })`, { html: following(inner) }),
    );
    await expect.poll(() => listed(page)).toEqual(['deep', 'fail']);
    expect(await page.evaluate(async () => (await lib.listTools())[0])).toMatchObject({
      mirrored: true,
      annotations: { readOnlyHint: true },
    });
    expect(await call(page, 'deep', { a: '1' })).toEqual({ status: 'completed', output: { a: '1' } });
    expect(await call(page, 'fail')).toEqual({ status: 'error', errorText: webmcp ? expect.any(String) : 'No stock' });
    const own = () => document.modelContext.getTools().then((all) => all.find((each) => each.window === window));
    expect(await page.evaluate(`(${own})().then((deep) => document.modelContext.executeTool(deep, { b: 2 }))`)).toBe(
      '{"b":2}',
    );
  });

  test('work for an isolated frame that a service worker serves', async () => {
    const { site } = world;
    const body = `<!doctype html>${offering(site.origin)}<script>add('isolated', () => crossOriginIsolated)</script>`;
    const headers = { 'content-type': 'text/html', 'document-isolation-policy': 'isolate-and-credentialless' };
    site.routes.set('/served/worker.js', {
      type: 'text/javascript',
      body: `onfetch = (event) => { if (event.request.mode === 'navigate') event.respondWith(new Response(${JSON.stringify(body)}, ${JSON.stringify({ headers })})) }`,
    });
    const page = await openParent(site.page('empty'));
    await page.evaluate(async () => {
      const { installing } = await navigator.serviceWorker.register('/served/worker.js');
      while (installing.state !== 'activated') await next(installing, 'statechange');
    });
    await navigate(page, '/served/page');
    await expect.poll(() => listed(page)).toEqual(['isolated']);
    expect(await page.evaluate(() => frame.contentDocument)).toBe(null);
    expect(await call(page, 'isolated')).toEqual({ status: 'completed', output: true });
  });

  test('start each navigation from an empty list, and settle the calls that it cuts off', async () => {
    const { site } = world;
    const first = child(`add('first', () => { location = '${child(`add('second')`)}'; return new Promise(() => {}) })`);
    const page = await openParent(first);
    await expect.poll(() => listed(page)).toEqual(['first']);
    expect((await call(page, 'first')).status).toBe('error');
    await expect.poll(() => listed(page)).toEqual(['second']);
    const silent = [
      { type: 'application/json', body: '{}' },
      { type: 'image/svg+xml', body: '<svg/>' },
      (request) => request.destroy(),
    ];
    for (const route of silent) {
      await navigate(page, site.page(route, site.otherSite));
      await expect.poll(() => listed(page)).toEqual([]);
      await navigate(page, first);
      await expect.poll(() => listed(page)).toEqual(['first']);
    }
    await page.evaluate(() => frame.remove());
    await expect.poll(() => listed(page)).toEqual([]);
  });

  test('withdraw the tools of a document whose goodbye is lost', async () => {
    const mute = `<script>addEventListener('pagehide', (event) => event.stopImmediatePropagation())</script>`;
    const { site } = world;
    const page = await openParent(
      site.page(`${mute}${offering(site.origin)}<script>add('a')</script>`, site.otherSite),
    );
    await expect.poll(() => listed(page)).toEqual(['a']);
    await navigate(page, site.page('empty', site.otherSite));
    await expect.poll(() => listed(page)).toEqual([]);
  });

  test('announce a burst of changes at once, and leave unchanged tools alone', async () => {
    const page = await openParent(child(`add('old')`));
    await expect.poll(() => listed(page)).toEqual(['old']);
    await page.evaluate(() => {
      window.changes = 0;
      document.modelContext.addEventListener('toolchange', () => changes++);
    });
    await page.frames()[1].evaluate(() => {
      window.sent = 0;
      const { stringify } = JSON;
      JSON.stringify = (value, ...rest) => {
        if (value?.type === 'tools') sent++;
        return stringify(value, ...rest);
      };
      for (let index = 0; index < 50; index++) add(`new${index}`);
    });
    await expect.poll(() => listed(page)).toHaveLength(51);
    expect(await page.frames()[1].evaluate(() => sent)).toBe(1);
    expect(await page.evaluate(() => changes)).toBe(50);
  });

  test.each(['origin', 'otherSite'])("never give a frame of %s one of the parent's names", async (where) => {
    const url = child(`for (const name of ['mine', 'later', 'app_x', 'free']) add(name, () => 'child')`, {
      at: world.site[where],
    });
    const page = await openParent(url, { reserve: ['app_'] }, `add('mine', () => 'parent')`);
    await expect.poll(() => listed(page)).toEqual(['free', 'later', 'mine']);
    await page.evaluate(() => lib.registerTool(tool('later', () => 'parent')));
    const answers = await Promise.all(['mine', 'later', 'free'].map(async (name) => (await call(page, name)).output));
    expect(answers).toEqual(['parent', 'parent', 'child']);
    const skipped = () => page.warnings.map((text) => /"(\w+)" is skipped/.exec(text)[1]).sort();
    await expect.poll(skipped).toEqual(['app_x', 'later', 'mine']);
  });

  test('stop and start following', async () => {
    const page = await openParent(child(`add('a')`, { at: world.site.origin }));
    await expect.poll(() => listed(page)).toEqual(['a']);
    await page.evaluate(() => unfollow());
    await expect.poll(() => listed(page)).toEqual([]);
    await page.evaluate(() => void follow());
    await expect.poll(() => listed(page)).toEqual(['a']);
  });

  test('heed only the origin and the window that each side named', async () => {
    const { site } = world;
    // Each forger reports once it has been heard out: messages from one window arrive in order.
    const forger = (at) =>
      site.page(
        `<script>onmessage = ({ ports }) => ports[0] && parent.postMessage('linked', '*');
        for (const data of [null, 'x', { pagewire: 'here', body: 1 }, { pagewire: 'exposed', body: 1 }, 'done']) parent.postMessage(data, '*')</script>`,
        at,
      );
    const page = await world.open(`${SCRIPT}${HELPERS}${MODULE}
      <script>window.heard = []; onmessage = ({ data }) => heard.push(data); window.channels = 0;
        window.MessageChannel = class extends MessageChannel { constructor() { super(); channels++ } }</script>
      ${following(forger(site.origin), { from: [site.otherSite] })}<iframe src="${forger(site.otherSite)}"></iframe>`);
    await page.waitForFunction(() => heard.filter((data) => data === 'done').length === 2);
    const channels = await page.evaluate((origin) => {
      dispatchEvent(new MessageEvent('message', { origin, source: frames[0], data: { pagewire: 'here', body: 1 } }));
      return window.channels;
    }, site.otherSite);
    expect(channels).toBe(0);

    // A parent that the child did not name gets no word from it.
    const secret = child(`add('secret')`, { to: 'https://example.com' });
    await navigate(page, secret);
    await page
      .frames()[1]
      .evaluate(() => addEventListener('message', ({ data }) => data === 'done' && parent.postMessage('end', '*')));
    const heard = await page.evaluate(async () => {
      heard.length = 0;
      frames[0].postMessage({ pagewire: 'ask' }, '*');
      frames[0].postMessage('done', '*');
      while (!heard.includes('end')) await next(window, 'message');
      return heard.filter((data) => data.pagewire !== 'exposed');
    });
    expect(heard).toEqual(['end']);
    expect(await listed(page)).toEqual([]);
  });

  test('refuse a wildcard', async () => {
    const page = await world.open(SCRIPT);
    for (const origin of ['*', 'https://*.example.com', 'null', 'example.com'])
      await expect(page.evaluate((to) => pagewire.offerTools({ to }), [origin])).rejects.toThrow('is not an origin');
  });
});
