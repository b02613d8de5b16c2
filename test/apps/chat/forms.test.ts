// A form that the chat fills in and the person submits.
import { describe, expect, test } from 'vitest';
import { chatTests, PAGE_SCRIPT, register, withheld } from './chat.js';

const form = (attributes = 'toolname="order" tooldescription="Order"') =>
  `<form ${attributes}><input name="guest" aria-label="Guest"><button>Place order</button></form>`;
const ANSWERING = `<script>onsubmit = (event) => {
  event.preventDefault();
  top.orders = (top.orders ?? 0) + 1;
  if (event.agentInvoked) event.respondWith(Promise.resolve('Order 77 is placed'));
}</script>`;
const DRAFT = "<script>pagewire.draftForm(document.forms[0], { name: 'order', description: 'Order' })</script>";
const FILL = { calls: [{ name: 'order', args: { guest: 'Ada' } }] };
const resultsIn = ({ turns }) => turns.filter(({ role }) => role === 'tool').map(({ text }) => text);

describe.each([
  ["the browser's registry", true, ''],
  ["pagewire's registry", false, PAGE_SCRIPT],
])('with %s', async (_, webmcp, library) => {
  const { site, open, visit, chatWith } = await chatTests({ webmcp });
  const framed = (html, at) => `<iframe allow="tools" src="${site.page(library + html, at)}"></iframe>`;
  const focusing = (more) =>
    `<script>document.modelContext.registerTool({ name: 'order', description: 'Order',
      execute: () => document.querySelector('button').focus() }, { ${more} })</script>`;

  test.each([
    ['a form', form() + ANSWERING, 0],
    ["a frame's form", framed(form() + ANSWERING), 0],
    ['a tool that moves the focus', form('') + ANSWERING + focusing(''), 1],
    ["another site's tool that does", framed(form('') + focusing(`exposedTo: ['${site.origin}']`), site.otherSite), 1],
  ])('the person goes on typing while the chat calls %s', async (_, html, blurs) => {
    const fill = withheld(FILL);
    const { page, type, texts, draft, part } = await open(library + html, [fill, 'Check it.']);
    await type();
    await page.keyboard.type('and');
    await page.$eval(part('input'), (box) => {
      window.blurs = 0;
      box.addEventListener('blur', () => window.blurs++);
    });
    fill.give();
    await expect.poll(() => texts('assistant')).toEqual(['Check it.']);
    await page.keyboard.type(' a cake');
    expect([await draft(), await page.evaluate('[window.orders ?? 0, blurs]')]).toEqual(['and a cake', [0, blurs]]);
  });

  test('a person whose focus is on a button of the chat keeps it', async () => {
    const fill = withheld(FILL);
    const { page, type, model, texts, focused } = await open(library + form() + ANSWERING, [fill, withheld('Late.')]);
    await type();
    await page.keyboard.press('Tab');
    fill.give();
    await expect.poll(() => model.requests).toHaveLength(2);
    expect(await focused()).toBe('button stop');
    await page.keyboard.press('Space');
    await expect.poll(() => texts('ending')).toHaveLength(1);
    expect(await page.evaluate('window.orders')).toBeUndefined();
  });

  test.each([
    ['form', form() + ANSWERING],
    ["frame's form", framed(form() + ANSWERING)],
  ])('an Enter that is held on the link to a %s does not send it, and the next one does', async (_, html) => {
    const { page, send, holdEnter, focused } = await open(library + html, [FILL, 'Check it.']);
    await send();
    await holdEnter('show-form', async () => /^(input|iframe)$/.test(await focused()));
    expect(await page.evaluate('window.orders')).toBeUndefined();
    await page.keyboard.press('Enter');
    expect(await page.evaluate('window.orders')).toBe(1);
  });

  test('the person can still leave the box while a tool runs', async () => {
    const hang = register("{ name: 'order', execute: () => new Promise(() => {}) }");
    const { page, type, runs, focused, click } = await open(library + form('') + hang + framed(form('')), [FILL]);
    await type();
    await expect.poll(runs).toHaveLength(1);
    for (const [frame, element] of [
      [page, 'input'],
      [page.frames()[1], 'iframe'],
    ]) {
      await click('input');
      await frame.click('form input');
      await page.keyboard.type('Bo', { delay: 10 });
      expect([await frame.$eval('form input', ({ value }) => value), await focused()]).toEqual(['Bo', element]);
    }
  });

  test.each([
    ['form', form(), '', /submitted it since.*\nThe page answered: Order 77 is placed$/],
    ['draft form', form(''), DRAFT, /submitted it since, perhaps with changes.$/],
  ])('the card leads to the %s, and card and model learn that it was submitted', async (_, html, after, told) => {
    const far = `<meta name="viewport" content="width=device-width"><div style="height: 200vh"></div>${html}<div style="height: 50vh"></div>`;
    const { page, type, click, texts, model, isShown } = await open(
      library + far + ANSWERING,
      [FILL, FILL, 'Check it.', 'Yes.'],
      {
        after,
        attributes: 'launcher open',
        prepare: (page) => page.setViewport({ width: 360, height: 640 }),
      },
    );
    await type();
    await expect.poll(() => texts('assistant')).toEqual(['Check it.']);
    await click('show-form');
    expect([await isShown('panel'), await page.evaluate('document.activeElement.name')]).toEqual([false, 'guest']);
    expect(await (await page.$('form')).isIntersectingViewport()).toBe(true);
    await page.keyboard.press('Enter');
    await expect.poll(() => texts('call-state')).toEqual(['Done', 'Submitted by you']);
    await click('launcher');
    await type('Did it go?');
    await expect.poll(() => texts('assistant')).toEqual(['Check it.', 'Yes.']);
    expect(resultsIn(model.requests[3])).toEqual([expect.stringContaining('again'), expect.stringMatching(told)]);
    expect([await texts('show-form'), await page.evaluate('orders')]).toEqual([[], 1]);
  });

  test('a submission that loads another page is known there, and one that the browser refuses is none', async () => {
    const { model, markup } = chatWith([FILL, 'Check it.', 'Yes.']);
    const html = form(`toolname="order" tooldescription="Order" action="${site.page(markup)}"`);
    const { page, type, texts } = await visit(site.page(library + html + markup));
    await type();
    await expect.poll(() => texts('assistant')).toEqual(['Check it.']);
    await page.$eval('input', (input) => input.setCustomValidity('Not yet'));
    await page.click('form button');
    expect(await texts('call-state')).toEqual(['Filled in for you to submit']);
    await page.$eval('input', (input) => input.setCustomValidity(''));
    await Promise.all([page.waitForNavigation(), page.click('form button')]);
    await type('Did it go?');
    await expect.poll(() => texts('assistant')).toEqual(['Check it.', 'Yes.']);
    expect([await texts('call-state'), resultsIn(model.requests[2])]).toEqual([
      ['Submitted by you'],
      [expect.stringContaining('submitted it since')],
    ]);
  });
});
