import type { JsonObject } from '../core/tool.js';
import { jsonAnswer, pagePart, toolsPart } from './answers.js';
import type { ToolResult } from './content.js';
import type { PlacedTool } from './directory.js';
import type { Hub } from './hub.js';
import type { ListedTool } from './listing.js';

/** A call of a page's tool, with the arguments as the agent wrote them. */
export interface PageCall {
  placed: PlacedTool;
  input: JsonObject;
}

/** A tool of pagewire's own, whole in one definition. */
export interface BuiltIn extends ListedTool {
  inputSchema: JsonObject & { type: 'object' };
  /** Answers, or names the call that is to be made in its place. `input` has been checked against the schema. */
  run(input: never, hub: Hub, signal: AbortSignal): Promise<ToolResult | PageCall>;
}

const pageNumber = (purpose: string): JsonObject => ({
  type: 'integer',
  description: `${purpose}: a number from webmcp_list_pages.`,
});

export const BUILT_INS: readonly BuiltIn[] = [
  {
    name: 'webmcp_open_page',
    title: 'Open a page',
    description: 'Opens a web page in a new tab and answers with the tools that the page offers.',
    inputSchema: {
      type: 'object',
      properties: { url: { type: 'string', description: 'An http or https URL.' } },
      required: ['url'],
    },
    annotations: { destructiveHint: false, openWorldHint: true },
    async run({ url }: { url: string }, hub, signal) {
      const page = await hub.open(url, signal);
      return jsonAnswer({ ...pagePart(hub, page), ...toolsPart(hub.tools(page)) });
    },
  },
  {
    name: 'webmcp_list_pages',
    title: 'List pages',
    description: 'Lists the open tabs, each with its page number, URL, title and number of tools.',
    inputSchema: { type: 'object', properties: {} },
    annotations: { readOnlyHint: true },
    async run(_input: JsonObject, hub) {
      await hub.reconnect();
      const pages = hub
        .pages()
        .map((page) => ({ page: page.id, url: page.url, title: page.title, tools: hub.tools(page).length }));
      return jsonAnswer({ pages });
    },
  },
  {
    name: 'webmcp_close_page',
    title: 'Close a page',
    description: 'Closes a tab. Close one that you did not open only when the user asks, since it may hold their work.',
    inputSchema: { type: 'object', properties: { page: pageNumber('The tab to close') }, required: ['page'] },
    annotations: { destructiveHint: true },
    async run({ page: id }: { page: number }, hub) {
      await hub.close(hub.page(id));
      return jsonAnswer({ closed: id });
    },
  },
  {
    name: 'webmcp_list_tools',
    title: 'List page tools',
    description:
      'Lists the tools that the open pages offer right now, with their input schemas. Call them with webmcp_call_tool.',
    inputSchema: {
      type: 'object',
      properties: {
        page: pageNumber('Only the tools of this tab'),
        query: { type: 'string', description: 'Only tools whose name or description contains this text.' },
        offset: { type: 'integer', minimum: 0, description: 'How many tools to skip, for a list that came in parts.' },
      },
    },
    annotations: { readOnlyHint: true },
    async run({ page: id, query = '', offset }: { page?: number; query?: string; offset?: number }, hub) {
      await hub.reconnect();
      const page = id === undefined ? undefined : hub.page(id);
      const matches = ({ listedName, tool }: PlacedTool): boolean =>
        `${listedName} ${tool.description}`.toLowerCase().includes(query.trim().toLowerCase());
      const tools = (page ? hub.tools(page) : hub.listed()).filter(matches);
      const hints = hub
        .pages()
        .flatMap((each) => hub.directory.faults(each).map(({ text }) => `Page ${each.id}: ${text}`));
      return jsonAnswer({ ...(page ? pagePart(hub, page) : hints.length && { hints }), ...toolsPart(tools, offset) });
    },
  },
  {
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
        page: pageNumber('The tab to run it in, when several offer it'),
      },
      required: ['name'],
    },
    async run({ name, arguments: input = {}, page }: { name: string; arguments?: JsonObject; page?: number }, hub) {
      return { placed: await hub.find(name, page), input };
    },
  },
];

/** Models often quote a number or an object, and send null for what they mean to leave out. */
export function asMeant(input: JsonObject): JsonObject {
  const read = ([key, value]: [string, unknown]): [string, unknown] => {
    if (typeof value !== 'string' || !['page', 'offset', 'arguments'].includes(key)) return [key, value];
    try {
      return [key, JSON.parse(value)];
    } catch {
      return [key, value];
    }
  };
  return Object.fromEntries(
    Object.entries(input)
      .filter(([, value]) => value !== null)
      .map(read),
  );
}
