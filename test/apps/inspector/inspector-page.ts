import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { temporaryFolder } from '../../support/temporary-folder.js';

/** Works the inspector in a tab as a person would. Selectors reach into its shadow root. */
export function inspectorIn(tab) {
  const texts = (selector) =>
    tab.$$eval(`pagewire-inspector >>> ${selector}`, (all) => all.map(({ textContent }) => textContent.trim()));

  async function click(selector, text = '', options) {
    const place = async () => (await texts(selector)).findIndex((each) => each.includes(text));
    await expect.poll(place).not.toBe(-1);
    const element = (await tab.$$(`pagewire-inspector >>> ${selector}`))[await place()];
    await expect.poll(() => element.evaluate((each) => each.matches('.inert'))).toBe(false);
    await element.click(options);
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
    download,
    toolNames: () => texts('.pages li code'),
    show: (view) => click('nav button', view),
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
      tab.$eval(`pagewire-inspector >>> ${selector}`, (element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [x + width / 2, y + height / 2];
      }),
    /** The text of whatever has the focus. */
    focused: () => tab.$eval('pagewire-inspector', ({ shadowRoot }) => shadowRoot.activeElement?.textContent ?? ''),
  };
}
