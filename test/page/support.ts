import { afterAll, afterEach, beforeAll } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { startSite } from '../support/site.js';

export const SCRIPT = '<script src="/dist/pagewire.page.js"></script>';
export const MODULE = '<script type="module">import * as lib from "/dist/page.js"; window.lib = lib</script>';

/** Globals for the tests' code in pages. */
export const HELPERS = `<script>
  window.tool = (name, execute = () => name, more) => ({ name, description: 'The tool ' + name, execute, ...more });
  window.add = (...parts) => document.modelContext.registerTool(tool(...parts));
  window.names = async (options) => (await document.modelContext.getTools(options)).map(({ name }) => name);
  window.entry = async (name, options) => (await document.modelContext.getTools(options)).find((each) => each.name === name);
  window.run = async (name, input = {}, options) => document.modelContext.executeTool(await entry(name), input, options);
  window.failure = (promise) => promise.then(() => 'no failure', (error) => error?.name ?? error);
  window.next = (target, type) => new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));
</script>`;

export const REGISTRIES = [
  ['the native registry', true],
  ['our registry', false],
];

/** The cache would keep the pages of earlier tests alive in a reused tab. */
const NO_BACK_FORWARD_CACHE = ['--disable-features=BackForwardCache'];

/**
 * A site and a Chromium for the tests of one block. Pages close after each test. With `reusesTab`, `open` navigates
 * one tab again and again, at half the cost of a new one. That is not for tests that submit form tools: with native
 * WebMCP, Chromium's next page sometimes hangs after such a submission into a frame.
 */
export function useBrowser({ reusesTab = false, ...options } = {}) {
  const pages = [];
  let reused;
  async function newPage() {
    const page = await context.browser.newPage();
    page.on('console', (message) => message.text().startsWith('pagewire:') && page.warnings.push(message.text()));
    if (reusesTab) reused = page;
    else pages.push(page);
    return page;
  }
  const context = {
    /** Opens HTML, or a URL. The page's `warnings` are pagewire's, from all its frames. */
    async open(content, at) {
      const page = reused ?? (await newPage());
      page.warnings = [];
      await page.goto(/^http/.test(content) ? content : context.site.page(content, at));
      return page;
    },
  };
  beforeAll(async () => {
    context.site = await startSite();
    const defaults = reusesTab ? { args: NO_BACK_FORWARD_CACHE } : {};
    context.browser = await (options.launch ?? launchChromium)({ ...defaults, ...options });
  });
  afterEach(() => Promise.all(pages.splice(0).map((page) => page.isClosed() || page.close())));
  afterAll(async () => {
    await context.browser?.close();
    context.site.close();
  });
  return context;
}

export const namesIn = (page, options) => page.evaluate((given) => names(given), options);
