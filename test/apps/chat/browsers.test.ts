import { describe, expect, test } from 'vitest';
import { launchFirefox, launchVisibleChromium } from '../../support/other-browsers.js';
import { chatTests, PAGE_SCRIPT, register, withheld } from './chat.js';

describe.each([
  ['Firefox', launchFirefox],
  ['Chromium in a window', launchVisibleChromium],
])('in %s', async (_, launch) => {
  const { site, visit, chatWith } = await chatTests({}, launch);

  test('a person asks, allows, types on across a navigation, and submits the form that was filled', async () => {
    const [go, fill] = ['go', 'order'].map((name) => withheld({ calls: [{ name }] }));
    const replies = [{ reasoning: 'Hm.', calls: [{ name: 'add' }] }, go, fill, '**Check** it &mdash; please.', 'Yes.'];
    const { model, markup } = chatWith(replies, { provider: 'anthropic', attributes: 'launcher' });
    const form = `<form toolname="order" tooldescription="Order" onsubmit="event.preventDefault(); event.respondWith('Placed')">
      <input name="guest" autofocus><button>Order</button></form>`;
    const tools = register(
      "{ name: 'add', annotations: { consequentialHint: true } }",
      `{ name: 'go', execute() { location.href = '${site.page(PAGE_SCRIPT + form + markup)}' } }`,
    );
    const { page, click, texts, draft } = await visit(site.page(PAGE_SCRIPT + tools + markup));
    await click('launcher');
    await page.keyboard.type('Two teas');
    await click('send');
    await expect.poll(() => texts('allow')).toHaveLength(1);
    await click('allow');
    await page.keyboard.type('Did');
    go.give();
    await expect.poll(() => model.requests).toHaveLength(3);
    await page.keyboard.type(' it');
    fill.give();
    await expect.poll(() => texts('assistant')).toEqual(['Check it — please.']);
    await page.keyboard.type(' go?');
    expect([await draft(), (await texts('call-state'))[2]]).toEqual(['Did it go?', 'Filled in for you to submit']);
    await page.click('form button');
    await expect.poll(() => texts('call-state')).toEqual(['Done', 'Done', 'Submitted by you']);
    await click('send');
    await expect.poll(() => texts('assistant')).toContain('Yes.');
    expect(model.requests[4].turns.at(-3).text).toContain('The page answered: Placed');

    // The first page was left in mid-answer, and must not go on from there.
    await page.evaluate('history.back()');
    await expect.poll(() => page.evaluate('document.forms.length')).toBe(0);
    await expect.poll(() => texts('assistant')).toEqual(['Check it — please.', 'Yes.']);
    expect([model.requests.length, await texts('notice')]).toEqual([5, []]);
  });

  test('after Back, the answer and the unsent text carry on', async () => {
    const { model, markup } = chatWith([{ text: 'Half and more', holdAt: 2 }, 'Whole.']);
    const noteCache = '<script>onpageshow = ({ persisted }) => { window.wasCached = persisted }</script>';
    const { page, type, texts, draft } = await visit(
      site.page(`${noteCache}<a href="${site.page(markup)}">Next</a>${markup}`),
    );
    await Promise.all([page.waitForNavigation(), page.click('a')]);
    await type();
    await expect.poll(() => texts('assistant')).toEqual(['Half an']);
    await page.keyboard.type('and');
    await page.evaluate('history.back()');
    await expect.poll(() => texts('assistant')).toEqual(['Whole.']);
    await page.keyboard.type(' more');
    expect([await draft(), await texts('notice'), model.requests.length]).toEqual(['and more', [], 2]);
    // Firefox would show a cached page the storage as it was, so there the page has to load anew.
    expect(await page.evaluate('wasCached')).toBe(launch !== launchFirefox);
  });

  test('a page stays in the cache while the chat is not used', async () => {
    const { markup } = chatWith([]);
    const { page } = await visit(
      site.page(`<a href="${site.page(markup)}" onclick="window.isSame = true">Next</a>${markup}`),
    );
    await Promise.all([page.waitForNavigation(), page.click('a')]);
    await page.evaluate('history.back()');
    await expect.poll(() => page.evaluate('window.isSame')).toBe(true);
  });
});
