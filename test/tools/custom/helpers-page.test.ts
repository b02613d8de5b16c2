import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { MAX_FETCHED_SIZE } from '../../../src/tools/custom/helpers/http-get.js';
import { native, tool } from '../../support/pages.js';
import { toolBench } from './support.js';

const bench = toolBench();
const { visit, run, failure, outcome } = bench;

/** An address that answers when `release` is asked for. */
function held(type = 'text/plain') {
  let answer;
  const released = new Promise((resolve) => (answer = resolve));
  return {
    url: bench.site.page((_, response) => released.then(() => response.writeHead(200, { 'content-type': type }).end())),
    release: bench.site.page((_, response) => response.end(answer())),
  };
}

test('a tab that is offline by emulation is so again after a tool has had a session of its own', async () => {
  await visit(
    `<p id="shown"></p><script>ononline = onoffline = () => { shown.textContent += ' ' + event.type }</script>`,
  );
  await bench.call('webmcp_emulate', { network: 'offline' });
  await run(() => cdp('Runtime.evaluate', { expression: '1' }));
  await expect.poll(async () => (await bench.call('webmcp_read_page')).output).toContain('offline online offline');
});

describe('js', () => {
  test('takes expressions, functions and methods, whatever the CSP', async () => {
    await visit({ body: '<title>Teas</title>', headers: { 'content-security-policy': "default-src 'none'" } });
    const results = await run(async () => [
      await js('document.title'),
      await js(async ({ n }) => n + 1, { arg: { n: 1 } }),
      await js(
        {
          async twice(n) {
            return 2 * n;
          },
        }.twice,
        { arg: 4 },
      ),
      typeof (await js(() => {})),
      await js(() => null),
    ]);
    expect(results).toEqual(['Teas', 2, 8, 'undefined', null]);
  });

  test('gives the page its arg whole, and as a value only', async () => {
    await visit('');
    const result = await run(() =>
      js((arg) => [arg.odd.map((each) => (Object.is(each, -0) ? '-0' : `${each}`)), arg.text, Object.keys(arg.own)], {
        arg: { odd: [undefined, NaN, -0, 5n], text: '"); throw 1; //\u2028', own: JSON.parse('{"__proto__":1}') },
      }),
    );
    expect(result).toEqual([['undefined', 'NaN', '-0', '5'], '"); throw 1; //\u2028', ['__proto__']]);
    expect(await failure(() => js(() => 1, { arg: new Date() }))).toContain('only plain objects');
    expect(await failure(() => js('1', { arg: 1 }))).toContain('arg is for a function');
    expect(await failure(() => js(Math.max))).toContain('has no source');
  });

  test("rejects with the page's error, and with the browser's words when the page leaves", async () => {
    await visit('');
    expect(await failure(() => js('null.x'))).toMatch(/^TypeError: Cannot read properties of null/);
    for (const origin of [bench.site.origin, bench.site.otherSite])
      expect(
        await failure(({ url }) => js((to) => new Promise(() => location.assign(to)), { arg: url }), {
          url: bench.site.page('', origin),
        }),
      ).toMatch(/Inspected target navigated or closed|Execution context was destroyed/);
  });

  test('reaches a frame of another site by iframeTarget, as cdp does by matches', async () => {
    const frame = bench.site.page('<title>Card</title>', bench.site.otherSite);
    await visit(`<iframe src="${frame}"></iframe>`);
    const result = await run(
      async ({ frame }, { matches }) => {
        const target = await iframeTarget(frame);
        const match = matches.find(({ url }) => url === frame);
        const { result } = await cdp('Runtime.evaluate', { expression: 'document.title' }, match.session_id);
        const title = await js(() => document.title, { targetId: target.targetId });
        return [target.type, match.target_id === target.targetId, title, result.value, await iframeTarget('nowhere')];
      },
      { frame },
    );
    expect(result).toEqual(['iframe', true, 'Card', 'Card', null]);
  });
});

test('gotoUrl, waitForLoad and pageInfo follow a page as it loads', async () => {
  const image = held('image/png');
  const url = bench.site.page(`<title>Next</title><img src="${image.url}"><p style="height:3000px">`);
  await visit('');
  const [reply, early, late, info] = await run(
    async ({ url, release }) => [
      await gotoUrl(url),
      await waitForLoad(0.1),
      await httpGet(release).then(() => waitForLoad()),
      await pageInfo(),
    ],
    { url, release: image.release },
  );
  expect(reply).toMatchObject({ frameId: expect.any(String), loaderId: expect.any(String) });
  expect([early, late]).toEqual([false, true]);
  expect(info).toMatchObject({ url, title: 'Next', scroll: { x: 0, y: 0 }, ready_state: 'complete', dialog: null });
  expect(info.page.height).toBeGreaterThan(info.viewport.height);
  expect(await failure(() => gotoUrl('teas'))).toContain('invalid URL');
});

test('accessibilitySnapshot gives roles, names, values and states', async () => {
  await visit(`<title>Form</title><label>Gift   wrap <input type=checkbox checked></label><input aria-label=Sum value=5 disabled>
    <button aria-pressed=mixed aria-expanded=false>More</button><p aria-hidden=true>Unseen</p>`);
  const { title, nodes } = await run(() => accessibilitySnapshot());
  const backendNodeId = expect.any(Number);
  expect(title).toBe('Form');
  expect(nodes).toContainEqual({ backendNodeId, role: 'checkbox', name: 'Gift wrap', checked: true });
  expect(nodes).toContainEqual({ backendNodeId, role: 'textbox', name: 'Sum', value: '5', disabled: true });
  expect(nodes).toContainEqual({ backendNodeId, role: 'button', name: 'More', pressed: 'mixed', expanded: false });
  expect(nodes.map(({ name }) => name)).not.toContain('Unseen');
});

test('waitForElement knows four states, of selectors and of nodes', async () => {
  await visit('<button id=shown>A</button><p id=clear style="opacity:0">B</p>');
  const result = await run(async () => {
    const statesOf = async (target) => {
      const holding = [];
      for (const state of ['attached', 'detached', 'visible', 'hidden'])
        if (await waitForElement(target, { state, timeoutSec: 0 })) holding.push(state);
      return holding.join(' ');
    };
    const node = (await accessibilitySnapshot()).nodes.find(({ role }) => role === 'button');
    const before = [await statesOf('#shown'), await statesOf('#clear'), await statesOf('#none'), await statesOf(node)];
    await js(() => void setTimeout(() => (document.body.innerHTML = '<h1>Late</h1>'), 100));
    return [...before, await waitForElement('h1'), await statesOf(node)];
  });
  expect(result).toEqual([
    'attached visible',
    'attached hidden',
    'detached hidden',
    'attached visible',
    true,
    'detached hidden',
  ]);
  expect(await failure(() => waitForElement('p', { state: 'gone' }))).toContain('state must be one of');
});

test('waitMs sleeps, and waitForNetworkIdle waits for the requests of the document that is shown', async () => {
  const [first, second] = [held(), held()];
  await visit('');
  const result = await run(
    async ({ first, second, next }) => {
      const order = [];
      await Promise.all([150, 10].map((ms) => waitMs(ms).then(() => order.push(ms))));
      const ask = (url) => js((to) => void fetch(to).then((response) => response.text()), { arg: url });
      await Promise.all([waitForEvent('Network.requestWillBeSent'), ask(first.url)]);
      const busy = await waitForNetworkIdle(0.05, 0.2);
      await httpGet(first.release);
      const idle = await waitForNetworkIdle(0.05);
      await ask(second.url);
      await gotoUrl(next);
      return [order, busy, idle, await waitForNetworkIdle(0.05)];
    },
    { first, second, next: bench.site.page('') },
  );
  expect(result).toEqual([[10, 150], false, true, true]);
});

describe('events', () => {
  test("a wait that begins just before a click gets the click's response, whose body can be read", async () => {
    const data = bench.site.page({ body: '{"fare":120}', type: 'application/json' });
    await visit(
      `<button onclick="fetch('/other'); fetch('${data}').then((response) => response.text())">Search</button>`,
    );
    const body = await run(
      async ({ data }) => {
        const response = waitForEvent('Network.responseReceived', {
          predicate: ({ params }) => params.response.url === data,
        });
        await click('button');
        const { requestId } = (await response).params;
        await waitForNetworkIdle(0.05);
        return (await cdp('Network.getResponseBody', { requestId })).body;
      },
      { data },
    );
    expect(body).toBe('{"fare":120}');
  });

  test('no event of a burst is lost between two looks, and a wait ends although events go on', async () => {
    await visit('');
    const result = await run(async () => {
      let count = 0;
      const last = waitForEvent('Runtime.consoleAPICalled', { predicate: () => ++count === 700 });
      await js('for (let n = 1; n <= 700; n++) console.log(n)');
      const { method, params, sessionId, time } = await last;
      await js('void setInterval(() => console.log(0), 1)');
      const none = await waitForEvent(method, { timeoutSec: 0.1, predicate: () => false });
      return [params.args[0].value, typeof sessionId, typeof time, none];
    });
    expect(result).toEqual([700, 'string', 'number', null]);
    expect(await failure(() => waitForEvent('Page.loadEventFired', { timeout: 1 }))).toContain('unknown option');
  });

  test('drainEvents gives the latest 500 once', async () => {
    await visit('');
    const result = await run(async () => {
      const logged = async () =>
        (await drainEvents())
          .filter(({ method }) => method === 'Runtime.consoleAPICalled')
          .map(({ params }) => params.args[0].value);
      await js('for (let n = 1; n <= 600; n++) console.log(n)');
      const first = await logged();
      return [first.includes(100), first.includes(150), first.at(-1), await logged()];
    });
    expect(result).toEqual([false, true, 600, []]);
  });
});

describe('cdp', () => {
  test('goes to the tab or to the browser, and fails in the words of the specification', async () => {
    await visit('<script>document.cookie = "tea=green"</script>');
    const result = await run(async () => [
      (await cdp('Page.getFrameTree')).frameTree.frame.id === (await currentTab()).targetId,
      typeof (await cdp('Browser.getVersion', undefined, null)).product,
      (await cdp('Storage.getCookies')).cookies.map(({ name }) => name),
      await cdp('DOM.describeNode', { nodeId: 12345 }).catch(({ message }) => message),
    ]);
    expect(result).toEqual([
      true,
      'string',
      ['tea'],
      expect.stringMatching(/^CDP DOM.describeNode failed: .+ \(code -32000\)$/),
    ]);
    expect(await failure(() => cdp('Page.enable', {}, 'ABC'))).toContain('no session of this call');
  });

  test("what a tool sets up goes with its call, and pagewire's own sessions are unharmed", async () => {
    const url = bench.site.page('<h1>Real</h1>');
    const slow = tool('slow', '() => new Promise((done) => setTimeout(done, 50))');
    const { id } = await visit(`<button>Here</button>${native(slow)}`);
    // This leaves `Fetch` enabled in pagewire's own session of the tab for a moment.
    await bench.call('slow');
    const during = await run(
      async ({ url }) => {
        await click('button');
        await cdp('Runtime.disable');
        await click('button');
        await cdp('Page.addScriptToEvaluateOnNewDocument', { source: 'window.marked = true' });
        await cdp('Fetch.enable');
        const paused = waitForEvent('Fetch.requestPaused');
        const going = gotoUrl(url);
        const responseHeaders = [{ name: 'content-type', value: 'text/html' }];
        const { requestId } = (await paused).params;
        await cdp('Fetch.fulfillRequest', {
          requestId,
          responseCode: 200,
          responseHeaders,
          body: btoa('<h1>Mock</h1>'),
        });
        await going;
        await waitForElement('h1');
        return js('[document.body.textContent, window.marked]');
      },
      { url },
    );
    expect(during).toEqual(['Mock', true]);
    const { output } = await bench.pagewire.call('webmcp_navigate', { page: id, to: 'reload' });
    expect(output).toContain('# Real');
    expect(await run(() => js('typeof marked'))).toBe('undefined');
  });
});

describe('dialogs', () => {
  test('are answered as for any call, and the tool hears how', async () => {
    await visit(`<button onclick="document.title = confirm('Delete?')">Delete</button>`);
    const { output, notes } = await outcome(async () => {
      const opening = waitForEvent('Page.javascriptDialogOpening');
      await click('button');
      return [
        (await opening).params.message,
        await cdp('Page.handleJavaScriptDialog', { accept: false }),
        await cdp('Page.handleJavaScriptDialog', { accept: true }).catch(({ message }) => message),
        await js('alert("Done"), document.title'),
      ];
    });
    expect(output).toEqual(['Delete?', {}, expect.stringContaining('--accept-dialogs'), 'false']);
    expect(notes.join('\n')).toMatch(/"Delete\?" in a confirm dialog[\s\S]*alert: "Done"/);
  });
});

describe('httpGet', () => {
  test("sends its headers and none of the browser's cookies, and keeps credentials from another origin", async () => {
    const { site } = bench;
    const echo = ({ headers }, response) =>
      response.end(`${headers['x-tea']} ${headers.authorization} ${headers.cookie} é`);
    const redirectTo = (location) => site.page({ status: 302, headers: { location }, body: '' });
    await visit('<script>document.cookie = "session=1"</script>');
    const texts = await run(
      ({ urls }) => Promise.all(urls.map((url) => httpGet(url, { 'X-Tea': 'green', Authorization: 'key' }))),
      { urls: [redirectTo(site.page(echo)), redirectTo(site.page(echo, site.otherSite))] },
    );
    expect(texts).toEqual(['green key undefined é', 'green undefined undefined é']);
  });

  test('fails at a bad status, a silent server, a loop and a body over the limit', async () => {
    const { site } = bench;
    await visit('');
    const get = (url, seconds = 20) =>
      failure(({ url, seconds }) => httpGet(url, undefined, seconds), { url, seconds });
    const packed = gzipSync(Buffer.alloc(MAX_FETCHED_SIZE + 1));
    expect(await get(`${site.origin}/none`)).toContain('failed with status 404');
    expect(await get(held().url, 0.1)).toContain('timed out after 100ms');
    expect(await get(site.page(({ url }, response) => response.writeHead(302, { location: url }).end()))).toContain(
      'more than 20 times',
    );
    expect(
      await get(site.page({ body: packed, type: 'text/plain', headers: { 'content-encoding': 'gzip' } })),
    ).toContain(`over ${MAX_FETCHED_SIZE} bytes`);
  });
});

describe('tabs', () => {
  test('newTab, switchTab, listTabs, currentTab and closeTab, with input in each tab', async () => {
    const counter = (title) =>
      `<title>${title}</title><button onclick="requestAnimationFrame(() => document.title += '!')">Go</button>`;
    await visit(counter('home'));
    const result = await run(
      async ({ url }) => {
        const clicked = async () => {
          await click('button');
          return js(() => new Promise((resolve) => requestAnimationFrame(() => resolve(document.title))));
        };
        const home = await currentTab();
        const opened = await newTab(url);
        const there = [(await currentTab()).targetId === opened, await js('location.href'), await clicked()];
        const session = await switchTab(home);
        const here = [
          await clicked(),
          (await cdp('Runtime.evaluate', { expression: 'document.title' }, session)).result.value,
        ];
        const isListed = async () => (await listTabs()).some(({ targetId }) => targetId === opened);
        return [there, here, await isListed(), await closeTab(opened).then(isListed)];
      },
      { url: bench.site.page(counter('other')) },
    );
    expect(result).toEqual([[true, expect.stringMatching(/^http/), 'other!'], ['home!', 'home!'], true, false]);
  });

  test('an empty tab is used again, and ensureRealTab finds another once it is closed', async () => {
    await visit('');
    const result = await run(
      async ({ url }) => {
        const isReused = (await newTab()) === (await newTab(url));
        await closeTab();
        const lost = await js('1').catch(({ message }) => message);
        const real = await ensureRealTab();
        return [isReused, lost, real.url === (await js('location.href'))];
      },
      { url: bench.site.page('') },
    );
    expect(result).toEqual([true, expect.stringMatching(/closed/), true]);
  });

  test("a pop-up can be switched to, and its dialog is told in the call's notes", async () => {
    const url = bench.site.page(`<button onclick="alert('Paid')">Pay</button>`);
    await visit(`<a href="${url}" target=_blank>Pay</a>`);
    const { output, notes } = await outcome(
      async ({ url }) => {
        await cdp('Target.setDiscoverTargets', { discover: true });
        const shown = waitForEvent('Target.targetInfoChanged', {
          sessionId: null,
          predicate: ({ params }) => params.targetInfo.url === url,
        });
        await click('a');
        await switchTab((await shown).params.targetInfo);
        await click('button');
        return js('location.href');
      },
      { url },
    );
    expect(output).toBe(url);
    expect(notes.join()).toContain('alert: "Paid"');
  });

  test('the Target commands open, attach to and close a tab', async () => {
    await visit('');
    const result = await run(
      async ({ url }) => {
        const { targetId } = await cdp('Target.createTarget', { url });
        const { sessionId } = await cdp('Target.attachToTarget', { targetId, flatten: true });
        const { result } = await cdp('Runtime.evaluate', { expression: 'location.href' }, sessionId);
        const { targetInfo } = await cdp('Target.getTargetInfo', { targetId });
        await cdp('Target.closeTarget', { targetId });
        const { targetInfos } = await cdp('Target.getTargets');
        return [result.value === url, targetInfo.type, targetInfos.some((each) => each.targetId === targetId)];
      },
      { url: bench.site.page('') },
    );
    expect(result).toEqual([true, 'page', false]);
  });
});
