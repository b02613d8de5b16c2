import type { Page } from '../core/page.js';
import { hintFields, pageFields, pageListFields, toolListFields } from '../hub/answers.js';
import type { CallRequest } from '../hub/clients/call-history.js';
import { openForClient } from '../hub/clients/client-calls.js';
import type { ClientSession } from '../hub/clients/client-session.js';
import { toolListHintsForAgent } from '../hub/hints.js';
import type { Hub } from '../hub/hub.js';
import type { ListedTool } from '../hub/listing.js';
import type { RegisteredTool } from '../hub/page-registry.js';
import type { JsonObject } from '../util/json.js';

/** A call of a page's tool, with the arguments as the agent wrote them. */
export interface PageCall {
  placed: RegisteredTool;
  input: JsonObject;
}

export interface NamedCall {
  name: string;
  input: JsonObject;
  page?: number;
}

/** A tool of pagewire's own, whole in one definition. */
export interface BuiltIn extends ListedTool {
  inputSchema: JsonObject & { type: 'object' };
  /** Answers, or names the call that is to be made in its place. `input` has been checked against the schema. */
  run(
    input: never,
    hub: Hub,
    request: CallRequest & { news: ClientSession },
  ): Promise<{ value: JsonObject } | { call: NamedCall }>;
}

const pageNumber = (purpose: string): JsonObject => ({
  type: 'integer',
  description: `${purpose}: a number from webmcp_list_pages.`,
});

const offsetOf = (what: string): JsonObject => ({
  type: 'integer',
  minimum: 0,
  description: `How many ${what} to skip, for a list that came in parts.`,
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
    async run({ url }: { url: string }, hub, request) {
      const { news, signal } = request;
      const page = await openForClient(hub, news.history, url, request);
      news.claimPage(page);
      if (!signal.aborted) news.markKnown(page);
      return { value: { ...pageFields(hub, page), ...toolListFields(hub.tools(page)) } };
    },
  },
  {
    name: 'webmcp_list_pages',
    title: 'List pages',
    description: 'Lists the open tabs, each with its page number, URL, title and number of tools.',
    inputSchema: { type: 'object', properties: { offset: offsetOf('tabs') } },
    annotations: { readOnlyHint: true },
    async run({ offset }: { offset?: number }, hub) {
      await hub.reconnect();
      return { value: pageListFields(hub, offset) };
    },
  },
  {
    name: 'webmcp_close_page',
    title: 'Close a page',
    description: 'Closes a tab. Close one that you did not open only when the user asks, since it may hold their work.',
    inputSchema: { type: 'object', properties: { page: pageNumber('The tab to close') }, required: ['page'] },
    annotations: { destructiveHint: true },
    async run({ page: id }: { page: number }, hub, { news }) {
      const page = hub.page(id);
      await hub.close(page);
      news.markKnown(page);
      return { value: { closed: id } };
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
        offset: offsetOf('tools'),
      },
    },
    annotations: { readOnlyHint: true },
    async run({ page: id, query = '', offset }: { page?: number; query?: string; offset?: number }, hub, { news }) {
      await hub.reconnect();
      const page = id === undefined ? undefined : hub.page(id);
      const matches = ({ listedName, tool }: RegisteredTool): boolean =>
        `${listedName} ${tool.description}`.toLowerCase().includes(query.trim().toLowerCase());
      const tools = (page ? hub.tools(page) : news.listedTools()).filter(matches);
      // Why a tab has no tools is of interest only when none has any.
      const hintsOf = (each: Page): string[] =>
        hub.tools(each).length || !hub.tools().length ? toolListHintsForAgent(hub, each, []) : [];
      const hints = (): string[] =>
        hub.pages().length
          ? hub.pages().flatMap((each) => hintsOf(each).map((text) => `Page ${each.id}: ${text}`))
          : hub.hints();
      return { value: { ...(page ? pageFields(hub, page) : hintFields(hints())), ...toolListFields(tools, offset) } };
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
    async run({ name, arguments: input = {}, page }: { name: string; arguments?: JsonObject; page?: number }) {
      return { call: { name, input, page } };
    },
  },
];
