import { isObject, type JsonObject } from '../../../util/json.js';
import { type Message, parseCallArguments, type ToolCall } from '../conversation.js';
import { ModelError, type ModelEvent, type ModelRequest, type Provider, type ProviderOptions } from '../provider.js';
import { resolveEndpointUrl } from './endpoint.js';
import { assertProviderFormat, modelStreamError } from './errors.js';
import { parseEventData, postForEvents } from './event-stream.js';
import { imageDataUrl, OPENAI_MAX_TOOLS, openaiHeaders, textOfResult } from './openai.js';
import { arrayOrEmpty, stringOrEmpty, type UncheckedJson } from './unchecked-json.js';

/** The path of OpenAI's Responses API. */
export const RESPONSES_ROUTE = '/v1/responses';

/**
 * Creates a provider for OpenAI's Responses API. Each request has the whole conversation, and the server stores none of
 * it.
 */
export function responses({ endpoint, model, apiKey, headers = {}, body }: ProviderOptions): Provider {
  const ownTools = arrayOrEmpty(body?.tools);

  async function* provider({ system, messages, tools, signal }: ModelRequest): AsyncGenerator<ModelEvent> {
    const allTools = [
      ...ownTools,
      // Strict is the default here, and would have the model fill in every optional field.
      ...tools.map(({ inputSchema, ...tool }) => ({
        type: 'function',
        ...tool,
        parameters: inputSchema,
        strict: false,
      })),
    ];
    const request = {
      model,
      store: false,
      ...body,
      stream: true,
      instructions: system || undefined,
      input: messages.flatMap(toWire),
      tools: allTools.length ? allTools : undefined,
    };
    const url = resolveEndpointUrl(endpoint, RESPONSES_ROUTE);
    const items: UncheckedJson[] = [];
    let gap = '';
    for await (const event of postForEvents(url, [openaiHeaders(apiKey), headers], request, signal)) {
      if (event.data.startsWith('[DONE]')) break;
      const data = parseEventData(event);
      const { type, item, delta, response } = data;
      if (type === 'error' || data.error) throw modelStreamError(data);
      if (type === 'response.failed') throw modelStreamError({ error: response?.error ?? 'The response failed' });
      assertProviderFormat(data, 'responses');
      if (type === 'response.completed' || type === 'response.incomplete')
        return yield* finish(items.length ? items : arrayOrEmpty(response?.output), type, response);
      if (type === 'response.output_item.done' && isObject(item)) {
        items.push(item);
        // A remark on the way and the answer are two messages.
        if (item.type === 'message') gap = '\n\n';
      }
      if (type === 'response.output_text.delta' || type === 'response.refusal.delta') {
        yield gap + stringOrEmpty(delta);
        gap = '';
      } else yield item?.type === 'reasoning' || stringOrEmpty(type).includes('.reasoning') ? { type: 'thinking' } : '';
    }
    throw new ModelError('cut');
  }

  return Object.assign(provider, {
    serverTools: ownTools.map(({ name, type }) => stringOrEmpty(name ?? type)),
    maxTools: OPENAI_MAX_TOOLS - ownTools.length,
    // An item with an id is refused without the reasoning that led to it.
    withoutReasoning: (echo: JsonObject) => (arrayOrEmpty(echo.responses).some(isReasoning) ? undefined : echo),
  });
}

function isReasoning({ type }: UncheckedJson): boolean {
  return type === 'reasoning';
}

function* finish(items: UncheckedJson[], type: string, response: UncheckedJson): Generator<ModelEvent> {
  for (const item of items)
    if (item.type === 'function_call')
      yield {
        type: 'call',
        id: stringOrEmpty(item.call_id),
        name: stringOrEmpty(item.name),
        arguments: stringOrEmpty(item.arguments),
      };
  if (type === 'response.incomplete') {
    yield { type: 'end', reason: response?.incomplete_details?.reason === 'content_filter' ? 'refused' : 'length' };
    return;
  }
  // The server would look for reasoning that is only an id, and it refuses any that leads to nothing.
  const canGoBack = (item: UncheckedJson, index: number): boolean =>
    !isReasoning(item) || ((item.encrypted_content || item.content?.length) && index < items.length - 1);
  if (items.every(canGoBack)) yield { type: 'echo', echo: { responses: items } };
}

function toWire(message: Message): JsonObject[] {
  const { role, text } = message;
  if (role === 'user') return [{ role, content: text }];
  const calls = message.calls.map((call) => ({
    type: 'function_call',
    call_id: call.id,
    name: call.name,
    arguments: JSON.stringify(parseCallArguments(call)),
  }));
  const echoed = arrayOrEmpty(message.echo?.responses).map((item) =>
    item.type === 'function_call' ? { ...item, ...calls.shift() } : item,
  );
  const said = echoed.length || !text.trim() ? echoed : [{ role, content: text }];
  const results = message.calls.map((call) => ({
    type: 'function_call_output',
    call_id: call.id,
    output: outputOf(call),
  }));
  return [...said, ...calls, ...results];
}

function outputOf(call: ToolCall): unknown {
  const images = call.result?.images?.map((picture) => ({ type: 'input_image', image_url: imageDataUrl(picture) }));
  return images ? [{ type: 'input_text', text: textOfResult(call) }, ...images] : textOfResult(call);
}
