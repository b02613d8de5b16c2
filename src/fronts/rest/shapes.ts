import type * as z from 'zod';
import type { Frame, Page } from '../../core/page.js';
import { MAX_LISTED_ADDRESS_LENGTH } from '../../core/page.js';
import type { CustomTool } from '../../core/site-tools.js';
import type { Outcome, Tool } from '../../core/tool.js';
import type { PlacedTool } from '../../hub/directory.js';
import type { Hub } from '../../hub/hub.js';
import { shareOut } from '../../hub/shares.js';
import { byteSize, clip } from '../../util/text.js';
import type * as schemas from './schemas.js';

/** In bytes, of a list for a REST client. */
export const MAX_REST_LIST_SIZE = 67_108_864;

type Shape<Name extends keyof typeof schemas> = z.infer<(typeof schemas)[Name]>;

/** Sorted by window, tab, frame and name. */
export async function toolsShape(tools: readonly PlacedTool[]): Promise<Shape<'Tools'>> {
  const sorted = tools.toSorted(
    (a, b) =>
      a.page.windowId - b.page.windowId ||
      a.page.id - b.page.id ||
      (a.frame.id ?? 0) - (b.frame.id ?? 0) ||
      (a.tool.name < b.tool.name ? -1 : 1),
  );
  const { entries, leftOut } = await shareOut(sorted, MAX_REST_LIST_SIZE, toolShape, byteSize);
  return { tools: entries, ...(leftOut && { notes: [`${leftOut} Close pages, or use webmcp_list_tools at /mcp.`] }) };
}

export function customToolsShape(tools: readonly CustomTool[]): Shape<'CustomTools'> {
  return {
    tools: tools.map(({ id, namespace, runsIn, patterns, tool }) => {
      return { id, namespace, kind: runsIn, match: { url_patterns: [...patterns] }, tool: metadataShape(tool) };
    }),
  };
}

export function pagesShape(hub: Hub): Shape<'Pages'> {
  return { pages: hub.pages().map((page) => pageShape(hub, page)) };
}

export function pageShape(hub: Hub, page: Page): Shape<'Page'> {
  const frames = hub.directory.frames(page).flatMap((frame) => frameShape(frame) ?? []);
  return { ...tabShape(page), frames, tool_count: hub.tools(page).length };
}

export function resultShape(
  id: string,
  { status, output, errorText, navigatedTo }: Outcome,
): Shape<'InvocationResult'> {
  const result = { invocation_id: id, status, output, error_text: errorText };
  if (status === 'awaiting_submission') result.output = { form_populated: true, submitted: false };
  // The empty output of a navigation is an array in Chromium, and so in Kernel.
  else if (status === 'completed' && navigatedTo && output === undefined) result.output = [];
  return result;
}

function toolShape({ ref, tool, page, frame, siteTool }: PlacedTool): Shape<'Tool'> {
  // Kernel's shape has no other room for it.
  const description = siteTool?.kind === 'saved' ? `${tool.description} (a saved tool)` : tool.description;
  const custom = siteTool?.kind === 'custom' && { id: siteTool.id, namespace: siteTool.namespace };
  return {
    tool_ref: ref,
    tool: metadataShape({ ...tool, description }),
    source: { ...tabShape(page), frame: frameShape(frame), ...(custom && { custom, target_id: page.targetId }) },
  };
}

function metadataShape({
  name,
  title,
  description,
  inputSchema,
  outputSchema,
  annotations,
}: Tool): Shape<'ToolMetadata'> {
  // A site's own registry takes any name, and a client passes it on to a provider.
  return { name: name.toWellFormed(), title, description, inputSchema, outputSchema, annotations };
}

function tabShape({ windowId, id, title, url }: Page): Omit<Shape<'Page'>, 'frames' | 'tool_count'> {
  return { window_id: windowId, tab_id: id, page_title: title, page_url: listedAddress(url) };
}

function frameShape({ id, url }: Frame): Shape<'Tool'>['source']['frame'] {
  return id ? { frame_id: id, url: listedAddress(url) } : null;
}

/** Without its fragment, as in Kernel. */
function listedAddress(url: string): string {
  return clip(url.split('#', 1)[0] ?? url, MAX_LISTED_ADDRESS_LENGTH);
}
