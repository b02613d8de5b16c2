import { afterAll, beforeAll, expect } from 'vitest';
import { SCRIPT } from '../page/support.js';
import { startAgent } from '../sources/relay/support.js';
import { launchChromium } from './chromium.js';
import { installExtension } from './extension.js';
import { connectMcp } from './pagewire.js';

/**
 * For each way in which pagewire reaches a browser, starts `pagewire mcp` with `flags` and gives its client.
 * `head` is the HTML that a page has to include in that mode.
 */
const STARTS = {
  'over CDP': async (_, flags) => ({ ...(await connectMcp(flags)), head: '' }),
  'over CDP, attached': async (_, flags) => {
    const browser = await launchChromium({ webmcp: true, defaultViewport: null });
    const agent = await connectMcp(['--cdp', browser.wsEndpoint(), ...flags], { browserFlags: [] });
    return { ...agent, close: () => agent.close().then(() => browser.close()), head: '' };
  },
  'through the extension': async ({ origin, otherSite }, flags) => {
    const user = await installExtension({ origins: [origin, otherSite], flags: ['--page-access'] });
    return { ...(await user.connect(flags)), close: user.close, head: '' };
  },
  'through the relay': async ({ origin }) => {
    const [agent, person] = await Promise.all([startAgent([origin]), connectMcp()]);
    return {
      ...agent,
      head: SCRIPT.replace('src', `data-relay-port="${agent.port}" src`),
      async open(url) {
        await person.open(url);
        await expect.poll(agent.pages).toContainEqual(expect.objectContaining({ url }));
      },
      close: () => Promise.all([agent.close(), person.close()]),
    };
  },
};

export const CONNECTION_MODES = Object.keys(STARTS);
export const CONNECTION_MODES_WITH_PAGE_ACCESS = CONNECTION_MODES.filter((mode) => mode !== 'through the relay');

/** Starts one MCP client in that mode for the tests of a `describe` block. */
export function useAgent(mode, site, flags = []) {
  const agent = {};
  beforeAll(async () => void Object.assign(agent, await STARTS[mode](site, flags)));
  afterAll(() => agent.close());
  return agent;
}
