// Each provider's wire format, for a scripted model: how it streams a reply, and which requests it refuses.
// A reply is { reasoning, text, calls: [{ id, name, args }], finish }, where `args` is JSON text or an object.
// `given` is a map in which a format remembers what it has streamed, to compare with what comes back.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { responses } from './model-responses.js';
import {
  argsOf,
  checkHistory,
  checkImage,
  checkTools,
  functionTools,
  imageAt,
  interleave,
  namedEvents,
  pieces,
} from './model-rules.js';

/** Content that may have images in it. Only a user message can. */
function openaiParts(content) {
  if (!Array.isArray(content)) return { text: content };
  const images = content
    .filter(({ type }) => type !== 'text')
    .map(({ type, image_url: { url } }) => {
      assert.equal(type, 'image_url');
      return imageAt(url);
    });
  return { text: content.map(({ text = '' }) => text).join(''), images };
}

function anthropicParts(content) {
  if (!Array.isArray(content)) return { text: content };
  const images = content
    .filter(({ type }) => type !== 'text')
    .map(({ type, source }) => {
      assert.deepEqual([type, source.type], ['image', 'base64']);
      return checkImage({ mimeType: source.media_type, data: source.data });
    });
  return { text: content.map(({ text = '' }) => text).join(''), images };
}

/** How servers with OpenAI's chat format stream reasoning, and what has to come back. */
const REASONING_STYLES = {
  deepseek: (text) => [pieces(text).map((part) => ({ reasoning_content: part })), { reasoning_content: text }],
  ollama: (text) => [pieces(text).map((part) => ({ reasoning: part })), { reasoning: text }],
  tags: (text) => [pieces(`<think>\n${text}\n</think>\n\n`, 3).map((content) => ({ content })), {}],
  openrouter(text) {
    const detail = { type: 'reasoning.text', format: 'anthropic-claude-v1', index: 0 };
    const sealed = { type: 'reasoning.encrypted', data: 'sealed', index: 1 };
    const deltas = [
      ...pieces(text).map((part) => ({ reasoning: part, reasoning_details: [{ ...detail, text: part }] })),
      { reasoning: null, reasoning_details: [{ ...detail, signature: 'signed' }, sealed] },
    ];
    return [deltas, { reasoning: text, reasoning_details: [{ ...detail, text, signature: 'signed' }, sealed] }];
  },
};

function checkReasoning(messages, given) {
  const replies = messages.filter(({ role }) => role === 'assistant');
  const givenWith = ({ content, tool_calls }) => given.get(tool_calls?.[0].id ?? content);
  const isDeepSeek = replies.some((reply) => givenWith(reply)?.reasoning_content);
  for (const { role, content, tool_calls, ...fields } of replies) {
    const due = givenWith({ content, tool_calls }) ?? (isDeepSeek ? { reasoning_content: '' } : {});
    assert.deepEqual(fields, due, 'reasoning must be passed back in the field that it came in, and in no other');
  }
}

const openai = {
  path: '/v1/chat/completions',
  read({ stream, messages, tools }, _, given) {
    assert.equal(stream, true);
    checkReasoning(messages, given);
    // Mistral's rule, and that of many local models' templates.
    for (const [index, { role, content }] of messages.entries())
      if (role === 'user' && typeof content === 'string')
        assert.doesNotMatch(messages[index - 1]?.role ?? '', /user|tool/, 'roles must alternate');
    assert.ok(!tools || (tools.length > 0 && tools.length <= 128), 'there must be 1 to 128 tools');
    const turns = messages
      .filter(({ role }) => role !== 'system')
      .map(({ role, content, tool_calls, tool_call_id }) => ({
        role,
        id: tool_call_id,
        ...(role === 'user' ? openaiParts(content) : { text: content ?? '' }),
        isError: role === 'tool' && content.startsWith('Error: '),
        calls: tool_calls?.map(({ id, function: fn }) => ({ id, name: fn.name, input: JSON.parse(fn.arguments) })),
      }));
    const system = messages.find(({ role }) => role === 'system')?.content;
    return { system, turns: checkHistory(turns), tools: functionTools(tools ?? []) };
  },
  events({ reasoning, style = 'deepseek', text, calls = [], finish }, _, given) {
    const [thoughts = [], due] = reasoning ? REASONING_STYLES[style](reasoning) : [];
    if (due) given?.set(calls[0]?.id ?? text, due);
    const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'scripted' };
    const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const fragments = calls.map((call, index) => [
      { index, id: call.id, type: 'function', function: { name: call.name, arguments: '' } },
      ...pieces(argsOf(call)).map((part) => ({ index, function: { arguments: part } })),
    ]);
    return [
      chunk({ role: 'assistant', content: '', refusal: null }),
      ...thoughts.map((delta) => chunk(delta)),
      ...pieces(text).map((content) => chunk({ content })),
      ...interleave(fragments).map((fragment) => chunk({ tool_calls: [fragment] })),
      chunk({}, finish ?? (calls.length ? 'tool_calls' : 'stop')),
      { ...head, choices: [], usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 } },
    ]
      .map((data) => `data: ${JSON.stringify(data)}\n\n`)
      .concat('data: [DONE]\n\n');
  },
  /** How many events at the end come after the reply is known to be whole. */
  trailing: 2,
  error: 'data: {"error":{"message":"It broke","type":"server_error"}}\n\n',
  tooLong: {
    error: {
      message: "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens.",
      code: 'context_length_exceeded',
    },
  },
};

/** A thinking block's signature covers all that came before it. */
const signatureOf = (thinking, { model, system, tools, messages } = {}) =>
  createHash('sha256')
    .update(JSON.stringify([thinking, model, system, tools, messages]))
    .digest('base64');

function checkThinking(body) {
  for (const [index, { content }] of body.messages.entries())
    for (const { thinking, signature } of content.filter(({ type }) => type === 'thinking'))
      assert.ok(
        signature === signatureOf(thinking, { ...body, messages: body.messages.slice(0, index) }),
        'Invalid `signature` in `thinking` block. The block is bound to a different conversation.',
      );
}

const anthropic = {
  path: '/v1/messages',
  read(body, headers) {
    const { stream, max_tokens, system, messages, tools = [] } = body;
    checkThinking(body);
    assert.equal(stream, true);
    assert.ok(max_tokens > 0 && headers['anthropic-version']);
    const turns = messages.flatMap(({ role, content }, index) => {
      assert.equal(role, index % 2 ? 'assistant' : 'user', 'roles must alternate');
      const texts = content.filter(({ type }) => type === 'text').map(({ text }) => text);
      assert.ok(content.length && texts.every((text) => text.trim()), 'blocks may not be empty');
      const calls = content.filter(({ type }) => type === 'tool_use');
      for (const { id } of calls) assert.match(id, /^[a-zA-Z0-9_-]+$/);
      for (const { is_error, content: parts } of content)
        assert.ok(!is_error || !anthropicParts(parts).images?.length, 'a failure may hold only text');
      if (role === 'assistant') return { role, text: texts.join(''), calls };
      return content.map((block) =>
        block.type === 'text'
          ? { role, text: block.text }
          : { role: 'tool', id: block.tool_use_id, ...anthropicParts(block.content), isError: block.is_error === true },
      );
    });
    const custom = tools
      .filter(({ type }) => !type)
      .map(({ input_schema, ...tool }) => ({ ...tool, schema: input_schema }));
    return { system, turns: checkHistory(turns), tools: checkTools(custom) };
  },
  events({ reasoning, text, calls = [], finish, blocksBefore = [] }, body) {
    const thoughts = [
      ...pieces(reasoning).map((thinking) => ({ type: 'thinking_delta', thinking })),
      { type: 'signature_delta', signature: signatureOf(reasoning, body) },
    ];
    const blocks = [
      ...(reasoning ? [[{ type: 'thinking', thinking: '', signature: '' }, thoughts]] : []),
      ...blocksBefore,
      ...(text ? [[{ type: 'text', text: '' }, pieces(text).map((part) => ({ type: 'text_delta', text: part }))]] : []),
      ...calls.map((call) => [
        { type: 'tool_use', id: call.id, name: call.name, input: {} },
        ['', ...pieces(argsOf(call))].map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ]),
    ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const stop_reason = finish === 'length' ? 'max_tokens' : (finish ?? (calls.length ? 'tool_use' : 'end_turn'));
    return namedEvents([
      { type: 'message_start', message: { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage } },
      { type: 'ping' },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
      { type: 'message_stop' },
    ]);
  },
  trailing: 0,
  error: 'event: error\ndata: {"type":"error","error":{"type":"api_error","message":"It broke"}}\n\n',
  tooLong: {
    type: 'error',
    error: { type: 'invalid_request_error', message: 'prompt is too long: 9000 tokens > 8192 maximum' },
  },
};

const langserve = {
  path: '/chat/stream',
  read({ input: { messages, tools } }) {
    const turns = messages
      .filter(({ type }) => type !== 'system')
      .map(({ type, content, tool_calls, tool_call_id, status }) => ({
        role: { human: 'user', ai: 'assistant', tool: 'tool' }[type],
        id: tool_call_id,
        ...(type === 'human' ? openaiParts(content) : { text: content }),
        isError: status === 'error',
        calls: tool_calls?.map(({ id, name, args }) => ({ id, name, input: args })),
      }));
    const system = messages.find(({ type }) => type === 'system')?.content;
    return { system, turns: checkHistory(turns), tools: functionTools(tools) };
  },
  events({ reasoning, text, calls = [], finish, chunksBefore = [] }) {
    const empty = { content: '', additional_kwargs: {}, response_metadata: {}, type: 'AIMessageChunk', name: null };
    const chunk = (fields) => ({ ...empty, tool_calls: [], invalid_tool_calls: [], tool_call_chunks: [], ...fields });
    const fragments = calls.map((call, index) => [
      {
        tool_calls: [{ name: call.name, args: {}, id: call.id, type: 'tool_call' }],
        tool_call_chunks: [{ name: call.name, args: '', id: call.id, index, type: 'tool_call_chunk' }],
      },
      ...pieces(argsOf(call)).map((args) => ({
        invalid_tool_calls: [{ name: null, args, id: null, error: null, type: 'invalid_tool_call' }],
        tool_call_chunks: [{ name: null, args, id: null, index, type: 'tool_call_chunk' }],
      })),
    ]);
    const chunks = [
      ...chunksBefore,
      ...pieces(reasoning).map((reasoning_content) => chunk({ additional_kwargs: { reasoning_content } })),
      ...pieces(text).map((content) => chunk({ content })),
      ...interleave(fragments).map(chunk),
      chunk({ response_metadata: { finish_reason: finish ?? 'stop' } }),
    ];
    return [
      'event: metadata\r\ndata: {"run_id": "5d1f0c3e-0000-4000-8000-000000000000"}\r\n\r\n',
      ': ping - 2026-01-01 00:00:00\r\n\r\n',
      ...chunks.map((data) => `event: data\r\ndata: ${JSON.stringify(data)}\r\n\r\n`),
      'event: end\r\n\r\n',
    ];
  },
  trailing: 0,
  error: 'event: error\r\ndata: {"status_code": 500, "message": "It broke"}\r\n\r\n',
  // LangServe hides its model's errors, so this is from a server in front of it.
  tooLong: { detail: 'The input is too long' },
};

export const FORMATS = { openai, responses, anthropic, langserve };
