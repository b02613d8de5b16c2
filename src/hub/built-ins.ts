import type { InputRequiredResult } from '@modelcontextprotocol/server';
import type { JsonObject } from '../core/tool.js';
import { jsonAnswer, pagePart, toolsPart } from './answers.js';
import type { ToolResult } from './content.js';
import type { PageOpener, PlacedTool } from './directory.js';
import type { Guard } from './hub.js';
import type { ListedTool } from './listing.js';

/** A result, or a question that the person has to answer first. */
export type Answer = ToolResult | InputRequiredResult;

/** What a built-in tool works with during one request. */
export interface BuiltInContext {
  guard: Guard;
  opener: PageOpener;
  signal: AbortSignal;
  callPageTool(placed: PlacedTool, input: JsonObject): Promise<Answer>;
}

export interface BuiltIn extends ListedTool {
  inputSchema: JsonObject & { type: 'object' };
  /** `input` has been checked against the schema. */
  run(input: never, context: BuiltInContext): Promise<Answer>;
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
    async run({ url }: { url: string }, { guard, opener, signal }) {
      const page = await opener.open(url, signal);
      return jsonAnswer({ ...pagePart(guard, page), ...toolsPart(guard.tools(page)) });
    },
  },
  {
    name: 'webmcp_list_pages',
    title: 'List pages',
    description: 'Lists the open tabs, each with its page number, URL, title and number of tools.',
    inputSchema: { type: 'object', properties: {} },
    annotations: { readOnlyHint: true },
    async run(_input: JsonObject, { guard, opener }) {
      await opener.reconnect?.();
      const pages = guard
        .pages()
        .map((page) => ({ page: page.id, url: page.url, title: page.title, tools: guard.tools(page).length }));
      return jsonAnswer({ pages });
    },
  },
  {
    name: 'webmcp_close_page',
    title: 'Close a page',
    description: 'Closes a tab. Close one that you did not open only when the user asks, since it may hold their work.',
    inputSchema: { type: 'object', properties: { page: pageNumber('The tab to close') }, required: ['page'] },
    annotations: { destructiveHint: true },
    async run({ page: id }: { page: number }, { guard }) {
      await guard.close(guard.page(id));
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
    async run({ page: id, query = '', offset }: { page?: number; query?: string; offset?: number }, { guard, opener }) {
      await opener.reconnect?.();
      const page = id === undefined ? undefined : guard.page(id);
      const matches = ({ listedName, tool }: PlacedTool): boolean =>
        `${listedName} ${tool.description}`.toLowerCase().includes(query.trim().toLowerCase());
      const tools = (page ? guard.tools(page) : guard.listed()).filter(matches);
      const hints = guard
        .pages()
        .flatMap((each) => guard.merge.problems(each).map((problem) => `Page ${each.id}: ${problem}`));
      return jsonAnswer({ ...(page ? pagePart(guard, page) : hints.length && { hints }), ...toolsPart(tools, offset) });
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
    async run(
      { name, arguments: input = {}, page }: { name: string; arguments?: JsonObject; page?: number },
      { guard, callPageTool },
    ) {
      return callPageTool(guard.find(name, page === undefined ? undefined : guard.page(page)), input);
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
