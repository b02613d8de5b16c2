import { pageFields, toolListFields } from '../../hub/answers.js';
import { openPage } from '../../hub/clients/open-page.js';
import { defineTool } from '../define-tool.js';

/** The built-in tool that opens an address in a new tab. */
export const openPageTool = defineTool({
  name: 'webmcp_open_page',
  title: 'Open a page',
  description: 'Opens a web page in a new tab and answers with the tools that the page offers.',
  inputSchema: {
    type: 'object',
    properties: { url: { type: 'string', description: 'An http or https URL.' } },
    required: ['url'],
  },
  annotations: { destructiveHint: false, openWorldHint: true },
  scope: 'hub',
  role: 'opensPages',
  fronts: ['mcp'],
  async handler({ url }, { hub, session, options }) {
    const { page, notes } = await openPage(hub, session, url, options);
    return { status: 'completed', output: { ...pageFields(hub, page), ...toolListFields(hub.tools(page)) }, notes };
  },
});
