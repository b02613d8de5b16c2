import { type Content, NO_RESULT, type ToolResult } from '../../hub/content.js';
import type { CallResult, Picture } from './conversation.js';

/** Of one tool result, as a model gets it. The rest is cut off, and the model is told. */
export const MAX_MODEL_RESULT_SIZE = 100_000;

/** A result as text, which names its pictures. No provider takes an empty one everywhere. */
export function resultText({ content, isError }: ToolResult, notes: readonly string[] = []): CallResult {
  const text = [clipped(content.map(describe).join('\n')), ...notes].join('\n');
  const images = content.flatMap((part) => pictureIn(part) ?? []);
  return { text, ...(isError && { isError }), ...(images.length > 0 && { images }) };
}

/** The hub has checked that these are what providers take. */
function pictureIn(part: Content): Picture | undefined {
  if (part.type === 'image') return { data: part.data, mimeType: part.mimeType };
  if (part.type !== 'resource' || 'text' in part.resource) return undefined;
  const { blob: data, mimeType }: { blob: string; mimeType?: string } = part.resource;
  return mimeType?.startsWith('image/') ? { data, mimeType } : undefined;
}

export function clipped(text: string): string {
  if (text.length <= MAX_MODEL_RESULT_SIZE) return text.trim() ? text.toWellFormed() : NO_RESULT;
  const rest = text.length - MAX_MODEL_RESULT_SIZE;
  return `${text.slice(0, MAX_MODEL_RESULT_SIZE).toWellFormed()}\n[${rest} more characters are left out. Ask for less.]`;
}

function describe(part: Content): string {
  if (part.type === 'text') return part.text;
  if (pictureIn(part)) return '[A picture]';
  if (part.type === 'resource_link') return `${part.name}: ${part.uri}`;
  if (part.type !== 'resource') return `[${part.mimeType} data, which can't be shown here]`;
  return 'text' in part.resource ? part.resource.text : `[binary data: ${part.resource.uri}]`;
}
