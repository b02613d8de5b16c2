import { defineTool } from '../define-tool.js';

export const mockTool = defineTool({
  name: 'webmcp_mock',
  description: 'Not written yet.',
  inputSchema: { type: 'object' },
  scope: 'tab',
  needs: 'act',
  needsDebug: true,
  handler: async () => ({ status: 'error', errorText: 'Not written yet.' }),
});
