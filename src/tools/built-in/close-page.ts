import { closePage } from '../../hub/clients/open-page.js';
import { pageNumberSchema } from '../common-arguments.js';
import { defineTool } from '../define-tool.js';

/** The built-in tool that closes a tab. */
export const closePageTool = defineTool({
  name: 'webmcp_close_page',
  title: 'Close a page',
  description: 'Closes a tab. Close one that you did not open only when the user asks, since it may hold their work.',
  inputSchema: { type: 'object', properties: { page: pageNumberSchema('The tab to close') }, required: ['page'] },
  annotations: { destructiveHint: true },
  scope: 'hub',
  role: 'closesPages',
  fronts: ['mcp'],
  async handler({ page }, { hub, session }) {
    await closePage(hub, session, page);
    return { status: 'completed', output: { closed: page } };
  },
});
