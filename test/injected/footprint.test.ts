import { afterAll, expect, test } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { native, script, tool } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';
import { startSite } from '../support/site.js';

const site = await startSite();
afterAll(site.close);

const SURVEY = `window.survey = () => [window, navigator, document, document.modelContext, Navigator.prototype,
  Document.prototype, Object.getPrototypeOf(document.modelContext), Object.prototype, EventTarget.prototype, Object]
  .flatMap((holder, index) => Reflect.ownKeys(holder).map((key) => {
    const { value, get } = Object.getOwnPropertyDescriptor(holder, key);
    const code = get ?? value;
    return [index, String(key), typeof code === 'function' && String(code)].join();
  }));`;

const addedTo = (plain) => (member) => !plain.has(member);

/** Proxied while an agent acts. automation/browser-prompts.test.ts checks that the page gets them back. */
const PROXIES = [
  '0,open',
  '0,print',
  '0,showDirectoryPicker',
  '0,showOpenFilePicker',
  '0,showSaveFilePicker',
  '5,execCommand',
].map((member) => `${member},function () { [native code] }`);

test('a page can see nothing of pagewire but proxies during a call, and the alias and waitForToolsUntil, which --no-legacy-alias takes away', async () => {
  const url = site.page(
    script(
      `${SURVEY} addEventListener('load', () => fetch('/report', { method: 'POST', body: JSON.stringify(survey()) }));`,
    ) + native(tool('survey', '() => survey()')),
  );
  const untouched = new Promise((resolve) => {
    site.routes.set('/report', async (request, response) => {
      resolve(await new Response(request).json());
      response.end();
    });
  });
  // The page opens in the first tab, before Puppeteer can add anything to it.
  const browser = await launchChromium({
    webmcp: true,
    args: [url],
    targetFilter: ({ type }) => type !== 'page',
    waitForInitialPage: false,
  });
  const plain = new Set(await untouched);
  await browser.close();

  for (const [flags, added] of [
    [[], [expect.stringMatching(/^1,modelContext,/), expect.stringMatching(/^6,waitForToolsUntil,/)]],
    [['--no-legacy-alias'], []],
  ]) {
    const mcp = await connectMcp([url, ...flags]);
    const seen = JSON.parse(await mcp.text('survey'));
    await mcp.close();
    expect(seen.filter(addedTo(new Set([...plain, ...PROXIES])))).toEqual(added);
  }

  const server = await startServe([url, '--no-legacy-alias']);
  const { output } = (await server.invoke('survey')).body;
  await server.close();
  expect(output.filter(addedTo(plain)).sort()).toEqual(PROXIES);
});
