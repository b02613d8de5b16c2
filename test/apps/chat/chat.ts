import { afterAll, afterEach, expect } from 'vitest';
import { launchChromium } from '../../support/chromium.js';
import { scriptModel } from '../../support/model.js';
import { startSite } from '../../support/site.js';

export const CHAT_SCRIPT = '<script src="/dist/pagewire.chat.js"></script>';
export const PAGE_SCRIPT = '<script src="/dist/pagewire.page.js" data-allow-insecure></script>';

/** A script that registers tools, given as source text. Each run is noted in `runs`. */
export const register = (...tools) => `<script>
  window.runs = [];
  for (const { execute = () => 'ok', ...tool } of [${tools}])
    document.modelContext.registerTool({ description: 'A tool', ...tool, execute(input, options) {
      runs.push([tool.name, input]);
      return execute(input, options);
    } });
</script>`;

/** A reply that the model gives only once `give` has been called. */
export function withheld(reply) {
  let give;
  const given = new Promise((resolve) => {
    give = () => resolve(reply);
  });
  return Object.assign(() => given, { give });
}

/** Takes the stored conversation from a tab, and keeps its page from storing it again as it is left. */
async function forgetChat(page) {
  await page.emulateMediaFeatures([]);
  await page.evaluate('Storage.prototype.setItem = () => {}; sessionStorage.clear()');
}

/**
 * One browser and one site for a test file. Every test fails on an uncaught error in its page.
 * With `reusesTab`, a visit without `prepare` takes over an earlier test's tab, at half the cost of a new one.
 */
export async function chatTests({ reusesTab = false, ...browserOptions } = {}, launch = launchChromium) {
  const [site, browser] = await Promise.all([startSite(), launch(browserOptions)]);
  const [pages, errors] = [[], []];
  const [reusable, idle] = [new WeakSet(), []];
  async function release(page) {
    if (!reusable.has(page)) return page.close();
    // A page that denies its storage, or is being left, can't be cleaned.
    await forgetChat(page).then(
      () => idle.push(page),
      () => page.close(),
    );
  }
  afterEach(async () => {
    await Promise.all(pages.splice(0).map(release));
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(() => browser.close().finally(site.close));

  async function takeTab(mayReuse) {
    const used = mayReuse && idle.pop();
    if (used) return used.bringToFront().then(() => used);
    const page = await browser.newPage();
    page.on('pageerror', (error) => errors.push(error.message));
    if (mayReuse) reusable.add(page);
    return page;
  }

  async function visit(url, prepare) {
    const page = await takeTab(reusesTab && !prepare);
    pages.push(page);
    await prepare?.(page);
    await page.goto(url);
    const inside = (selector) => `pagewire-chat >>> ${selector}`;
    const part = (name) => inside(`[part~="${name}"]`);
    const textsOf = (name) =>
      [...document.querySelector('pagewire-chat').shadowRoot.querySelectorAll(`[part~="${name}"]`)].map(
        (each) => each.textContent,
      );
    return {
      page,
      inside,
      part,
      send: (text = 'Go') => page.$eval('pagewire-chat', (chat, message) => chat.send(message), text),
      async type(text = 'Go') {
        await page.type(part('input'), text);
        await page.keyboard.press('Enter');
      },
      click: (name) => page.locator(part(name)).click(),
      /** Holds Enter down on a button for long enough to repeat, which is after the press has had its effect. */
      async holdEnter(name, hasHadEffect) {
        await page.focus(part(name));
        await page.keyboard.down('Enter');
        await expect.poll(hasHadEffect).toBe(true);
        await page.keyboard.down('Enter');
        await page.keyboard.up('Enter');
      },
      texts: (name) => page.evaluate(textsOf, name),
      isShown: (name) => page.$eval(part(name), (each) => each.checkVisibility()),
      draft: () => page.$eval(part('input'), ({ value }) => value),
      /** The part that has the focus, or else the page's element. */
      focused: () =>
        page.$eval(
          'pagewire-chat',
          (chat) => chat.shadowRoot.activeElement?.getAttribute('part') ?? document.activeElement.localName,
        ),
      /** Whether the top and the bottom of the first such part are on screen, and neither clipped nor covered. */
      isInView: (name) =>
        page.$eval(part(name), (each) => {
          const { left, width, top, bottom } = each.getBoundingClientRect();
          return [top + 2, bottom - 2].every((y) =>
            each.contains(each.getRootNode().elementFromPoint(left + width / 2, y)),
          );
        }),
      runs: () => page.evaluate('runs'),
    };
  }

  /** A model with these replies, and the markup of a chat that uses it. */
  function chatWith(replies, { provider = 'openai', attributes = '' } = {}) {
    const model = scriptModel(site, provider, replies);
    const tag = `<pagewire-chat endpoint="${model.path}" provider="${provider}" model="m" ${attributes}></pagewire-chat>`;
    return { model, markup: CHAT_SCRIPT + tag };
  }

  async function open(html, replies, { at, headers, prepare, after = '', ...options } = {}) {
    const { model, markup } = chatWith(replies, options);
    return { model, ...(await visit(site.page({ body: html + markup + after, headers }, at), prepare)) };
  }

  return { site, browser, visit, chatWith, open };
}
