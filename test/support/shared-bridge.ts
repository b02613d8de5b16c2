import { afterAll, afterEach, beforeAll } from 'vitest';
import { connectMcp } from './pagewire.js';
import { startSite } from './site.js';

/**
 * One `pagewire mcp` and one site for a whole file. The tabs that a test opens are closed after it.
 * With `reusesTab`, `visit` navigates the first tab, at half the cost of a new one. That takes page access, and the
 * tab keeps its history, its console and its last page from test to test.
 */
export function sharedBridge(args = [], { reusesTab = false, ...options } = {}) {
  let firstPage;
  const bridge = {
    /** Shows a page with this HTML. Resolves to its `page` and `url`, and for a new tab to all that the agent is told. */
    visit: (route, origin) => (reusesTab ? visitInFirstTab : bridge.visitInNewTab)(route, origin),
    async visitInNewTab(route, origin) {
      const result = await bridge.open(bridge.site.page(route, origin));
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    pages: async () => (await bridge.call('webmcp_list_pages')).structuredContent.pages,
  };
  async function visitInFirstTab(route, origin) {
    const url = bridge.site.page(route, origin);
    const result = await bridge.call('webmcp_navigate', { page: firstPage, to: url });
    if (result.isError) throw new Error(result.content[0].text);
    return { page: firstPage, url };
  }
  beforeAll(async () => {
    Object.assign(bridge, await connectMcp(args, options), { site: await startSite() });
  });
  afterEach(async () => {
    const [, ...others] = await bridge.pages();
    // The first stays, since a browser ends with its last tab.
    for (const { page } of others) await bridge.call('webmcp_close_page', { page });
  });
  beforeAll(async () => {
    firstPage = (await bridge.visitInNewTab('<title>first</title>')).page;
  });
  afterAll(async () => {
    await bridge.close();
    bridge.site.close();
  });
  return bridge;
}
