import { afterAll, afterEach, beforeAll } from 'vitest';
import { connectMcp } from './pagewire.js';
import { startSite } from './site.js';

/** One `pagewire mcp` and one site for a whole file. Each test starts with no page open. */
export function sharedBridge(args = [], options = {}) {
  const bridge = {
    /** Opens a page with this HTML, and resolves to what the agent is told. */
    async visit(route, origin) {
      const result = await bridge.open(bridge.site.page(route, origin));
      if (result.isError) throw new Error(result.content[0].text);
      return result.structuredContent;
    },
    pages: async () => (await bridge.call('webmcp_list_pages')).structuredContent.pages,
  };
  beforeAll(async () => {
    Object.assign(bridge, await connectMcp(args, options), { site: await startSite() });
  });
  afterEach(async () => {
    const [, ...others] = await bridge.pages();
    // The first stays, since a browser ends with its last tab.
    for (const { page } of others) await bridge.call('webmcp_close_page', { page });
  });
  beforeAll(() => bridge.visit('<title>first</title>'));
  afterAll(async () => {
    await bridge.close();
    bridge.site.close();
  });
  return bridge;
}
