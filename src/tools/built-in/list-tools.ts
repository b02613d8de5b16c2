import { hintFields, pageFields, toolListFields } from '../../hub/answers.js';
import { listedToolsFor } from '../../hub/clients/tab-routing.js';
import { toolListHintsForAgent } from '../../hub/hints.js';
import type { Hub } from '../../hub/hub.js';
import { listOffsetSchema, pageNumberSchema } from '../common-arguments.js';
import { defineTool } from '../define-tool.js';

/** The built-in tool that lists the open pages' tools. */
export const listToolsTool = defineTool({
  name: 'webmcp_list_tools',
  title: 'List page tools',
  description:
    'Lists the tools that the open pages offer right now, with their input schemas. Call them with webmcp_call_tool.',
  inputSchema: {
    type: 'object',
    properties: {
      page: pageNumberSchema('Only the tools of this tab'),
      query: { type: 'string', description: 'Only tools whose name or description contains this text.' },
      offset: listOffsetSchema('tools'),
    },
  },
  annotations: { readOnlyHint: true },
  scope: 'hub',
  role: 'reachesAllTools',
  fronts: ['mcp'],
  async handler({ page: id, query = '', offset }, { hub, session }) {
    await hub.reconnect();
    const page = id === undefined ? undefined : hub.page(id);
    const tools = (page ? hub.tools(page) : listedToolsFor(hub, session)).filter(({ listedName, tool }) =>
      `${listedName} ${tool.description}`.toLowerCase().includes(query.trim().toLowerCase()),
    );
    const about = page ? pageFields(hub, page) : hintFields(hintsOfAllPages(hub));
    return { status: 'completed', output: { ...about, ...toolListFields(tools, offset) } };
  },
});

function hintsOfAllPages(hub: Hub): string[] {
  if (!hub.pages().length) return hub.hints();
  return (
    hub
      .pages()
      // Why a tab has no tools is of interest only when none has any.
      .filter((page) => hub.tools(page).length || !hub.tools().length)
      .flatMap((page) => toolListHintsForAgent(hub, page, []).map((hint) => `Page ${page.id}: ${hint}`))
  );
}
