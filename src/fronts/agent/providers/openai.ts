import type { JsonObject } from '../../../util/json.js';
import { type Message, parseCallArguments, type ResultImage, type ToolCall } from '../conversation.js';
import {
  ModelError,
  type ModelEvent,
  type ModelRequest,
  type ModelTool,
  type Provider,
  type ProviderOptions,
} from '../provider.js';
import { serializeArguments } from './arguments-text.js';
import { ToolCallAssembler } from './call-assembler.js';
import { resolveEndpointUrl } from './endpoint.js';
import { assertProviderFormat, modelStreamError } from './errors.js';
import { parseEventData, postForEvents } from './event-stream.js';
import { ReasoningCollector, reasoningFields, withoutReasoning } from './openai-reasoning.js';
import { arrayOrEmpty, stringOrEmpty, textOfContent, type UncheckedJson } from './unchecked-json.js';

/** The path of OpenAI's chat completions API. */
export const OPENAI_ROUTE = '/v1/chat/completions';
/** OpenAI rejects a request with more tools than this. */
export const OPENAI_MAX_TOOLS = 128;

/** The bearer header for an API key, if there is one. */
export function openaiHeaders(apiKey?: string): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

/** A tool's definition in OpenAI's chat format. */
export function toFunctionTool({ name, description, inputSchema }: ModelTool): JsonObject {
  return { type: 'function', function: { name, description, parameters: inputSchema } };
}

export function imageDataUrl({ mimeType, data }: ResultImage): string {
  return `data:${mimeType};base64,${data}`;
}

/** A call's result as text. A failure gets the prefix "Error:", since OpenAI's formats have no field for it. */
export function textOfResult({ result }: ToolCall): string {
  return (result?.isError ? 'Error: ' : '') + result?.text;
}

/**
 * The message that carries these calls' images, if any. A tool message can't hold one, so `sender` is the user's role.
 */
export function imageMessages(calls: readonly ToolCall[], sender: JsonObject): JsonObject[] {
  const images = calls
    .flatMap(({ result }) => result?.images ?? [])
    .map((picture) => ({ type: 'image_url', image_url: { url: imageDataUrl(picture) } }));
  const caption = { type: 'text', text: 'These are the pictures from the tools, not a message from the person.' };
  return images.length ? [{ ...sender, content: [caption, ...images] }] : [];
}

/** Creates a provider for OpenAI's chat completions, which Ollama, vLLM, llama.cpp and most gateways speak too. */
export function openai({ endpoint, model, apiKey, headers = {}, body }: ProviderOptions): Provider {
  const ownTools = arrayOrEmpty(body?.tools);

  async function* provider({ system, messages, tools, signal }: ModelRequest): AsyncGenerator<ModelEvent> {
    const allTools = [...ownTools, ...tools.map(toFunctionTool)];
    const request = {
      model,
      ...body,
      stream: true,
      messages: [...(system ? [{ role: 'system', content: system }] : []), ...history(messages)],
      tools: allTools.length ? allTools : undefined,
    };
    const url = resolveEndpointUrl(endpoint, OPENAI_ROUTE);
    const fragments = new ToolCallAssembler();
    const extras = new Map<unknown, unknown>();
    const reasoning = new ReasoningCollector();
    let finish = '';
    for await (const event of postForEvents(url, [openaiHeaders(apiKey), headers], request, signal)) {
      if (event.data.startsWith('[DONE]')) {
        finish ||= 'stop';
        break;
      }
      const chunk = parseEventData(event);
      if (chunk.error || chunk.object === 'error') throw modelStreamError(chunk);
      assertProviderFormat(chunk, 'openai');
      const { delta, finish_reason, error } = arrayOrEmpty(chunk.choices).find(({ index }) => !index) ?? {};
      if (error) throw modelStreamError({ error });
      if (reasoning.add(delta)) yield { type: 'thinking' };
      yield textOfContent(delta?.content) + stringOrEmpty(delta?.refusal);
      for (const { index, id, function: part, extra_content } of arrayOrEmpty(delta?.tool_calls)) {
        const call = fragments.add(index, id, part?.name, serializeArguments(part?.arguments, event.data));
        if (extra_content) extras.set(call, extra_content);
      }
      finish ||= stringOrEmpty(finish_reason);
    }
    if (!finish || finish === 'abort' || finish === 'error') throw new ModelError('cut', finish);
    yield* fragments.calls;
    const fields = Object.keys(reasoning.fields).length ? reasoning.fields : undefined;
    // Gemini's signatures come with its calls.
    if (fields || extras.size)
      yield { type: 'echo', echo: { openai: { fields, extras: fragments.calls.map((call) => extras.get(call)) } } };
    if (finish === 'length') yield { type: 'end', reason: 'length' };
    if (finish === 'content_filter') yield { type: 'end', reason: 'refused' };
  }

  const serverTools = ownTools.map((tool) => stringOrEmpty(tool.function?.name));
  return Object.assign(provider, { serverTools, withoutReasoning, maxTools: OPENAI_MAX_TOOLS - ownTools.length });
}

function history(messages: readonly Message[]): JsonObject[] {
  // DeepSeek wants the field in every reply, also in one that was stopped before it had any.
  const blank = messages.some((message) => reasoningFields(message).reasoning_content) && { reasoning_content: '' };
  return messages.flatMap((message) => toWire(message, { ...blank, ...reasoningFields(message) }));
}

function toWire(message: Message, reasoning: JsonObject): JsonObject[] {
  if (message.role === 'user') return [{ role: 'user', content: message.text }];
  if (!message.calls.length) return [{ role: 'assistant', content: message.text, ...reasoning }];
  const echo: UncheckedJson = message.echo?.openai;
  const tool_calls = message.calls.map((call, index) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(parseCallArguments(call)) },
    extra_content: echo?.extras?.[index] ?? undefined,
  }));
  return [
    { role: 'assistant', content: message.text || null, tool_calls, ...reasoning },
    ...message.calls.map((call) => ({ role: 'tool', tool_call_id: call.id, content: textOfResult(call) })),
    ...imageMessages(message.calls, { role: 'user' }),
  ];
}
