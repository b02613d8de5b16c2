// Each provider's wire format, for a scripted model: how it streams a reply, and which requests it refuses.
// A reply is { text, calls: [{ id, name, args }], finish }, where `args` is JSON text or an object.
import assert from 'node:assert/strict';
import Ajv from 'ajv/dist/2020.js';

const ajv = new Ajv({ strict: false });
const pieces = (text = '', size = 7) => text.match(new RegExp(`[^]{1,${size}}`, 'gu')) ?? [];
const argsOf = ({ args = {} }) => (typeof args === 'string' ? args : JSON.stringify(args));

/** Takes one fragment of each list in turn, as parallel calls may arrive. */
const interleave = (lists) =>
  Array.from({ length: Math.max(0, ...lists.map(({ length }) => length)) }, (_, at) =>
    lists.flatMap((list) => list.slice(at, at + 1)),
  ).flat();

function checkTools(tools) {
  assert.equal(new Set(tools.map(({ name }) => name)).size, tools.length, 'tool names must be unique');
  for (const { name, description, schema } of tools) {
    assert.match(name, /^[a-zA-Z0-9_-]{1,64}$/);
    assert.ok(description.trim(), 'a tool needs a description');
    assert.equal(schema.type, 'object');
    assert.ok(ajv.validateSchema(schema), 'the schema must be valid');
    for (const keyword of ['oneOf', 'anyOf', 'allOf', 'enum', 'not']) assert.ok(!(keyword in schema));
    for (const key of Object.keys(schema.properties)) assert.match(key, /^[a-zA-Z0-9_.-]{1,64}$/);
  }
  return tools;
}

const functionTools = (tools) =>
  checkTools(
    tools.map(({ function: { name, description, parameters } }) => ({ name, description, schema: parameters })),
  );

/** Takes turns as { role, text, calls } and { role: 'tool', id, text }. Each call needs its result, next and in order. */
function checkHistory(turns) {
  const seen = new Set();
  let owed = [];
  for (const { role, id, text, calls = [] } of turns) {
    if (role === 'tool') assert.equal(id, owed.shift(), 'a result must answer the next open call');
    else {
      assert.deepEqual(owed, [], 'every call needs a result');
      owed = calls.map((call) => call.id);
    }
    assert.ok(text?.trim() || calls.length, 'a message may not be empty');
    for (const call of calls) {
      assert.ok(call.id && !seen.has(call.id) && seen.add(call.id), 'call ids must be unique');
      assert.match(call.name, /^[a-zA-Z0-9_-]{1,64}$/);
      assert.equal(call.input?.constructor, Object, 'arguments must be an object');
    }
  }
  assert.deepEqual(owed, [], 'every call needs a result');
  assert.equal(turns[0].role, 'user');
  assert.notEqual(turns.at(-1).role, 'assistant', 'there is nothing to answer');
  return turns;
}

/** Content that may have pictures in it. Only a person's message can. */
function openaiParts(content) {
  if (!Array.isArray(content)) return { text: content };
  const images = content
    .filter(({ type }) => type !== 'text')
    .map(({ type, image_url: { url } }) => {
      assert.equal(type, 'image_url');
      const [, mimeType, data] = /^data:(image\/(?:jpeg|png));base64,(.+)$/.exec(url);
      return { mimeType, data };
    });
  return { text: content.map(({ text = '' }) => text).join(''), images };
}

function anthropicParts(content) {
  if (!Array.isArray(content)) return { text: content };
  const images = content
    .filter(({ type }) => type !== 'text')
    .map(({ type, source }) => {
      assert.deepEqual([type, source.type], ['image', 'base64']);
      return { mimeType: source.media_type, data: source.data };
    });
  return { text: content.map(({ text = '' }) => text).join(''), images };
}

const openai = {
  path: '/v1/chat/completions',
  read({ stream, messages, tools }) {
    assert.equal(stream, true);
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
  events({ text, calls = [], finish }) {
    const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model: 'scripted' };
    const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
    const fragments = calls.map((call, index) => [
      { index, id: call.id, type: 'function', function: { name: call.name, arguments: '' } },
      ...pieces(argsOf(call)).map((part) => ({ index, function: { arguments: part } })),
    ]);
    return [
      chunk({ role: 'assistant', content: '', refusal: null }),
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
};

const anthropic = {
  path: '/v1/messages',
  read({ stream, max_tokens, system, messages, tools = [] }, headers) {
    assert.equal(stream, true);
    assert.ok(max_tokens > 0 && headers['anthropic-version']);
    const turns = messages.flatMap(({ role, content }, index) => {
      assert.equal(role, index % 2 ? 'assistant' : 'user', 'roles must alternate');
      const texts = content.filter(({ type }) => type === 'text').map(({ text }) => text);
      assert.ok(content.length && texts.every((text) => text.trim()), 'blocks may not be empty');
      const calls = content.filter(({ type }) => type === 'tool_use');
      for (const { id } of calls) assert.match(id, /^[a-zA-Z0-9_-]+$/);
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
  events({ text, calls = [], finish, blocksBefore = [] }) {
    const blocks = [
      ...blocksBefore,
      ...(text ? [[{ type: 'text', text: '' }, pieces(text).map((part) => ({ type: 'text_delta', text: part }))]] : []),
      ...calls.map((call) => [
        { type: 'tool_use', id: call.id, name: call.name, input: {} },
        ['', ...pieces(argsOf(call))].map((partial_json) => ({ type: 'input_json_delta', partial_json })),
      ]),
    ];
    const usage = { input_tokens: 1, output_tokens: 1 };
    const stop_reason = finish === 'length' ? 'max_tokens' : (finish ?? (calls.length ? 'tool_use' : 'end_turn'));
    return [
      { type: 'message_start', message: { id: 'msg_1', type: 'message', role: 'assistant', content: [], usage } },
      { type: 'ping' },
      ...blocks.flatMap(([content_block, deltas], index) => [
        { type: 'content_block_start', index, content_block },
        ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
      { type: 'message_stop' },
    ].map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`);
  },
  trailing: 0,
  error: 'event: error\ndata: {"type":"error","error":{"type":"api_error","message":"It broke"}}\n\n',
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
  events({ text, calls = [], finish, chunksBefore = [] }) {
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
};

export const FORMATS = { openai, anthropic, langserve };
