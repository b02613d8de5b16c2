import type { JsonObject } from '../../../core/tool.js';
import { inputOf, type Message, type ToolCall } from '../conversation.js';
import {
  ModelError,
  type ModelEvent,
  type ModelRequest,
  type ModelTool,
  type Provider,
  type ProviderOptions,
} from '../provider.js';
import { CallFragments } from './call-fragments.js';
import { completeEndpoint } from './endpoint.js';
import { asList, asText, dataOf, postForEvents, streamError, textOfContent, type Wire } from './event-stream.js';

export const OPENAI_ROUTE = '/v1/chat/completions';
/** OpenAI refuses a request with more. */
export const OPENAI_MAX_TOOLS = 128;

export function openaiHeaders(apiKey?: string): Record<string, string> {
  return apiKey ? { authorization: `Bearer ${apiKey}` } : {};
}

export function functionTool({ name, description, inputSchema }: ModelTool): JsonObject {
  return { type: 'function', function: { name, description, parameters: inputSchema } };
}

/** A tool's message takes no image, so that follows in one from the person. */
export function picturesAfter(calls: readonly ToolCall[], sender: JsonObject): JsonObject[] {
  const images = calls.flatMap(({ result: { image } = {} }) =>
    image ? { type: 'image_url', image_url: { url: `data:${image.mimeType};base64,${image.data}` } } : [],
  );
  const caption = { type: 'text', text: 'This is the screenshot from the tool, not a message from the person.' };
  return images.length ? [{ ...sender, content: [caption, ...images] }] : [];
}

/** OpenAI's chat completions, which Ollama, vLLM, llama.cpp and most gateways speak too. */
export function openai({ endpoint, model, apiKey, headers = {}, body }: ProviderOptions): Provider {
  const ownTools = asList(body?.tools);

  async function* provider({ system, messages, tools, signal }: ModelRequest): AsyncGenerator<ModelEvent> {
    const allTools = [...ownTools, ...tools.map(functionTool)];
    const request = {
      model,
      ...body,
      stream: true,
      messages: [...(system ? [{ role: 'system', content: system }] : []), ...messages.flatMap(toWire)],
      tools: allTools.length ? allTools : undefined,
    };
    const url = completeEndpoint(endpoint, OPENAI_ROUTE);
    const fragments = new CallFragments();
    const extras = new Map<unknown, unknown>();
    let [finish, reasoning] = ['', ''];
    for await (const event of postForEvents(url, [openaiHeaders(apiKey), headers], request, signal)) {
      if (event.data.startsWith('[DONE]')) {
        finish ||= 'stop';
        break;
      }
      const chunk = dataOf(event);
      if (chunk.error || chunk.object === 'error') throw streamError(chunk);
      if (!chunk.choices && chunk.type === 'message_start') throw new ModelError('unreadable', 'It speaks "anthropic"');
      const { delta, finish_reason } = asList(chunk.choices).find(({ index }) => !index) ?? {};
      yield textOfContent(delta?.content) + asText(delta?.refusal);
      reasoning += asText(delta?.reasoning_content);
      for (const { index, id, function: part, extra_content } of asList(delta?.tool_calls)) {
        const call = fragments.add(index, id, part?.name, part?.arguments);
        if (extra_content) extras.set(call, extra_content);
      }
      finish ||= asText(finish_reason);
    }
    if (!finish || finish === 'abort' || finish === 'error') throw new ModelError('cut', finish);
    yield* fragments.calls;
    // Reasoning models that call tools want these back: DeepSeek its reasoning, Gemini its signatures.
    if (fragments.calls.length && (reasoning || extras.size))
      yield { type: 'echo', echo: { openai: { reasoning, extras: fragments.calls.map((call) => extras.get(call)) } } };
    if (finish === 'length') yield { type: 'end', reason: 'length' };
    if (finish === 'content_filter') yield { type: 'end', reason: 'refused' };
  }

  const serverTools = ownTools.map((tool) => asText(tool.function?.name));
  return Object.assign(provider, { serverTools, maxTools: OPENAI_MAX_TOOLS - ownTools.length });
}

function toWire(message: Message): JsonObject[] {
  if (message.role === 'user' || !message.calls.length) return [{ role: message.role, content: message.text }];
  const echo: Wire = message.echo?.openai;
  const tool_calls = message.calls.map((call, index) => ({
    id: call.id,
    type: 'function',
    function: { name: call.name, arguments: JSON.stringify(inputOf(call)) },
    extra_content: echo?.extras?.[index] ?? undefined,
  }));
  return [
    { role: 'assistant', content: message.text || null, tool_calls, reasoning_content: echo?.reasoning || undefined },
    ...message.calls.map(({ id, result }) => ({
      role: 'tool',
      tool_call_id: id,
      // The format has no field for a failure.
      content: (result?.isError ? 'Error: ' : '') + result?.text,
    })),
    ...picturesAfter(message.calls, { role: 'user' }),
  ];
}
