import { messageOf, PagewireError } from '../core/errors.js';
import { isObject, type JsonObject, type Outcome } from '../core/tool.js';

export type Content =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource_link'; uri: string; name: string }
  | { type: 'resource'; resource: { uri: string; text: string } | { uri: string; blob: string } };

/** A call's answer as MCP carries it. */
export type ToolResult = { content: Content[]; structuredContent?: JsonObject; isError?: boolean };

export function textPart(text: string): Content {
  return { type: 'text', text };
}

export function errorResult(cause: unknown): ToolResult {
  const code = cause instanceof PagewireError ? `${cause.code}: ` : '';
  return { content: [textPart(code + messageOf(cause))], isError: true };
}

/** The one place where what a handler returned becomes MCP content. */
export function toResult({ status, output, errorText, navigatedTo, notes = [] }: Outcome): ToolResult {
  const result =
    status === 'completed'
      ? resultOf(output)
      : status === 'awaiting_submission'
        ? resultOf('The form is filled in but not submitted. It awaits the person: ask them to check and submit it.')
        : errorResult(status === 'canceled' ? 'The call was canceled.' : errorText || 'The tool failed.');
  if (navigatedTo) result.content.push(textPart(`The page went to ${navigatedTo}`));
  result.content.push(...notes.map(textPart));
  return result;
}

function resultOf(output: unknown): ToolResult {
  if (output === undefined) return { content: [] };
  if (!isObject(output)) return { content: [asText(output)] };
  const { content, structuredContent, isError, _meta, ...rest } = output;
  const parts: unknown = content ?? (isObject(structuredContent) ? [] : undefined);
  // Data that merely has a `content` field, such as a page of search hits, is not an MCP result.
  const isResult = Array.isArray(parts) && (parts.some(isContent) || (!parts.length && !Object.keys(rest).length));
  const result: ToolResult = { content: [] };
  if (isResult) {
    result.content = parts.map((part) => (isContent(part) ? withSoundExtras(part) : asText(part)));
    if (isObject(structuredContent)) result.structuredContent = structuredContent;
    // Many clients show a model the content alone.
    if (!parts.length && result.structuredContent) result.content.push(asText(structuredContent));
    if (Object.keys(rest).length) result.content.push(asText(rest));
  } else result.content.push(asText(output));
  if (isError === true) result.isError = true;
  return result;
}

function asText(value: unknown): Content {
  return textPart(typeof value === 'string' ? value : JSON.stringify(value));
}

function isContent(part: unknown): part is Content {
  if (!isObject(part)) return false;
  const { type, resource } = part;
  if (type === 'text') return typeof part.text === 'string';
  if (type === 'image' || type === 'audio') return typeof part.mimeType === 'string' && isBase64(part.data);
  if (type === 'resource_link') return typeof part.uri === 'string' && typeof part.name === 'string';
  if (type !== 'resource' || !isObject(resource)) return false;
  return typeof resource.uri === 'string' && (typeof resource.text === 'string' || isBase64(resource.blob));
}

function isBase64(data: unknown): boolean {
  if (typeof data !== 'string' || !/^[A-Za-z0-9+/]*={0,2}$/.test(data)) return false;
  return data.endsWith('=') ? data.length % 4 === 0 : data.length % 4 !== 1;
}

const isText = (value: unknown): boolean => typeof value === 'string';
/** The optional members that MCP gives a type. One of the wrong type makes a client refuse the whole result. */
const EXTRAS = new Map<string, (value: unknown) => boolean>([
  ...['title', 'description', 'mimeType'].map((key) => [key, isText] as const),
  ...['annotations', '_meta'].map((key) => [key, isObject] as const),
  ['size', Number.isFinite],
  ['icons', (value) => Array.isArray(value) && value.every((icon) => isText(icon?.src))],
  ['audience', (value) => Array.isArray(value) && value.every((role) => role === 'user' || role === 'assistant')],
  ['priority', (value) => typeof value === 'number' && value >= 0 && value <= 1],
  ['lastModified', (value) => isText(value) && /^\d{4}-\d\d-\d\dT[\d:.]{8,}(Z|[+-]\d\d:\d\d)$/.test(`${value}`)],
]);

function withSoundExtras<Part extends object>(part: Part): Part {
  const members = Object.entries(part)
    .filter(([key, value]) => EXTRAS.get(key)?.(value) ?? true)
    .map(([key, value]) => [
      key,
      /^(resource|annotations)$/.test(key) && isObject(value) ? withSoundExtras(value) : value,
    ]);
  return Object.fromEntries(members);
}
