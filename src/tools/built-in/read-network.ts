import { defineTool } from '../define-tool.js';

export const readNetworkTool = defineTool({
  name: 'webmcp_read_network',
  description: 'Not written yet.',
  inputSchema: { type: 'object' },
  scope: 'tab',
  needs: 'read',
  needsDebug: true,
  handler: async () => ({ status: 'error', errorText: 'Not written yet.' }),
});
