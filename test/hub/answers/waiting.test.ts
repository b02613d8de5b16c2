// The contract of waiting, over every way of connecting.
import { afterAll, describe, expect, test } from 'vitest';
import { CONNECTION_MODES, useAgent } from '../../support/connection-modes.js';
import { native, script, tool } from '../../support/pages.js';
import { startSite } from '../../support/site.js';
import { add, namesIn, slow } from './support.js';

const site = await startSite();
// A browser makes six requests of one host at a time.
const stuck = await startSite();
afterAll(() => {
  site.close();
  stuck.close();
});

const served = (ms, type, body, origin) => site.page(slow(ms, type, body), origin);
const data = (ms) => served(ms, 'application/json', '{}');
const code = (ms, body) => served(ms, 'text/javascript', body);
const afterLoad = (body) => script(`onload = async () => { ${body} }`);
const sleep = (ms) => `new Promise((done) => setTimeout(done, ${ms}))`;
/** A background tab's timers fire up to a second late, which leaves a busy machine no margin. settling.test.ts has that case. */
const sleepWithoutTimer = (ms) => `new Promise((done) => {
  const [{ port1, port2 }, end] = [new MessageChannel(), performance.now() + ${ms}];
  port1.onmessage = () => (performance.now() < end ? port2.postMessage(0) : done());
  port2.postMessage(0);
})`;
const loadScript = (url) => `document.head.append(Object.assign(document.createElement('script'), { src: '${url}' }));`;
const afterXhr = (url, body) =>
  `const request = new XMLHttpRequest(); request.onload = () => { ${body} }; request.open('GET', '${url}'); request.send();`;
const STILL_LOADING = /still loading when pagewire stopped waiting/;

describe.each(CONNECTION_MODES)('%s', (way) => {
  const agent = useAgent(way, site);
  /** Only the browser's own account has `import()`, and only there does a tab behind others run its timers on time. */
  const hasDebugger = way.startsWith('over CDP');
  /** An attached browser differs from a launched one only in how a tab is set up, so it gets a few cases of each kind. */
  const isSampled = way === 'over CDP, attached';
  const sample = (cases, names) => cases.filter(([name]) => !isSampled || names.test(name));
  const visit = async (html) => (await agent.open(site.page(html))).structuredContent;

  // A relayed tab is opened by its person.
  if (way !== 'through the relay') {
    describe('opening names a tool that comes', () => {
      const cases = {
        'after two requests in a row': afterLoad(
          `await fetch('${data(450)}'); await fetch('${data(450)}'); ${add('late')}`,
        ),
        'after an XMLHttpRequest': afterLoad(afterXhr(data(700), add('late'))),
        'from a script that a tag manager adds': afterLoad(loadScript(code(800, add('late')))),
        'in a cross-site frame that is added after load': afterLoad(
          `document.body.innerHTML = '<iframe allow=tools src="${served(600, 'text/html', native(tool('late')), site.otherSite)}"></iframe>';`,
        ),
        'as a form that is rendered from data': afterLoad(
          `await fetch('${data(500)}'); document.body.innerHTML = '<form toolname=late tooldescription=Late><button></button></form>';`,
        ),
        'after a redirect by script': afterLoad(
          `await ${sleep(100)}; location = '${served(500, 'text/html', native(tool('late')))}';`,
        ),
        ...(hasDebugger && {
          'once the document has stopped changing': afterLoad(
            `for (let n = 0; n < 8; n++) { document.body.append(document.createElement('p')); await ${sleep(100)}; } ${add('late')}`,
          ),
        }),
      };
      test.each(sample(Object.entries(cases), /requests in a row|frame|redirect/))('%s', async (_, html) => {
        expect(namesIn(await visit(`<body>${html}`))).toEqual([expect.stringMatching(/^late/)]);
      });

      if (way === 'over CDP')
        test('beside an early one, while a script is on its way', async () => {
          const html = native(tool('early')) + afterLoad(`import('${code(600, add('late'))}');`);
          expect(namesIn(await visit(html))).toEqual(['early', 'late']);
        });
    });
  }

  if (way !== 'through the relay' && !isSampled) {
    // These take seconds in which nothing happens, so they run side by side.
    test('opening waits for waitForToolsUntil longer than for anything else, and says when more may come', async () => {
      const hold = (promise) => script(`document.modelContext.waitForToolsUntil(${promise})`);
      const [held, ...unfinished] = await Promise.all([
        visit(native(tool('early')) + hold(`${sleep(3300)}.then(() => { ${add('late')} })`)),
        visit(hold('new Promise(() => {})')),
        ...(hasDebugger ? [visit(afterLoad(`import('${stuck.page(() => {})}');`))] : []),
      ]);
      expect(namesIn(held)).toEqual(['early', 'late']);
      const told = [held, ...unfinished].flatMap(({ notes = [] }) => notes).filter((note) => STILL_LOADING.test(note));
      expect(told).toHaveLength(unfinished.length);
    });

    test.each([
      ['polls', () => `for (;;) await fetch('${data(30)}');`],
      [
        'animates',
        () => `for (;;) { document.body.replaceChildren(document.createElement('p')); await ${sleep(10)}; }`,
      ],
      ['holds a request open', () => `fetch('${stuck.page(() => {})}');`],
    ])('the wait ends for a page that %s for ever', async (_, body) => {
      const opened = await visit(`<body>${native(tool('here'))}${afterLoad(body())}`);
      expect([namesIn(opened), opened.notes]).toEqual([['here'], undefined]);
      expect(await agent.text('here')).toBe('here ran');
      await agent.call('webmcp_close_page', { page: opened.page });
    });
  }

  describe("a call's answer names the tools", () => {
    let count = 0;
    /** Gives the lines about the call's own tab. A relay's agent is also told that its person has opened that. */
    async function call(body) {
      const name = `go${++count}`;
      await agent.open(site.page(`${agent.head}<body>${native(tool(name, `() => { ${body}; return 'ok'; }`))}`));
      await expect.poll(agent.names).toContain(name);
      await agent.call('webmcp_list_tools');
      return agent.text(name);
    }

    if (!isSampled)
      test('of a view behind a hash', async () => {
        const pause = hasDebugger ? sleep(150) : sleepWithoutTimer(150);
        const text = await call(`location.hash = '/cart'; ${pause}.then(() => { ${add('pay')} })`);
        expect(text).toMatch(/^ok\nThe page went to http.*#\/cart\nNew tools on this page: pay\.$/);
      });

    test.each(
      sample(
        [
          ['fetch', () => `fetch('${data(500)}').then(() => { ${add('pay')} })`],
          [
            'two in a row',
            () => `fetch('${data(300)}').then(() => fetch('${data(300)}')).then(() => { ${add('pay')} })`,
          ],
          ['XMLHttpRequest', () => afterXhr(data(500), add('pay'))],
          ['a script element', () => loadScript(code(500, add('pay')))],
        ],
        /fetch/,
      ),
    )('that a request brings after the tool has returned: %s', async (_, body) => {
      expect(await call(body())).toBe('ok\nNew tools on this page: pay.');
    });

    test('that the next document registers late', async () => {
      const next = site.page(agent.head + afterLoad(`await fetch('${data(500)}'); ${add('pay')}`));
      expect(await call(`location = '${next}'`)).toMatch(
        new RegExp(`^ok\nThe page went to ${next}\n.*Tools there now: pay\\.$`),
      );
    });

    // A person's browser blocks a pop-up that no click has asked for, and a relayed one connects as a tab of its own.
    if (hasDebugger)
      test('of a tab that it opened', async () => {
        const next = served(300, 'text/html', afterLoad(`await fetch('${data(300)}'); ${add('pay')}`));
        const news = new RegExp(
          `^ok\nPage \\d+: A new tab, opened by page \\d+, shows ${next} Tools there now: pay\\.$`,
        );
        expect(await call(`open('${next}')`)).toMatch(news);
      });
  });
});
