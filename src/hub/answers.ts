// MCP tool results: a page tool's result with its notes, and the fields of the built-in tools' JSON answers.

import { MAX_NOTE_LENGTH, MAX_RESULT_SIZE, resultTooLargeError } from '../core/outcome.js';
import type { Page } from '../core/page.js';
import type { Outcome, Tool } from '../core/tool.js';
import { type TimeLimitedRunner, validateInput } from '../schema/validate.js';
import { logIgnored } from '../util/ignore.js';
import { isObject, type JsonObject } from '../util/json.js';
import { jsonByteSize, toWellFormedJson, truncate } from '../util/text.js';
import { MAX_CHANGE_NOTES_SIZE } from './clients/change-tracker.js';
import { outcomeNotes, type ToolResult, textPart, toTextPart, toToolResult } from './content.js';
import { toolListHintsForAgent } from './hints.js';
import type { Hub } from './hub.js';
import { toListedTool } from './listing.js';
import type { RegisteredTool } from './page-registry.js';

/**
 * The size of a built-in tool's answer in bytes, since clients cut off at about 25,000 tokens or 40,000 characters. A
 * longer list comes in parts.
 */
export const MAX_BUILT_IN_ANSWER_SIZE = 36_000;

/** JSON escaping and UTF-8 together turn one character into at most this many bytes. */
const MAX_BYTES_PER_CHARACTER = 6;
/** How the bytes of a built-in answer are divided. What is left over is for the page's address and title. */
const HINTS_SIZE = 2000;
const LIST_SIZE = MAX_BUILT_IN_ANSWER_SIZE - MAX_CHANGE_NOTES_SIZE - HINTS_SIZE - 4000;
const MAX_TITLE_LENGTH = 200;
const SHORT_DESCRIPTION = 200;

/** An MCP tool result that has a JSON object both as text and as structured content, with the notes as a field. */
export function jsonResult(value: JsonObject, notes: readonly string[]): ToolResult {
  const text = toWellFormedJson(JSON.stringify({ ...value, ...(notes.length && { notes }) }));
  return { content: [textPart(text)], structuredContent: JSON.parse(text) };
}

/** The first of `items` that fit in `size` bytes, as `show` gives them. */
function takeWithinSize<Item, Shown>(items: readonly Item[], size: number, show: (item: Item) => Shown): Shown[] {
  const shown: Shown[] = [];
  let room = size;
  for (const item of items) {
    const entry = show(item);
    room -= jsonByteSize(entry) + 1;
    if (room < 0 && shown.length) break;
    shown.push(entry);
  }
  return shown;
}

/** The fields of a built-in answer that list tools: as many from `offset` as fit, and in `more` how to get the rest. */
export function toolListFields(tools: readonly RegisteredTool[], offset = 0): JsonObject {
  const shown = takeWithinSize(tools.slice(offset), LIST_SIZE, toolEntry);
  const next = offset + shown.length;
  const more = `${tools.length - next} more tools: call webmcp_list_tools with offset ${next}, or narrow it with query.`;
  return { tools: shown, ...(next < tools.length && { more }) };
}

/** A tool that would fill an answer by itself gets a shortened description and schema. */
function toolEntry(registered: RegisteredTool): JsonObject {
  const entry = { ...toListedTool(registered), page: registered.page.id };
  if (jsonByteSize(entry) <= LIST_SIZE) return entry;
  const { properties = {}, required } = entry.inputSchema as { properties?: JsonObject; required?: string[] };
  const needed = new Set(required);
  const fields = Object.entries(properties).sort(([a], [b]) => Number(needed.has(b)) - Number(needed.has(a)));
  const outlines = takeWithinSize(fields, LIST_SIZE / 3, ([name, field]): [string, unknown] => {
    if (jsonByteSize(field) <= LIST_SIZE / 30 || !isObject(field)) return [name, field];
    return [name, { type: field.type, description: truncate(`${field.description ?? ''}`, SHORT_DESCRIPTION) }];
  });
  const names = new Set(outlines.map(([name]) => name));
  return {
    ...entry,
    title: entry.title && truncate(entry.title, MAX_TITLE_LENGTH),
    description: truncate(entry.description, LIST_SIZE / 3 / MAX_BYTES_PER_CHARACTER),
    inputSchema: {
      type: 'object',
      properties: Object.fromEntries(outlines),
      required: required?.filter((name) => names.has(name)),
    },
    shortened: 'Its description and schema are too long to show whole. A call is checked against the whole schema.',
  };
}

/**
 * The fields of a built-in answer that list the open tabs: as many from `offset` as fit, and in `more` how to get the
 * rest.
 */
export function pageListFields(hub: Hub, offset = 0): JsonObject {
  const pages = hub.pages();
  const show = (page: Page): JsonObject => ({ ...pageFacts(page), tools: hub.tools(page).length });
  const shown = takeWithinSize(pages.slice(offset), LIST_SIZE, show);
  const next = offset + shown.length;
  const more = `${pages.length - next} more pages: call webmcp_list_pages with offset ${next}.`;
  return { pages: shown, ...(next < pages.length && { more }), ...hintFields(hub.hints()) };
}

/** The fields of a built-in answer that describe one tab: its number, address and title, and why it may lack tools. */
export function pageFields(hub: Hub, page: Page, hints: string[] = toolListHintsForAgent(hub, page)): JsonObject {
  return { ...pageFacts(page), ...hintFields(hints) };
}

/** The `hints` field of a built-in answer, with as many hints as fit. It is absent where there are none. */
export function hintFields(hints: readonly string[]): JsonObject {
  const shown = takeWithinSize(hints, HINTS_SIZE, (hint) => hint);
  if (shown.length < hints.length) shown.push(`${hints.length - shown.length} more hints are left out.`);
  return shown.length ? { hints: shown } : {};
}

function pageFacts({ id, url, title }: Page): JsonObject {
  return { page: id, url: truncate(url, MAX_NOTE_LENGTH), title: truncate(title, MAX_TITLE_LENGTH) };
}

/** Turns a call's outcome into an MCP tool result with its notes. Throws `over_limit` if that is too large. */
export function toolCallResult(outcome: Outcome, tool: Tool, interrupt?: TimeLimitedRunner): ToolResult {
  const result = toToolResult(outcome);
  const notes = outcomeNotes(outcome);
  if (notes.length && result.structuredContent !== undefined) addNotes(result, notes, tool, interrupt);
  const [only, ...others] = result.content;
  const isSmall =
    only?.type === 'text' &&
    !others.length &&
    !result.structuredContent &&
    only.text.length * MAX_BYTES_PER_CHARACTER < MAX_RESULT_SIZE;
  if (!isSmall && jsonByteSize(result) > MAX_RESULT_SIZE) throw resultTooLargeError();
  return result;
}

/**
 * Some clients show a model `structuredContent` alone, so the notes go in there too. Where it has no room for them, it
 * becomes text, which is what such a client then shows.
 */
function addNotes(result: ToolResult, notes: string[], { outputSchema }: Tool, interrupt?: TimeLimitedRunner): void {
  const { structuredContent, content } = result;
  const fits = (value: unknown): boolean => {
    try {
      if (outputSchema) validateInput(outputSchema, value, interrupt);
      return true;
    } catch (error) {
      logIgnored(error);
      return false;
    }
  };
  const isPlain = isObject(structuredContent);
  const noted = { ...(isPlain ? structuredContent : { result: structuredContent }), pagewire_notes: notes };
  // A value that breaks its schema already has nothing to lose.
  if (fits(noted) || (isPlain && !fits(structuredContent))) {
    result.structuredContent = noted;
    return;
  }
  delete result.structuredContent;
  const json = toTextPart(structuredContent);
  if (!content.some((part) => part.type === 'text' && part.text === json.text)) content.splice(-notes.length, 0, json);
}
