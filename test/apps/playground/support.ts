import { symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, vi } from 'vitest';
import { ensureRuntime } from '../../../src/sources/playground/set-up.js';
import { launchChromium } from '../../support/chromium.js';
import { BROWSER_FLAGS, textOf } from '../../support/pagewire.js';
import { allowRegistry } from '../../support/registry.js';
import { startServe } from '../../support/serve.js';

export { scratchFolder } from '../../support/temporary-folder.js';

/** WordPress in WebAssembly is slow on a busy machine. */
export const LONG_TIMEOUT = { timeout: 120_000 };
vi.setConfig({ testTimeout: 300_000, hookTimeout: 300_000 });

// Some of these tests have pagewire download another PHP.
allowRegistry();

export const LOAD = "<?php require '/wordpress/wp-load.php';";
/** A static page of every new site. It shows in a fraction of the time that WordPress takes for one of its own. */
export const STATIC_PAGE = '/readme.html';
export const STATIC_PAGE_TEXT = 'Semantic Personal Publishing Platform';
/** Makes a playground's link show that page, in place of the front page. */
export const atStaticPage = (link) => `${link}&path=${STATIC_PAGE}`;
/** Polls seldom, since reading a WordPress page takes CPU time from the PHP that is being waited for. */
export const eventually = (read) => expect.poll(read, { ...LONG_TIMEOUT, interval: 200 });

/** Stops the shell's spinner and WordPress's transitions, which would be painted in software all the while PHP runs. */
const NO_ANIMATION = '--force-prefers-reduced-motion';
export const PLAYGROUND_BROWSER_FLAGS = [...BROWSER_FLAGS, `--browser-arg=${NO_ANIMATION}`];

/** The browser in which a person opens the playground's link. Puppeteer does not follow its many requests. */
export const launchUserBrowser = (options) =>
  launchChromium({ args: [NO_ANIMATION], networkEnabled: false, issuesEnabled: false, ...options });

/** Makes a folder a cache that has the runtime already, so that what a test downloads stays out of the user's. */
export async function cacheWithRuntime(folder) {
  const runtime = await ensureRuntime({ report() {} });
  symlinkSync(runtime, join(folder, basename(runtime)), 'junction');
  return folder;
}

/** What a person does in a tab of the playground, and sees there. */
export function shellIn(tab) {
  const textIn = (selector) =>
    tab.evaluate((all) => Array.from(document.querySelectorAll(all), (each) => each.textContent).join('\n'), selector);
  const site = async () => (await tab.$('iframe')).contentFrame();
  /** Puppeteer's `fill` empties a field with no event, so the shell's next drawing would put the old address back. */
  async function selectAddress() {
    await tab.waitForSelector('[aria-label=Address]:enabled');
    await tab.$eval('[aria-label=Address]', (field) => {
      field.focus();
      field.select();
    });
  }
  return {
    selectAddress,
    textIn,
    site,
    notices: () => textIn('[role=alert] p'),
    path: () => tab.evaluate(() => document.querySelector('[aria-label=Address]').value),
    // biome-ignore lint/performance/useDomNodeTextContent: only what a person can see counts
    siteText: () => tab.evaluate(() => document.querySelector('iframe')?.contentDocument.body?.innerText),
    /** A query by role would have the browser keep an accessibility tree of every WordPress page from then on. */
    press: (label, options) =>
      tab.locator(`xpath///button[@aria-label="${label}" or normalize-space()="${label}"]`).click(options),
    /** Within the site, once its scripts are ready for it. */
    async click(selector) {
      await (await site()).waitForFunction(() => document.readyState === 'complete');
      await (await site()).locator(selector).click();
    },
    /** The browser's own button. */
    async back() {
      const session = await tab.createCDPSession();
      const { entries, currentIndex } = await session.send('Page.getNavigationHistory');
      await session.send('Page.navigateToHistoryEntry', { entryId: entries[currentIndex - 1].id });
    },
    async go(path) {
      await selectAddress();
      await tab.keyboard.sendCharacter(path);
      await tab.keyboard.press('Enter');
      await tab.waitForSelector('.address[aria-busy=false]');
    },
  };
}

/** What an agent does through an MCP client. Calls go to `siteId` unless they name another site. */
export function agentOf(client) {
  const raw = (name, input, options) => {
    const request = { name, arguments: input };
    return client.callTool(request, { ...LONG_TIMEOUT, ...options });
  };
  const agent = {
    siteId: undefined,
    raw,
    try: (command, input, options) => raw(`playground_${command}`, { siteId: agent.siteId, ...input }, options),
    async call(command, input) {
      const result = await agent.try(command, input);
      if (result.isError) throw new Error(textOf(result));
      for (const { text } of result.content.slice(1))
        expect(text).toMatch(/^Page \d+: |mount|packaged WordPress|^You did not wait/);
      return JSON.parse(result.content[0].text);
    },
    /** The text of a call that has to fail. */
    async failure(command, input) {
      const result = await agent.try(command, input);
      expect(result.isError, textOf(result)).toBe(true);
      return textOf(result);
    },
    php: async (code, siteId = agent.siteId) => (await agent.call('execute_php', { code, siteId })).text,
    sites: async () => (await agent.call('list_sites')).sites,
    async useFirstSite() {
      await vi.waitUntil(async () => (await agent.sites()).length, LONG_TIMEOUT);
      agent.siteId = (await agent.sites())[0].siteId;
    },
    pluginTools: async () =>
      (await client.listTools()).tools
        .map(({ name }) => name)
        .filter((name) => !/^(webmcp|playground)_/.test(name))
        .sort(),
  };
  return agent;
}

/** The link with the token, as `pagewire playground` printed it. */
export const printedLink = (server) => /WordPress +(http\S+)/.exec(server.output.stderr)[1];

/** `pagewire playground`, with the official client at /mcp. */
export async function startPlayground(args = [], options = {}) {
  const server = await startServe(args, { command: 'playground', browserFlags: PLAYGROUND_BROWSER_FLAGS, ...options });
  const client = await server.connect();
  return {
    ...server,
    client,
    agent: agentOf(client),
    link: printedLink(server),
    /** What is left of the link in a tab's address. */
    bookmark: `${server.url}/?mcp=yes&mcp-port=${new URL(server.url).port}`,
  };
}

/** A plugin whose tool asks WordPress for the site's name. */
export const NAME_PLUGIN = `<?php
/* Plugin Name: Site name */
add_action('wp_ajax_site_name', fn() => wp_send_json(get_bloginfo('name')));
$offer = function () { ?>
  <script>
    document.modelContext.registerTool({
      name: 'site_name',
      description: 'The name of this site',
      execute: async () => (await fetch(<?= json_encode(admin_url('admin-ajax.php?action=site_name')) ?>)).json(),
    });
  </script>
<?php };
add_action('wp_head', $offer, -1000);
add_action('admin_print_scripts', $offer, -1000);
`;

export async function activate(agent, file, contents, siteId = agent.siteId) {
  await agent.call('write_file', { siteId, path: `/wordpress/wp-content/plugins/${file}`, contents });
  const code = `${LOAD} require_once ABSPATH . 'wp-admin/includes/plugin.php'; var_export(activate_plugin('${file}'));`;
  expect(await agent.php(code, siteId)).toBe('NULL');
}
