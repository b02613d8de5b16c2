import type * as z from 'zod';
import type { Frame } from '../../core/frame.js';
import type { Page } from '../../core/page.js';
import { MAX_LISTED_ADDRESS_LENGTH } from '../../core/page.js';
import type { CustomTool } from '../../core/site-tools.js';
import type { Outcome, Tool } from '../../core/tool.js';
import { fitToolsToSize } from '../../hub/fit-tools.js';
import type { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { jsonByteSize, truncate } from '../../util/text.js';
import type * as schemas from './schemas.js';

/** The size of a tool list for a REST client, in bytes. */
export const MAX_REST_LIST_SIZE = 67_108_864;

type BodyOf<Name extends keyof typeof schemas> = z.infer<(typeof schemas)[Name]>;

/** The REST body that lists tools, sorted by window, tab, frame and name, and cut to `MAX_REST_LIST_SIZE`. */
export async function toolsBody(tools: readonly RegisteredTool[]): Promise<BodyOf<'Tools'>> {
  const sorted = tools.toSorted(
    (a, b) =>
      a.page.windowId - b.page.windowId ||
      a.page.id - b.page.id ||
      (a.frame.id ?? 0) - (b.frame.id ?? 0) ||
      (a.tool.name < b.tool.name ? -1 : 1),
  );
  const { entries, leftOut } = await fitToolsToSize(sorted, MAX_REST_LIST_SIZE, toolBody, jsonByteSize);
  return { tools: entries, ...(leftOut && { notes: [`${leftOut} Close pages, or use webmcp_list_tools at /mcp.`] }) };
}

/** The REST body that lists custom tools. */
export function customToolsBody(tools: readonly CustomTool[]): BodyOf<'CustomTools'> {
  return {
    tools: tools.map(({ id, namespace, runsIn, patterns, tool }) => {
      return { id, namespace, kind: runsIn, match: { url_patterns: [...patterns] }, tool: toolMetadataBody(tool) };
    }),
  };
}

/** The REST body that lists the open tabs. */
export function pagesBody(hub: Hub): BodyOf<'Pages'> {
  return { pages: hub.pages().map((page) => pageBody(hub, page)) };
}

/** One tab as REST gives it, with its frames and its number of tools. */
export function pageBody(hub: Hub, page: Page): BodyOf<'Page'> {
  const frames = hub.registry.frames(page).flatMap((frame) => frameBody(frame) ?? []);
  return { ...tabFields(page), frames, tool_count: hub.tools(page).length };
}

/** A call's outcome as the REST body that Kernel's API defines. `id` is the invocation's. */
export function invocationResultBody(
  id: string,
  { status, output, errorText, navigatedTo }: Outcome,
): BodyOf<'InvocationResult'> {
  const result = { invocation_id: id, status, output, error_text: errorText };
  if (status === 'awaiting_submission') result.output = { form_populated: true, submitted: false };
  // The empty output of a navigation is an array in Chromium, and so in Kernel.
  else if (status === 'completed' && navigatedTo && output === undefined) result.output = [];
  return result;
}

function toolBody({ ref, tool, page, frame, siteTool }: RegisteredTool): BodyOf<'Tool'> {
  // Kernel's shape has no field that could mark a saved tool.
  const description = siteTool?.kind === 'saved' ? `${tool.description} (a saved tool)` : tool.description;
  const custom = siteTool?.kind === 'custom' && { id: siteTool.id, namespace: siteTool.namespace };
  return {
    tool_ref: ref,
    tool: toolMetadataBody({ ...tool, description }),
    source: { ...tabFields(page), frame: frameBody(frame), ...(custom && { custom, target_id: page.targetId }) },
  };
}

function toolMetadataBody({
  name,
  title,
  description,
  inputSchema,
  outputSchema,
  annotations,
}: Tool): BodyOf<'ToolMetadata'> {
  // A site's own registry takes any name, and a client passes it on to a provider.
  return { name: name.toWellFormed(), title, description, inputSchema, outputSchema, annotations };
}

function tabFields({ windowId, id, title, url }: Page): Omit<BodyOf<'Page'>, 'frames' | 'tool_count'> {
  return { window_id: windowId, tab_id: id, page_title: title, page_url: listedAddress(url) };
}

function frameBody({ id, url }: Frame): BodyOf<'Tool'>['source']['frame'] {
  return id ? { frame_id: id, url: listedAddress(url) } : null;
}

/** Without its fragment, as in Kernel. */
function listedAddress(url: string): string {
  return truncate(url.split('#', 1)[0] ?? url, MAX_LISTED_ADDRESS_LENGTH);
}
