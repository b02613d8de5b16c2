import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, vi } from 'vitest';
import { temporaryFolder } from '../../support/temporary-folder.js';

/** Works the inspector in a tab as a person would. Selectors reach into its shadow root. */
export function inspectorIn(tab) {
  // Puppeteer's own `>>>` takes a round trip for each element that it finds.
  const texts = (selector) =>
    tab.evaluate((wanted) => {
      const all = document.querySelector('pagewire-inspector')?.shadowRoot?.querySelectorAll(wanted) ?? [];
      return Array.from(all, ({ textContent }) => textContent.trim());
    }, selector);

  /** Waits for the first such element with that text, and until it takes a click. */
  function find(selector, text) {
    const findReady = (wanted, part) => {
      const all = document.querySelector('pagewire-inspector')?.shadowRoot?.querySelectorAll(wanted) ?? [];
      const found = [...all].find(({ textContent }) => textContent.includes(part));
      return found?.matches('.inert') ? undefined : found;
    };
    const look = async () =>
      (await tab.evaluateHandle(findReady, selector, text)).asElement() ??
      expect.unreachable(`No ${selector} with "${text}" takes a click.`);
    return vi.waitFor(look, { timeout: 15_000 });
  }

  async function click(selector, text = '', options) {
    await (await find(selector, text)).click(options);
  }

  /** Presses a button in the task that sees it ready. One that moves just before a mouse's click ignores that click. */
  async function pressWhenReady(selector, text) {
    const button = await find(selector, text);
    await tab.waitForFunction(
      (each) => {
        if (each.matches('.inert')) return false;
        each.click();
        return true;
      },
      { polling: 20 },
      button,
    );
  }

  const field = (name) =>
    tab.evaluateHandle((wanted) => {
      const labels = document.querySelector('pagewire-inspector').shadowRoot.querySelectorAll('label[for]');
      return [...labels].find((label) => label.firstChild.textContent === wanted).control;
    }, name);

  async function withControl(key) {
    await tab.keyboard.down('Control');
    await tab.keyboard.press(key);
    await tab.keyboard.up('Control');
  }

  async function download(button) {
    const downloadPath = temporaryFolder();
    const session = await tab.browser().target().createCDPSession();
    await session.send('Browser.setDownloadBehavior', { behavior: 'allow', downloadPath, eventsEnabled: true });
    const done = new Promise((resolve) =>
      session.on('Browser.downloadProgress', ({ state }) => state === 'completed' && resolve()),
    );
    await click('button', button);
    await done;
    return readFileSync(join(downloadPath, readdirSync(downloadPath)[0]), 'utf8');
  }

  return {
    texts,
    click,
    pressWhenReady,
    download,
    toolNames: () => texts('.pages li code'),
    /** Uses the keyboard, because the views' buttons move when their counts arrive, and a click could miss. */
    show: async (view) => (await find('nav button', view)).press('Enter'),
    async choose(name) {
      await click('.pages li button', name);
      await expect.poll(() => texts('.detail h2')).toEqual([name]);
    },
    async fill(selector, text) {
      await click(selector, '', { count: 3 });
      await tab.keyboard.type(text);
    },
    /** Types at the end of the field that has this name. */
    async type(name, text) {
      await (await field(name)).click();
      await tab.keyboard.press('End');
      await tab.keyboard.type(text);
    },
    /** Replaces all that the focused field holds. */
    async retype(text) {
      await withControl('a');
      await tab.keyboard.press('Backspace');
      await tab.keyboard.type(text);
    },
    withControl,
    contentOf: async (name) => (await field(name)).evaluate(({ value }) => value),
    /** The middle of the first such element, in the window. */
    pointOf: (selector) =>
      tab.evaluate((wanted) => {
        const element = document.querySelector('pagewire-inspector').shadowRoot.querySelector(wanted);
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
      }, selector),
    /** The text of whatever has the focus. */
    focused: () =>
      tab.evaluate(() => document.querySelector('pagewire-inspector').shadowRoot.activeElement?.textContent ?? ''),
  };
}
