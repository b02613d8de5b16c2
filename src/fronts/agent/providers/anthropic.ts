import { isObject, type JsonObject } from '../../../util/json.js';
import { type Message, parseCallArguments, type ToolCall } from '../conversation.js';
import { ModelError, type ModelEvent, type ModelRequest, type Provider, type ProviderOptions } from '../provider.js';
import { serializeArguments } from './arguments-text.js';
import { resolveEndpointUrl } from './endpoint.js';
import { assertProviderFormat, modelStreamError } from './errors.js';
import { parseEventData, postForEvents } from './event-stream.js';
import { arrayOrEmpty, stringOrEmpty, type UncheckedJson } from './unchecked-json.js';

/** The path of Anthropic's Messages API. */
export const ANTHROPIC_ROUTE = '/v1/messages';
/** The API has no default. */
const MAX_TOKENS = 8192;

const ENDINGS = new Map<unknown, 'length' | 'refused' | 'paused'>([
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['refusal', 'refused'],
  ['pause_turn', 'paused'],
]);

/** The version and key headers of Anthropic's API. */
export function anthropicHeaders(apiKey?: string): Record<string, string> {
  return { 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) };
}

/** Creates a provider for Anthropic's Messages API. */
export function anthropic({ endpoint, model, apiKey, headers = {}, body }: ProviderOptions): Provider {
  const ownTools = arrayOrEmpty(body?.tools);

  async function* provider({ system, messages, tools, signal }: ModelRequest): AsyncGenerator<ModelEvent> {
    const allTools = [
      ...ownTools,
      ...tools.map(({ inputSchema, ...tool }) => ({ ...tool, input_schema: inputSchema })),
    ];
    const request = {
      model,
      max_tokens: MAX_TOKENS,
      ...body,
      stream: true,
      system: system || undefined,
      messages: joinRoles(messages.flatMap(toWire)),
      tools: allTools.length ? allTools : undefined,
    };
    const url = resolveEndpointUrl(endpoint, ANTHROPIC_ROUTE);
    const open = new Map<unknown, OpenBlock>();
    let stopReason: unknown;
    for await (const event of postForEvents(url, [anthropicHeaders(apiKey), headers], request, signal)) {
      const data = parseEventData(event);
      const { type, index, delta, content_block } = data;
      if (type === 'error' || event.event === 'error') throw modelStreamError(data);
      assertProviderFormat(data, 'anthropic');
      if (type === 'message_delta') stopReason = delta?.stop_reason ?? stopReason;
      if (type === 'message_stop') return yield* finish([...open.values()], stopReason);
      if (type === 'content_block_start' && isObject(content_block)) {
        open.set(index, { block: content_block, start: event.data, json: '' });
        yield isThinking(content_block) ? { type: 'thinking' } : stringOrEmpty(content_block.text);
      }
      const entry = type === 'content_block_delta' && delta && open.get(index);
      if (!entry) continue;
      entry.json += stringOrEmpty(delta.partial_json);
      for (const key of ['text', 'thinking', 'signature'])
        if (delta[key]) entry.block[key] = stringOrEmpty(entry.block[key]) + stringOrEmpty(delta[key]);
      yield isThinking(entry.block) ? { type: 'thinking' } : stringOrEmpty(delta.text);
    }
    throw new ModelError('cut');
  }

  return Object.assign(provider, { serverTools: ownTools.map(({ name }) => stringOrEmpty(name)), withoutReasoning });
}

interface OpenBlock {
  block: UncheckedJson;
  /** The text of the event that began it. */
  start: string;
  json: string;
}

function isThinking({ type }: UncheckedJson): boolean {
  return type === 'thinking' || type === 'redacted_thinking';
}

/** A thinking block is bound to the system prompt, the tools and the messages that it was made with. */
function withoutReasoning(echo: JsonObject): JsonObject {
  return echo.anthropic ? { anthropic: arrayOrEmpty(echo.anthropic).filter((block) => !isThinking(block)) } : echo;
}

function* finish(entries: OpenBlock[], stopReason: unknown): Generator<ModelEvent> {
  for (const { block, start, json } of entries) {
    if (block.type === 'tool_use') {
      const atStart = Object.keys(block.input ?? {}).length ? serializeArguments(block.input, start) : '';
      yield { type: 'call', id: stringOrEmpty(block.id), name: stringOrEmpty(block.name), arguments: json || atStart };
    } else if (json) block.input = parseCallArguments({ arguments: json } as ToolCall);
  }
  // Thinking and the server's own tools have to go back as they came, and in their places.
  const blocks = entries.map(({ block }) => block);
  if (blocks.some(({ type }) => type !== 'text' && type !== 'tool_use'))
    yield { type: 'echo', echo: { anthropic: blocks } };
  const reason = ENDINGS.get(stopReason);
  if (reason) yield { type: 'end', reason };
}

interface WireMessage {
  role: string;
  content: JsonObject[];
}

function toWire(message: Message): WireMessage[] {
  const text = { type: 'text', text: message.text };
  if (message.role === 'user') return [{ role: 'user', content: [text] }];
  // The conversation may have begun with another provider, whose ids are looser.
  const idOf = ({ id }: ToolCall): string => id.replace(/[^\w-]/g, '_');
  const uses = message.calls.map((call) => ({
    type: 'tool_use',
    id: idOf(call),
    name: call.name,
    input: parseCallArguments(call),
  }));
  const echoed = arrayOrEmpty(message.echo?.anthropic).map((block) =>
    block.type === 'tool_use' ? uses.shift() : block,
  );
  const blocks = [...(echoed.length ? echoed : [text]), ...uses];
  const results = message.calls.map((call) => ({
    type: 'tool_result',
    tool_use_id: idOf(call),
    content: resultContent(call),
    is_error: call.result?.isError,
  }));
  return [
    {
      role: 'assistant',
      content: blocks.filter((block) => block && (block.type !== 'text' || stringOrEmpty(block.text).trim())),
    },
    { role: 'user', content: results },
  ];
}

function resultContent({ result }: ToolCall): unknown {
  if (!result?.images) return result?.text;
  const images = result.images.map(({ mimeType, data }) => ({
    type: 'image',
    source: { type: 'base64', media_type: mimeType, data },
  }));
  // A failure's result may hold nothing but text.
  return result.isError ? result.text : [...images, { type: 'text', text: result.text }];
}

function joinRoles(messages: WireMessage[]): WireMessage[] {
  const joined: WireMessage[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === message.role) last.content.push(...message.content);
    else if (message.content.length) joined.push(message);
  }
  return joined;
}
