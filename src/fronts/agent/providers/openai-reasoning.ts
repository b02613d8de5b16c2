// Servers with OpenAI's chat format differ in where they put reasoning, and each wants it back where it was.

import { isObject, type JsonObject } from '../../../util/json.js';
import type { Message } from '../conversation.js';
import { arrayOrEmpty, stringOrEmpty, type UncheckedJson } from './unchecked-json.js';

/** Puts the reasoning of one reply together. */
export class ReasoningCollector {
  /** By the names that they came under. */
  readonly fields: { reasoning_content?: string; reasoning?: string; reasoning_details?: UncheckedJson[] } = {};

  /** Says whether the delta had any. */
  add(delta: UncheckedJson): boolean {
    const { fields } = this;
    const keys = (['reasoning_content', 'reasoning'] as const).filter((key) => stringOrEmpty(delta?.[key]));
    for (const key of keys) fields[key] = (fields[key] ?? '') + delta[key];
    const details = arrayOrEmpty(delta?.reasoning_details).filter(isObject);
    for (const detail of details) this.#addDetail(detail);
    return keys.length + details.length > 0;
  }

  /** A text comes in pieces, and its signature with the last. */
  #addDetail(detail: JsonObject): void {
    this.fields.reasoning_details ??= [];
    const last = this.fields.reasoning_details.at(-1);
    if (detail.type === 'reasoning.text' && last?.type === detail.type && last.index === detail.index) {
      last.text = stringOrEmpty(last.text) + stringOrEmpty(detail.text);
      last.signature ||= detail.signature;
      last.format ||= detail.format;
    } else this.fields.reasoning_details.push(detail);
  }
}

/** The fields to send back with a reply. Stored conversations may have `reasoning_content` alone, as `reasoning`. */
export function reasoningFields(message: Message): JsonObject {
  const echo: UncheckedJson = message.role === 'assistant' && message.echo?.openai;
  return echo?.reasoning ? { reasoning_content: echo.reasoning } : { ...echo?.fields };
}

/** Gemini's signatures stay, since it takes no call without one. */
export function withoutReasoning(echo: JsonObject): JsonObject {
  return isObject(echo.openai) ? { openai: { ...echo.openai, fields: undefined, reasoning: undefined } } : echo;
}
