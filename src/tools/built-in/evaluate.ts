import { defineTool } from '../define-tool.js';

export const evaluateTool = defineTool({
  name: 'webmcp_evaluate',
  description: 'Not written yet.',
  inputSchema: { type: 'object' },
  scope: 'tab',
  needs: 'act',
  needsDebug: true,
  handler: async () => ({ status: 'error', errorText: 'Not written yet.' }),
});
