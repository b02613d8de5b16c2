import { type Content, NO_RESULT_TEXT, type ToolResult } from '../../hub/content.js';
import type { CallResult, ResultImage } from './conversation.js';

/** The length of one tool result as a model gets it, in characters. The rest is cut off, with a note. */
export const MAX_MODEL_RESULT_SIZE = 100_000;

/** Converts an MCP result to text and images for a model. The text is never empty, which providers may reject. */
export function toModelResult({ content, isError }: ToolResult, notes: readonly string[] = []): CallResult {
  const text = [truncateResultText(content.map(describe).join('\n')), ...notes].join('\n');
  const images = content.flatMap((part) => imageIn(part) ?? []);
  return { text, ...(isError && { isError }), ...(images.length > 0 && { images }) };
}

/** The hub has already checked that providers accept these images. */
function imageIn(part: Content): ResultImage | undefined {
  if (part.type === 'image') return { data: part.data, mimeType: part.mimeType };
  if (part.type !== 'resource' || 'text' in part.resource) return undefined;
  const { blob: data, mimeType }: { blob: string; mimeType?: string } = part.resource;
  return mimeType?.startsWith('image/') ? { data, mimeType } : undefined;
}

/** Cuts a tool result's text to `MAX_MODEL_RESULT_SIZE` with a note, and replaces an empty one with a sentence. */
export function truncateResultText(text: string): string {
  if (text.length <= MAX_MODEL_RESULT_SIZE) return text.trim() ? text.toWellFormed() : NO_RESULT_TEXT;
  const rest = text.length - MAX_MODEL_RESULT_SIZE;
  return `${text.slice(0, MAX_MODEL_RESULT_SIZE).toWellFormed()}\n[${rest} more characters are left out. Ask for less.]`;
}

function describe(part: Content): string {
  if (part.type === 'text') return part.text;
  if (imageIn(part)) return '[A picture]';
  if (part.type === 'resource_link') return `${part.name}: ${part.uri}`;
  if (part.type !== 'resource') return `[${part.mimeType} data, which can't be shown here]`;
  return 'text' in part.resource ? part.resource.text : `[binary data: ${part.resource.uri}]`;
}
