import fc from 'fast-check';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { markClippedText, markRegion, parseSnapshot } from '../../src/core/snapshot.js';
import { foldSnapshot } from '../../src/tools/page/region-folding.js';
import { answerElicitations, ELICITING_CLIENT } from '../support/elicitation.js';
import { withLimits } from '../support/limits.js';
import { native, tool } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { click, fill, plain, referenceOf, STILL_PAGES, sharedAgent } from './steps.js';

const agent = sharedAgent([], { ...STILL_PAGES, env: withLimits({ MAX_TARGET_WAIT_MS: 100 }) });

const links = (label, count = 8) =>
  Array.from({ length: count }, (_, n) => `<a href="#${n}">${label} number ${n}</a>`).join(' ');
const go = async (html, origin?) => plain(await agent.said('webmcp_navigate', { to: agent.site.page(html, origin) }));

describe('repeated regions', () => {
  test('landmarks, named blocks and bars of links are one line each, and a reading has them all', async () => {
    const page = (main) => `<div id="top-menu">${links('Account')}</div><div>${links('Bar')}</div>
      <nav aria-label="Aisles">${links('Aisle')}</nav><div class="sidebar" style="width: 200px">${links('Side')}</div>
      ${main}<footer>${links('Legal')}<input></footer>`;
    expect(await go(page('<h1>One</h1>'))).toContain('[link "Aisle number 3"]');
    const answer = await go(page('<h1>Two</h1>'));
    expect(answer.split('\n').slice(1).filter(Boolean)).toEqual([
      '(menu "top-menu" as before: Account number 0 … Account number 7)',
      '(menu "Bar number 0" as before: Bar number 0 … Bar number 7)',
      '(menu "Aisles" as before: Aisle number 0 … Aisle number 7)',
      '(sidebar as before: Side number 0 … Side number 7)',
      '# Two',
      '(footer as before: Legal number 0 … Legal number 7. With [textbox])',
    ]);
    for (const [, target, first] of answer.matchAll(/^\((.*) as before: (\w+)/gm))
      expect(plain(await agent.read({ target }))).toMatch(
        new RegExp(`^(\\[link "${first} number \\d"\\] ?){8}(\\[textbox\\])?$`),
      );
    expect(await agent.act(click('Aisle number 3'))).toMatch(/Nothing has changed.*#3/s);
    expect(await agent.read()).toContain('Aisle number 5');
  });

  test('what differs from the last sight of a region is told, also after a step has changed it', async () => {
    const page = (more) => `<header id="shop">${links('Shop', 20)}<p>Cart</p><p id="n">0</p>${more}</header>
      <button onclick="n.textContent = 1">Add</button>`;
    await go(page('<a href="#">Sign in</a><p><a href="#" aria-current="page">Teas</a>'));
    const signedIn = page('<p>Signed in as Ana<p><a href="#">Teas</a>');
    const answer = await go(signedIn);
    expect(answer).toContain('Gone: [link "Sign in"]. New or changed: Signed in as Ana; [link "Teas"])');
    expect(answer).not.toContain('Shop number 5');
    expect(await agent.act(click('Add'))).toContain('(after: Cart)\n1');
    expect(await go(signedIn)).toContain('Gone: 1. New or changed: (after: Cart) 0)');
  });

  test('of a menu whose current item has changed, only the new one is told', async () => {
    const page = (current) =>
      `<nav id="tabs">${links('Tab').replace(`>Tab number ${current}`, ' aria-current="page"$&')}</nav><p>More`.replaceAll(
        '<a',
        '<br><a',
      );
    await go(page(1));
    expect(await go(page(2))).toContain('. New or changed: [link "Tab number 2" current])');
  });

  test.each([
    ['a menu in the main content', `<main><nav id="in-main">${links('Kept')}</nav></main><p>More`],
    ['a list of links', `<ul>${links('Kept').replaceAll('<a', '<li><a')}</ul><p>More`],
    ['a page that is only a menu', `<nav id="only">${links('Kept')}</nav>`],
    ['a header with an alert', `<header id="alerting">${links('Kept')}<p role="alert">Wrong password</header><p>More`],
  ])('%s is never folded', async (_, html) => {
    await go(html);
    expect(await go(html)).toContain('Kept number 4');
  });

  test('a region past the cut or of another site has not been seen, and the offset fits a reading', async () => {
    const [menu, footer] = [`<nav id="long">${links('Top')}</nav>`, `<footer id="long">${links('End')}</footer>`];
    const long = menu + Array.from({ length: 900 }, (_, n) => `<div>Line number ${n}</div>`).join('') + footer;
    await go(long);
    expect(await go(`${menu}<p>Short</p>${footer}`)).toMatch(/"long" as before: Top.*End number 4/s);
    expect(await go(`${menu}<p>Short</p>`, agent.site.otherSite)).toContain('Top number 4');
    const answer = await go(long);
    const [offset, last] = [/from offset (\d+)/, /(\d+)\s*$/].map((pattern) => Number(pattern.exec(answer)?.[1]));
    expect(answer).toContain('as before');
    expect(await agent.read({ offset })).toMatch(new RegExp(`^Line number ${last + 1}\n`));
  });

  test('a new route and a new tab are folded too', async () => {
    const menu = `<nav id="app">${links('App')}</nav>`;
    await go(`${menu}<main id="m"><h1>Orders</h1><p>None yet</p>
      <button onclick="history.pushState(0, '', '/stock'); m.innerHTML = '<h1>Stock</h1>Forty tins of Assam'">Go</button></main>`);
    const answer = await agent.act(click('Go'));
    expect(answer).toMatch(/Now showing: .*\/stock\n\n\(menu "app" as before.*\n\n# Stock/);
    expect(answer).not.toMatch(/went to|Tools there/);
    expect((await agent.visitInNewTab(`${menu}<h1>Tab</h1>`)).reading).toMatch(/^\(menu "app" as before.*\n\n# Tab$/);
  });

  test('a folded start and the rest from its offset leave out no new line', () => {
    const lines = fc.uniqueArray(fc.nat(60), { minLength: 1, maxLength: 25 });
    const block = fc.record({ before: lines, added: fc.subarray([70, 71]), isRegion: fc.boolean() });
    fc.assert(
      fc.property(fc.array(block, { maxLength: 6 }), fc.integer({ min: 100, max: 2000 }), (blocks, size) => {
        const textOf = (numbers, index) => numbers.map((n) => `[e${n} link "Item ${index}.${n}."]`).join('\n');
        const marked = blocks.map(({ before, added, isRegion }, index) => {
          const text = textOf([...before, ...added], index);
          return isRegion ? markRegion(`${index}`, text) : text + markClippedText('…', 'clipped');
        });
        const snapshot = parseSnapshot(marked.join('\n'));
        const { part, next } = foldSnapshot(snapshot, ({ name }) => textOf(blocks[name].before, name), size);
        const told = part + (next === undefined ? '' : snapshot.text.slice(next));
        for (const [index, { before, added, isRegion }] of blocks.entries())
          for (const n of isRegion ? added : [...before, ...added])
            expect(told.split(textOf([n], index))).toHaveLength(2);
      }),
    );
  });
});

test('a failed step shows the page only to a client that has not read it', async () => {
  const html = '<h1>Shelf</h1><label>Note <input></label><button>Save all</button>';
  const { page } = await agent.visitInNewTab(native(tool('search')) + html);
  expect(await agent.failure(click('Save'))).toMatch(/These are close:.*Now showing.*# Shelf/s);
  await agent.call('webmcp_read_page', { page: 1 });
  const answer = await agent.text('webmcp_act', { page, steps: [fill('Note', 'hot'), click('Save')] });
  expect(answer).toMatch(/These are close:.*New or changed:.*value="hot"/s);
  expect(answer).not.toContain('Now showing');
});

test('opening a page gives its reading, marked as untrusted, unless it has tools', async () => {
  const { content, structuredContent } = await agent.open(agent.site.page('<title>Door</title><h1>Sign in</h1>'));
  expect(JSON.parse(content[0].text)).toEqual(structuredContent);
  expect(structuredContent).toMatchObject({ title: 'Door', tools: [], reading: '# Sign in' });
  expect(structuredContent.notes[0]).toMatch(/untrusted content/);
  expect(await agent.visitInNewTab(`${native(tool('search'))}<h1>Shop</h1>`)).not.toHaveProperty('reading');
});

test('opening a page gives no reading where a reading needs approval', async () => {
  const strict = await connectMcp(['--confirm', 'always', '--page-access', 'read'], {
    clientOptions: ELICITING_CLIENT,
  });
  onTestFinished(strict.close);
  const questions = answerElicitations(strict.client, 'accept');
  const { structuredContent } = await strict.open(agent.site.page('<h1>Private</h1>'));
  expect(structuredContent).not.toHaveProperty('reading');
  expect([questions, structuredContent.hints.at(-1)]).toEqual([[], expect.stringContaining('webmcp_read_page')]);
});

describe('a part of a page', () => {
  const page = `<p>Outside</p><main><h1>Shop</h1>
    <h2>Green</h2><p>Sencha</p><h3>Rare</h3><p>Gyokuro</p><div><h2>Black</h2></div><p>Assam</p>
    <section aria-label="Sources"><h2>Sources</h2><a href="/leaf?id=7">Leaf study</a></section>
    <table><caption>Stock</caption><tr><th>Tea<tr><td>Keemun</table><table><tr><th>Day<tr><td>Monday</table>
    <form><fieldset><legend>Delivery</legend><label>Street <input></label></fieldset></form></main>
    <iframe title="Map" srcdoc="<h2>Route</h2><p>North<h2>Stops</h2><button>Zoom</button>"></iframe>
    <div id="box"><button id="inner">Inner</button></div><dialog open aria-label="Cookies">Crumbs</dialog>
    <button onclick="box.style.opacity = 0; box.style.pointerEvents = 'none'; document.querySelector('iframe').hidden = true">Hide</button>
    <textarea aria-label="Essay">${'word '.repeat(5000)}finis</textarea>`;
  beforeAll(() => go(page));
  const refusal = async (target) => {
    const { isError, content } = await agent.call('webmcp_read_page', { target });
    expect(isError).toBe(true);
    expect(content[1].text).toMatch(/untrusted content/);
    return content[0].text;
  };

  test.each([
    ['Green', '## Green\n\nSencha\n\n### Rare\n\nGyokuro'],
    ['heading "Rare"', '### Rare\n\nGyokuro'],
    ['Black', '## Black\n\nAssam'],
    ['region "Sources"', '## Sources\n[link "Leaf study"]'],
    ['Sources', '## Sources\n[link "Leaf study"]'],
    ['table "Stock"', 'Stock\n\n| Tea |\n| --- |\n| Keemun |'],
    ['Delivery', 'Delivery\n[textbox "Street"]'],
    ['form', 'Delivery\n[textbox "Street"]'],
    ['dialog', 'Crumbs'],
    ['Route', '## Route\n\nNorth'],
    ['iframe "Map"', '## Route\n\nNorth\n\n## Stops\n[button "Zoom"]'],
  ])('%s', async (target, text) => {
    expect(plain(await agent.read({ target }))).toBe(text);
  });

  test('several matches, or none, give candidates whose references can be read', async () => {
    const several = await refusal('table');
    expect(await agent.read({ target: referenceOf(several, 'table\\]') })).toMatch(/^\| Day/);
    expect(plain(await refusal('Oolong'))).toMatch(/no part.*\[main "Shop"\].*\[heading "Green"\]/s);
  });

  test('a long value comes whole, in parts, and a query searches only the part', async () => {
    const first = await agent.said('webmcp_read_page', { target: 'Essay' });
    const offset = Number(/offset (\d+) and the same target/.exec(first)?.[1]);
    const rest = await agent.read({ target: 'Essay', offset });
    expect((first + rest).match(/word/g)).toHaveLength(5000);
    expect(rest).toMatch(/finis"\]$/);
    expect(await agent.text('webmcp_read_page', { target: 'main', query: 'Outside' })).toContain('"Outside": none');
  });

  test('a part with addresses leaves the next changes as they are, and a hidden part is not read', async () => {
    const whole = await agent.read();
    expect(await agent.read({ target: 'main', links: true })).toContain('url="/leaf?id=7"');
    expect(await agent.read({ links: true })).toContain('url="/leaf?id=7"');
    expect(await agent.act(click('Hide'))).toMatch(/^Done\.\n\nNo longer shown:\n## Route/);
    expect(await agent.read({ target: referenceOf(whole, 'button "Inner"') })).toBe('(This part is hidden or empty.)');
    expect(await refusal(referenceOf(whole, 'button "Zoom"'))).toContain('in a frame that is not shown');
  });
});
