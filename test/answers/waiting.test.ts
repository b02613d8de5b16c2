import { describe, expect, test } from 'vitest';
import { native, script, tool } from '../support/pages.js';
import { sharedBridge } from '../support/shared-bridge.js';
import { add, namesIn, slow } from './support.js';

const bridge = sharedBridge();
const served = (ms, type, body, origin) => bridge.site.page(slow(ms, type, body), origin);
const data = (ms) => served(ms, 'application/json', '{}');
const code = (ms, body) => served(ms, 'text/javascript', body);
const afterLoad = (body) => script(`onload = async () => { ${body} }`);
const sleep = (ms) => `new Promise((done) => setTimeout(done, ${ms}))`;
const STILL_LOADING = /still loading when pagewire stopped waiting/;

describe('opening names a tool that comes', () => {
  test.each([
    [
      'after two requests in a row',
      () => afterLoad(`await fetch('${data(450)}'); await fetch('${data(450)}'); ${add('late')}`),
    ],
    [
      'after an XMLHttpRequest',
      () =>
        afterLoad(
          `const request = new XMLHttpRequest(); request.onload = () => { ${add('late')} }; request.open('GET', '${data(700)}'); request.send();`,
        ),
    ],
    [
      'from a script that a tag manager adds',
      () =>
        afterLoad(
          `document.head.append(Object.assign(document.createElement('script'), { src: '${code(800, add('late'))}' }));`,
        ),
    ],
    [
      'once the document has stopped changing',
      () =>
        afterLoad(
          `for (let n = 0; n < 8; n++) { document.body.append(document.createElement('p')); await ${sleep(100)}; } ${add('late')}`,
        ),
    ],
    [
      'in a cross-site frame that is added after load',
      () =>
        afterLoad(
          `document.body.innerHTML = '<iframe allow=tools src="${served(600, 'text/html', native(tool('late')), bridge.site.otherSite)}"></iframe>';`,
        ),
    ],
    [
      'as a form that is rendered from data',
      () =>
        afterLoad(
          `await fetch('${data(500)}'); document.body.innerHTML = '<form toolname=late tooldescription=Late><button></button></form>';`,
        ),
    ],
    [
      'after a redirect by script',
      () => afterLoad(`await ${sleep(100)}; location = '${served(500, 'text/html', native(tool('late')))}';`),
    ],
  ])('%s', async (_, html) => {
    expect(namesIn(await bridge.visit(`<body>${html()}`))).toEqual([expect.stringMatching(/^late/)]);
  });

  test('beside an early one, while a script is on its way', async () => {
    const html = native(tool('early')) + afterLoad(`import('${code(600, add('late'))}');`);
    expect(namesIn(await bridge.visit(html))).toEqual(['early', 'late']);
  });

  test('with no sign but waitForToolsUntil, later than anything else is waited for', async () => {
    const held = script(`document.modelContext.waitForToolsUntil(${sleep(3300)}.then(() => { ${add('late')} }))`);
    expect(namesIn(await bridge.visit(native(tool('early')) + held))).toEqual(['early', 'late']);
  });
});

describe('the wait ends', () => {
  test.each([
    ['polls', () => `for (;;) await fetch('${data(30)}');`],
    ['animates', () => `for (;;) { document.body.replaceChildren(document.createElement('p')); await ${sleep(10)}; }`],
    ['holds a request open', () => `fetch('${bridge.site.page(() => {})}');`],
  ])('for a page that %s for ever', async (_, body) => {
    const opened = await bridge.visit(`<body>${native(tool('here'))}${afterLoad(body())}`);
    expect([namesIn(opened), opened.notes]).toEqual([['here'], undefined]);
    expect(await bridge.text('here')).toBe('here ran');
  });

  test.each([
    ['a promise that never settles', () => 'document.modelContext.waitForToolsUntil(new Promise(() => {}));'],
    ['a script that never comes', () => `import('${bridge.site.page(() => {})}');`],
  ])('for %s, and says that more may come', async (_, body) => {
    expect((await bridge.visit(afterLoad(body()))).notes).toEqual([expect.stringMatching(STILL_LOADING)]);
  });
});

describe("a call's answer names the tools", () => {
  const call = async (body) => {
    await bridge.visit(`<body>${native(tool('go', `() => { ${body}; return 'ok'; }`))}`);
    return bridge.text('go');
  };

  test('of a view behind a hash', async () => {
    const text = await call(`location.hash = '/cart'; ${sleep(150)}.then(() => { ${add('pay')} })`);
    expect(text).toMatch(/^ok\nThe page went to http.*#\/cart\nNew tools on this page: pay\.$/);
  });

  test('that a request brings after the tool has returned', async () => {
    expect(await call(`fetch('${data(700)}').then(() => { ${add('pay')} })`)).toBe('ok\nNew tools on this page: pay.');
  });

  test('that the next document registers late', async () => {
    const next = bridge.site.page(afterLoad(`await fetch('${data(500)}'); ${add('pay')}`));
    expect(await call(`location = '${next}'`)).toBe(`ok\nThe page went to ${next}\nTools there now: pay.`);
  });

  test('of a tab that it opened', async () => {
    const next = served(300, 'text/html', afterLoad(`await fetch('${data(300)}'); ${add('pay')}`));
    const news = new RegExp(`^ok\nPage \\d+: A new tab, opened by page \\d+, shows ${next} Tools there now: pay\\.$`);
    expect(await call(`open('${next}')`)).toMatch(news);
  });
});
