import { PagewireError } from '../core/errors.js';
import type { Outcome } from '../core/tool.js';
import { errorMessage } from '../util/error-message.js';
import { isObject, type JsonObject } from '../util/json.js';
import { validateImage } from './images.js';

/** One part of a tool's result, in MCP's format. */
export type Content =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource_link'; uri: string; name: string }
  | { type: 'resource'; resource: { uri: string; text: string } | { uri: string; blob: string } };

/** A tool's result, in MCP's format. */
export type ToolResult = { content: Content[]; structuredContent?: unknown; isError?: boolean };

export type TextPart = Extract<Content, { type: 'text' }>;

/** The text that stands in for an empty result. */
export const NO_RESULT_TEXT = 'The tool returned nothing.';

/** How many characters are kept at each end of a long error message. */
const KEPT_END_OF_ERROR = 4000;

/** A text part of a result, with any lone surrogate replaced. */
export function textPart(text: string): TextPart {
  return { type: 'text', text: text.toWellFormed() };
}

/**
 * Converts an error of pagewire's own to an MCP error result. A long message, which may quote any input, is shortened.
 */
export function toErrorResult(cause: unknown): ToolResult {
  const code = cause instanceof PagewireError ? `${cause.code}: ` : '';
  const message = errorMessage(cause);
  const isLong = message.length > 2 * KEPT_END_OF_ERROR;
  // The fix is at the end.
  const shown = isLong ? `${message.slice(0, KEPT_END_OF_ERROR)}…${message.slice(-KEPT_END_OF_ERROR)}` : message;
  return failure(code + shown);
}

function failure(text: string): ToolResult {
  return { content: [textPart(text)], isError: true };
}

/** Converts a call's outcome to an MCP result. This is the one place where a handler's value becomes MCP content. */
export function toToolResult(outcome: Outcome): ToolResult {
  const { status, output, errorText } = outcome;
  const result =
    status === 'completed'
      ? outputToResult(output)
      : status === 'awaiting_submission'
        ? outputToResult(
            'The form is filled in but not submitted. It awaits the person: ask them to check and submit it.',
          )
        : failure(errorText || (status === 'canceled' ? 'The call was canceled.' : 'The tool failed.'));
  // Providers refuse an empty text, and a model takes an empty answer for a failure.
  result.content = result.content.filter((part) => part.type !== 'text' || /\S/.test(part.text));
  const isReportedByNavigation = outcome.navigatedTo && !result.isError && result.structuredContent === undefined;
  // MCP's SDK would add this text after the result's size has been checked.
  const lacksText = !isObject(result.structuredContent ?? {}) && !result.content.some(({ type }) => type === 'text');
  if ((!result.content.length && !isReportedByNavigation) || lacksText) {
    const placeholder = result.isError ? 'The tool failed.' : NO_RESULT_TEXT;
    // Many clients show a model the content alone.
    result.content.push(toTextPart(result.structuredContent ?? placeholder));
  }
  result.content.push(...outcomeNotes(outcome).map(textPart));
  return result;
}

/** The sentences that follow a tool's own result in an answer: where the page went, and the outcome's notes. */
export function outcomeNotes({ navigatedTo, notes = [] }: Pick<Outcome, 'navigatedTo' | 'notes'>): string[] {
  return [...(navigatedTo ? [`The page went to ${navigatedTo}`] : []), ...notes].map((note) => note.toWellFormed());
}

function outputToResult(output: unknown): ToolResult {
  if (output === undefined) return { content: [] };
  if (!isObject(output)) return { content: [toTextPart(output)] };
  const { content, structuredContent, isError, _meta, ...rest } = output;
  const parts: unknown = content ?? (structuredContent ? [] : undefined);
  // Data that merely has a `content` field, such as a page of search hits, is not an MCP result.
  const isResult =
    Array.isArray(parts) &&
    (parts.map(normalizeImageData).some(isContent) || (!parts.length && !Object.keys(rest).length));
  const result: ToolResult = { content: [] };
  if (isResult) {
    result.content = parts
      .map(normalizeImageData)
      .map((part) => (isContent(part) ? validateImagePart(dropInvalidFields(part)) : toTextPart(part)));
    if (structuredContent !== undefined && structuredContent !== null) result.structuredContent = structuredContent;
    if (Object.keys(rest).length) result.content.push(toTextPart(rest));
  } else result.content.push(toTextPart(output));
  if (isError === true) result.isError = true;
  return result;
}

/** Strips the `data:` prefix that a canvas gives its image, and the line breaks that some encoders add. */
function normalizeImageData(part: unknown): unknown {
  if (!isObject(part) || part.type !== 'image' || typeof part.data !== 'string') return part;
  const { mimeType = 'image' } = part;
  return { ...part, mimeType, data: part.data.replace(/^data:[^,]{0,200};base64,|\s+/g, '') };
}

/** Embedded resources are validated too, since clients pass their images on to the model. */
function validateImagePart(part: Content): Content {
  if (part.type === 'image') {
    const vetted = validateImage(part.data, part.mimeType);
    return 'text' in vetted ? textPart(vetted.text) : { ...part, ...vetted };
  }
  if (part.type !== 'resource') return part;
  const { blob, mimeType } = part.resource as JsonObject;
  if (!isBase64(blob) || typeof mimeType !== 'string' || !mimeType.startsWith('image/')) return part;
  const vetted = validateImage(blob, mimeType);
  return 'text' in vetted ? textPart(vetted.text) : { ...part, resource: { ...part.resource, ...vetted } };
}

/** A text part that holds a string as it is, and any other value as JSON. */
export function toTextPart(value: unknown): TextPart {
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

function isBase64(data: unknown): data is string {
  if (typeof data !== 'string' || !/^[A-Za-z0-9+/]*={0,2}$/.test(data)) return false;
  return data.endsWith('=') ? data.length % 4 === 0 : data.length % 4 !== 1;
}

const isText = (value: unknown): boolean => typeof value === 'string';
/** The optional members that MCP gives a type. One of the wrong type makes a client refuse the whole result. */
const OPTIONAL_FIELDS = new Map<string, (value: unknown) => boolean>([
  ...['title', 'description', 'mimeType'].map((key) => [key, isText] as const),
  ...['annotations', '_meta'].map((key) => [key, isObject] as const),
  ['size', Number.isFinite],
  ['icons', (value) => Array.isArray(value) && value.every((icon) => isText(icon?.src))],
  ['audience', (value) => Array.isArray(value) && value.every((role) => role === 'user' || role === 'assistant')],
  ['priority', (value) => typeof value === 'number' && value >= 0 && value <= 1],
  ['lastModified', (value) => isText(value) && /^\d{4}-\d\d-\d\dT[\d:.]{8,}(Z|[+-]\d\d:\d\d)$/.test(`${value}`)],
]);

function dropInvalidFields<Part extends object>(part: Part): Part {
  const members = Object.entries(part)
    .filter(([key, value]) => OPTIONAL_FIELDS.get(key)?.(value) ?? true)
    .map(([key, value]) => [
      key,
      /^(resource|annotations)$/.test(key) && isObject(value) ? dropInvalidFields(value) : value,
    ]);
  return Object.fromEntries(members);
}
