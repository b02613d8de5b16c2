import { pageNumberSchema } from '../common-arguments.js';
import { defineTool } from '../define-tool.js';

/** The built-in tool that calls a tool by name, for a client whose own list lacks it. */
export const callToolTool = defineTool({
  name: 'webmcp_call_tool',
  title: 'Call a page tool',
  description: 'Calls a tool of an open page by name, also one that is not in your own list of tools.',
  inputSchema: {
    type: 'object',
    properties: {
      name: { type: 'string', description: 'The name that webmcp_open_page or webmcp_list_tools gave.' },
      arguments: {
        type: 'object',
        description: "The tool's input, as its schema describes it.",
        additionalProperties: true,
      },
      page: pageNumberSchema('The tab to run it in, when several offer it'),
    },
    required: ['name'],
  },
  scope: 'hub',
  role: 'reachesAllTools',
  fronts: ['mcp'],
  forwardTo: ({ name, arguments: input = {}, page }) => ({ name, input, page }),
});
