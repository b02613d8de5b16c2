import type { JsonObject } from '../../../util/json.js';
import { type CallResult, type Message, parseCallArguments, type ToolCall } from '../conversation.js';
import { ModelError, type ModelEvent, type ModelRequest, type Provider, type ProviderOptions } from '../provider.js';
import { serializeArguments } from './arguments-text.js';
import { ToolCallAssembler } from './call-assembler.js';
import { resolveEndpointUrl } from './endpoint.js';
import { modelStreamError } from './errors.js';
import { parseEventData, postForEvents } from './event-stream.js';
import { imageMessages, OPENAI_MAX_TOOLS, openaiHeaders, textOfResult, toFunctionTool } from './openai.js';
import { arrayOrEmpty, stringOrEmpty, textOfContent } from './unchecked-json.js';

/** The path of a LangServe runnable's streaming route. */
export const LANGSERVE_ROUTE = '/stream';

/**
 * Creates a provider for a LangServe `/stream` route whose runnable takes `{messages, tools}` and yields text or
 * messages.
 */
export function langserve({ endpoint, model, apiKey, headers = {}, body }: ProviderOptions): Provider {
  async function* provider({ system, messages, tools, signal }: ModelRequest): AsyncGenerator<ModelEvent> {
    const input = {
      ...(body?.input as JsonObject),
      messages: [...(system ? [{ type: 'system', content: system }] : []), ...messages.flatMap(toWire)],
      tools: tools.map(toFunctionTool),
      model,
    };
    const url = resolveEndpointUrl(endpoint, LANGSERVE_ROUTE);
    const fragments = new ToolCallAssembler();
    const served = new Map<unknown, CallResult>();
    let isCutOff = false;
    for await (const event of postForEvents(url, [openaiHeaders(apiKey), headers], { ...body, input }, signal)) {
      if (event.event === 'end') {
        for (const call of fragments.calls) yield { ...call, result: served.get(call.id) };
        if (isCutOff) yield { type: 'end', reason: 'length' };
        return;
      }
      if (event.event === 'error') throw modelStreamError(parseEventData(event));
      if (!event.event) throw new ModelError('unreadable', 'It does not speak "langserve"');
      if (event.event !== 'data') continue;
      const chunk = parseEventData(event);
      if (/^(tool|ToolMessageChunk)$/.test(stringOrEmpty(chunk.type))) {
        const text = (served.get(chunk.tool_call_id)?.text ?? '') + textOfContent(chunk.content);
        served.set(chunk.tool_call_id, { text, isError: chunk.status === 'error' });
        continue;
      }
      const reasons = arrayOrEmpty(chunk.content).some(({ type }) => type === 'thinking' || type === 'reasoning');
      if (reasons || chunk.additional_kwargs?.reasoning_content) yield { type: 'thinking' };
      // An output parser yields strings, and an agent executor ends with its output.
      yield textOfContent(chunk.content ?? chunk.output ?? stringOrEmpty(chunk));
      // A chunk's `tool_calls` are guesses from the fragment so far. Only a whole message's count.
      const parts = arrayOrEmpty(chunk.tool_call_chunks);
      const whole = parts.length ? [] : [...arrayOrEmpty(chunk.tool_calls), ...arrayOrEmpty(chunk.invalid_tool_calls)];
      for (const { index, id, name, args } of parts)
        fragments.add(index, id, name, serializeArguments(args, event.data));
      for (const { id, name, args } of whole) fragments.add(Symbol(), id, name, serializeArguments(args, event.data));
      const { finish_reason, stop_reason } = chunk.response_metadata ?? {};
      isCutOff ||= finish_reason === 'length' || stop_reason === 'max_tokens';
    }
    throw new ModelError('cut');
  }

  // A chain may bind tools of its own, and nothing tells their names.
  return Object.assign(provider, { toolPrefix: 'page_', maxTools: OPENAI_MAX_TOOLS });
}

function toWire(message: Message): JsonObject[] {
  if (message.role === 'user') return [{ type: 'human', content: message.text }];
  const ownCalls = message.calls.filter(({ onServer }) => onServer);
  const pageCalls = message.calls.filter(({ onServer }) => !onServer);
  return [...exchange('', ownCalls), ...exchange(message.text, pageCalls)];
}

function exchange(content: string, calls: ToolCall[]): JsonObject[] {
  if (!content && !calls.length) return [];
  const tool_calls = calls.map((call) => ({
    type: 'tool_call',
    id: call.id,
    name: call.name,
    args: parseCallArguments(call),
  }));
  return [
    { type: 'ai', content, tool_calls },
    ...calls.map((call) => ({
      type: 'tool',
      tool_call_id: call.id,
      name: call.name,
      // Models behind OpenAI's format never see the status.
      content: textOfResult(call),
      status: call.result?.isError ? 'error' : 'success',
    })),
    ...imageMessages(calls, { type: 'human' }),
  ];
}
