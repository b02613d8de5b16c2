import { pageListFields } from '../../hub/answers.js';
import { listOffsetSchema } from '../common-arguments.js';
import { defineTool } from '../define-tool.js';

/** The built-in tool that lists the open tabs. */
export const listPagesTool = defineTool({
  name: 'webmcp_list_pages',
  title: 'List pages',
  description: 'Lists the open tabs, each with its page number, URL, title and number of tools.',
  inputSchema: { type: 'object', properties: { offset: listOffsetSchema('tabs') } },
  annotations: { readOnlyHint: true },
  scope: 'hub',
  fronts: ['mcp'],
  async handler({ offset }, { hub }) {
    await hub.reconnect();
    return { status: 'completed', output: pageListFields(hub, offset) };
  },
});
