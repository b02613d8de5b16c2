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
    await (await tab.$$(`pagewire-inspector >>> ${selector}`))[await place()].click(options);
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
    /** The text of whatever has the focus. */
    focused: () => tab.$eval('pagewire-inspector', ({ shadowRoot }) => shadowRoot.activeElement?.textContent ?? ''),
  };
}
