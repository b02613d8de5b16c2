import { MAX_ANSWERED_LIST_SIZE, MAX_RESULT_SIZE } from '../core/limits.js';
import { resultTooLarge } from '../core/outcome.js';
import type { Page } from '../core/page.js';
import type { JsonObject, Outcome } from '../core/tool.js';
import { type ToolResult, textPart, toResult } from './content.js';
import type { PlacedTool } from './directory.js';
import { hintsFor } from './hints.js';
import type { Hub } from './hub.js';
import { listedTool } from './listing.js';

const MOST_NAMES = 50;
/** JSON and UTF-8 together make at most this many bytes of a character. */
const MOST_BYTES_PER_CHARACTER = 6;

export function jsonAnswer(value: JsonObject): ToolResult {
  return { content: [textPart(JSON.stringify(value))], structuredContent: value };
}

/** As many tools as fit in one answer, and how to get the rest. */
export function toolsPart(tools: readonly PlacedTool[], offset = 0): JsonObject {
  const shown: object[] = [];
  let size = 0;
  for (const placed of tools.slice(offset)) {
    const entry = { ...listedTool(placed), page: placed.page.id };
    size += JSON.stringify(entry).length;
    if (size > MAX_ANSWERED_LIST_SIZE && shown.length) break;
    shown.push(entry);
  }
  const next = offset + shown.length;
  const more = `${tools.length - next} more tools: call webmcp_list_tools with offset ${next}, or narrow it with query.`;
  return { tools: shown, ...(next < tools.length && { more }) };
}

export function pagePart(hub: Hub, page: Page): JsonObject {
  const hints = hintsFor(hub, page);
  return { page: page.id, url: page.url, title: page.title, ...(hints.length && { hints }) };
}

/** A call's result, which also tells of changed tools, since many clients never list them again. */
export function callAnswer(outcome: Outcome, before: readonly PlacedTool[], after: readonly PlacedTool[]): ToolResult {
  const result = toResult(outcome);
  const news = outcome.navigatedTo ? `Tools there now: ${namesOf(after) || 'none'}.` : describeChange(before, after);
  if (news) result.content.push(textPart(news));
  const [only, ...others] = result.content;
  const isSmall =
    only?.type === 'text' &&
    !others.length &&
    !result.structuredContent &&
    only.text.length * MOST_BYTES_PER_CHARACTER < MAX_RESULT_SIZE;
  if (!isSmall && new TextEncoder().encode(JSON.stringify(result)).length > MAX_RESULT_SIZE) throw resultTooLarge();
  return result;
}

function describeChange(before: readonly PlacedTool[], after: readonly PlacedTool[]): string {
  if (before === after) return '';
  const missingFrom = (list: readonly PlacedTool[], from: readonly PlacedTool[]): string => {
    const names = new Set(list.map(({ listedName }) => listedName));
    return namesOf(from.filter(({ listedName }) => !names.has(listedName)));
  };
  const [added, removed] = [missingFrom(before, after), missingFrom(after, before)];
  return [added && `New tools on this page: ${added}.`, removed && `No longer on this page: ${removed}.`]
    .filter(Boolean)
    .join(' ');
}

function namesOf(tools: readonly PlacedTool[]): string {
  const names = tools.slice(0, MOST_NAMES).map(({ listedName }) => listedName);
  return names.join(', ') + (tools.length > MOST_NAMES ? ` and ${tools.length - MOST_NAMES} more` : '');
}
