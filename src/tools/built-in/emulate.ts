import { defineTool } from '../define-tool.js';

export const emulateTool = defineTool({
  name: 'webmcp_emulate',
  description: 'Not written yet.',
  inputSchema: { type: 'object' },
  scope: 'tab',
  needs: 'act',
  handler: async () => ({ status: 'error', errorText: 'Not written yet.' }),
});
