import { MAX_MODEL_RESULT_SIZE } from '../../core/limits.js';
import { type Content, NO_RESULT, type ToolResult } from '../../hub/content.js';
import type { CallResult } from './conversation.js';

/** A result as text, which every provider takes. None takes an empty one everywhere. */
export function resultText({ content, isError }: ToolResult, notes: readonly string[] = []): CallResult {
  const text = [clipped(content.map(describe).join('\n')), ...notes].join('\n');
  return isError ? { text, isError } : { text };
}

export function clipped(text: string): string {
  if (text.length <= MAX_MODEL_RESULT_SIZE) return text.trim() ? text.toWellFormed() : NO_RESULT;
  const rest = text.length - MAX_MODEL_RESULT_SIZE;
  return `${text.slice(0, MAX_MODEL_RESULT_SIZE).toWellFormed()}\n[${rest} more characters are left out. Ask for less.]`;
}

function describe(part: Content): string {
  if (part.type === 'text') return part.text;
  if (part.type === 'resource_link') return `${part.name}: ${part.uri}`;
  if (part.type !== 'resource') return `[${part.mimeType} data, which can't be shown here]`;
  return 'text' in part.resource ? part.resource.text : `[binary data: ${part.resource.uri}]`;
}
