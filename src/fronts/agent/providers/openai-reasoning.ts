// Servers with OpenAI's chat format differ in where they put reasoning, and each wants it back where it was.

import { isObject, type JsonObject } from '../../../util/json.js';
import type { Message } from '../conversation.js';
import { arrayOrEmpty, stringOrEmpty, type UncheckedJson } from './unchecked-json.js';

/** Collects the reasoning of one reply in OpenAI's chat format from its streamed deltas. */
export class ReasoningCollector {
  /** By the names that they came under. */
  readonly fields: { reasoning_content?: string; reasoning?: string; reasoning_details?: UncheckedJson[] } = {};

  /** Returns whether the delta had any reasoning. */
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

/** The reasoning fields to send back with an earlier reply. A stored conversation may have only `reasoning`. */
export function reasoningFields(message: Message): JsonObject {
  const echo: UncheckedJson = message.role === 'assistant' && message.echo?.openai;
  return echo?.reasoning ? { reasoning_content: echo.reasoning } : { ...echo?.fields };
}

/** Removes the reasoning from a message's `echo`. Gemini's signatures stay, since it accepts no call without one. */
export function withoutReasoning(echo: JsonObject): JsonObject {
  return isObject(echo.openai) ? { openai: { ...echo.openai, fields: undefined, reasoning: undefined } } : echo;
}
