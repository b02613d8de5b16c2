import fc from 'fast-check';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { anthropic, langserve, ModelError, openai, responses } from '../../../src/fronts/agent/index.js';
import { MAX_CALLS_PER_TURN } from '../../../src/fronts/agent/provider.js';
import { resolveProviderName } from '../../../src/fronts/agent/providers/by-name.js';
import { resolveEndpointUrl } from '../../../src/fronts/agent/providers/endpoint.js';
import { MAX_MODEL_SILENCE_MS } from '../../../src/fronts/agent/providers/event-stream.js';
import { FORMATS } from '../../support/model-formats.js';

const PROVIDERS = { openai, responses, anthropic, langserve };
afterEach(() => {
  vi.unstubAllGlobals();
  vi.useRealTimers();
});

/** Gives a provider these very chunks, which a socket would not promise. */
async function read(name, chunks, init = { headers: { 'content-type': 'text/event-stream' } }) {
  const body = Array.isArray(chunks) ? ReadableStream.from(chunks.map((chunk) => Buffer.from(chunk))) : chunks;
  vi.stubGlobal(
    'fetch',
    async (_, { signal }) => new Response(body.pipeThrough(new TransformStream(), { signal }), init),
  );
  const request = { system: '', messages: [], tools: [], signal: new AbortController().signal };
  const reply = { text: '', calls: [] };
  for await (const event of PROVIDERS[name]({ endpoint: '/model' })(request)) {
    if (typeof event === 'string') reply.text += event;
    else if (event.type === 'call') reply.calls.push({ id: event.id, name: event.name, args: event.arguments });
  }
  return reply;
}

const anyText = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('\n\ndata: [DONE]\n\n', '茶🍵\r\n\u2028é'));
const replies = fc.record(
  {
    text: anyText,
    calls: fc
      .array(
        fc.record({
          name: fc.constantFrom('a', 'b'),
          input: fc.dictionary(anyText, fc.jsonValue({ maxDepth: 1 }), { maxKeys: 2 }),
        }),
        { maxLength: 3 },
      )
      .map((calls) => calls.map(({ name, input }, index) => ({ id: `id${index}`, name, args: JSON.stringify(input) }))),
  },
  { noNullPrototype: true },
);

describe.each(Object.keys(PROVIDERS))('%s', (name) => {
  const format = FORMATS[name];
  const bytesOf = (reply) => Buffer.from(format.events(reply).join(''));

  test('reads the same reply from chunks of one byte, and of any size', () =>
    fc.assert(
      fc.asyncProperty(replies, fc.array(fc.nat(), { maxLength: 20 }), async (reply, places) => {
        const bytes = bytesOf(reply);
        const cuts = [0, ...places.map((place) => place % bytes.length).sort((a, b) => a - b)];
        expect(
          await read(
            name,
            cuts.map((cut, index) => bytes.subarray(cut, cuts[index + 1])),
          ),
        ).toEqual(reply);
        expect(
          await read(
            name,
            [...bytes].map((byte) => [byte]),
          ),
        ).toEqual(reply);
      }),
      { numRuns: 3 },
    ));

  test('a stream that ends at any byte gives the whole reply or a cut, never part of a call', async () => {
    const reply = { text: '茶', calls: [{ id: 'one', name: 'pay', args: '{"sum":1000}' }] };
    const events = format.events(reply);
    const bytes = Buffer.from(events.join(''));
    // LangServe's last event is a name alone, which is whole once its line ends.
    const whole =
      Buffer.byteLength(
        events
          .slice(0, -format.trailing || undefined)
          .join('')
          .trimEnd(),
      ) + (name === 'langserve' ? 1 : 0);
    for (let end = 0; end <= bytes.length; end++) {
      const outcome = await read(name, [bytes.subarray(0, end)]).catch((error) => error.code);
      expect(outcome, `at ${end}`).toEqual(end < whole ? 'cut' : reply);
    }
  });

  test('takes a BOM, any line ending and comments', async () => {
    const reply = { text: 'Hello there', calls: [] };
    for (const ending of ['\n', '\r\n', '\r']) {
      const text = `\ufeff${format.events(reply).join(': keep-alive\n\n')}`.replace(/\r?\n/g, ending);
      expect(await read(name, [text])).toEqual(reply);
    }
  });

  const settlesCleanly = async (chunks) => {
    await read(name, chunks).then(
      ({ text, calls }) =>
        expect([text, ...calls.flatMap(({ id, name }) => [id, name])].every((each) => typeof each === 'string')).toBe(
          true,
        ),
      (error) => expect(error).toBeInstanceOf(ModelError),
    );
  };

  test('fuzz: damaged bytes give a reply or a ModelError', () =>
    fc.assert(
      fc.asyncProperty(replies, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 }), (reply, damage) => {
        const bytes = bytesOf(reply);
        for (const [place, byte] of damage) bytes[place % bytes.length] = byte;
        return settlesCleanly([bytes]);
      }),
      { numRuns: 100 },
    ));

  test('fuzz: events with any value in any field give a reply or a ModelError', () => {
    const odd = fc.oneof(
      fc.jsonValue({ maxDepth: 2 }),
      fc.constantFrom(null, [null], { toString: 1 }, '__proto__', 1e9),
    );
    return fc.assert(
      fc.asyncProperty(
        replies,
        fc.array(fc.tuple(fc.nat(), fc.nat(15), odd), { minLength: 1, maxLength: 8 }),
        (reply, swaps) => {
          const events = format.events(reply);
          for (const [place, field, value] of swaps) {
            let count = 0;
            const swap = (_, old) => (count++ === field ? value : old);
            const at = place % events.length;
            events[at] = events[at].replace(/(?<=^(event: \w+\s+)?data: )\{[^\r\n]*/, (text) =>
              JSON.stringify(JSON.parse(text, swap)),
            );
          }
          return settlesCleanly(events);
        },
      ),
      { numRuns: 200 },
    );
  });

  test('reports an error in the middle of a stream', async () => {
    const events = [...format.events({ text: 'Hello there' }).slice(0, 3), format.error];
    await expect(read(name, events)).rejects.toMatchObject({ code: 'rejected', detail: 'It broke' });
  });

  test("says so when it gets a web page, or another provider's stream", async () => {
    const page = read(name, ['<!doctype html>'], { headers: { 'content-type': 'text/html' } });
    await expect(page).rejects.toMatchObject({ code: 'unreadable' });
    const other = FORMATS[name === 'openai' ? 'anthropic' : 'openai'];
    await expect(read(name, other.events({ text: 'Hi' }))).rejects.toMatchObject({ code: 'unreadable' });
  });
});

const deltas = (...calls) => [
  ...calls.map((call) => `data: ${JSON.stringify({ choices: [{ delta: { tool_calls: [call] } }] })}\n\n`),
  'data: [DONE]',
];

test.each([
  [
    'the same index for every call',
    [
      { index: 0, id: 'x' },
      { index: 0, id: 'y' },
    ],
  ],
  ['no index', [{ id: 'x' }, { id: 'y' }]],
  ['neither index nor id', [{}, {}]],
])('keeps whole calls apart with %s', async (_, [first, second]) => {
  const events = deltas(
    { ...first, function: { name: 'a', arguments: '{"n":1}' } },
    { ...second, function: { name: 'a', arguments: { n: 2 } } },
  );
  expect((await read('openai', events)).calls.map(({ args }) => args)).toEqual(['{"n":1}', '{"n":2}']);
});

test('joins fragments that repeat the id and the name', async () => {
  const events = deltas(
    ...['{"n":{}', '}'].map((part) => ({ index: 0, id: 'x', function: { name: 'a', arguments: part } })),
  );
  expect((await read('openai', events)).calls).toEqual([{ id: 'x', name: 'a', args: '{"n":{}}' }]);
});

test("reports an error in llama.cpp's own field", async () => {
  const events = ['error: {"code":400,"message":"The context is full"}\n\n', 'data: [DONE]\n\n'];
  await expect(read('openai', events)).rejects.toMatchObject({ code: 'rejected', detail: 'The context is full' });
});

const upstream = JSON.stringify({ type: 'error', error: { message: 'tools.0: bad schema' } });
const wrapped = (raw) => ({ message: 'Provider returned error', code: 400, metadata: { raw, provider_name: 'Azure' } });

test.each([
  ['rejected', 'Azure: tools.0: bad schema', { error: wrapped(upstream) }],
  ['rejected', 'Azure: No capacity', { error: wrapped('No capacity') }],
  ['rejected', 'tools.0: bad schema', [{ error: { message: upstream } }]],
  ['rejected', 'No such model', { error: 'Bad Request', message: 'No such model' }],
  ['too_long', 'Azure: prompt is too long', { error: wrapped({ error: { message: 'prompt is too long' } }) }],
  ['too_long', 'Full', { error: { type: 'exceed_context_size_error', message: 'Full' } }],
])("finds a gateway's real cause: %s, %s", async (code, words, body) => {
  const json = JSON.stringify(body);
  await expect(read('openai', [json], { status: 400 })).rejects.toMatchObject({ code, detail: `HTTP 400: ${words}` });
  if (!body.error?.message) return;
  for (const chunk of [body, { choices: [{ ...body, finish_reason: 'error' }] }])
    await expect(read('openai', [`data: ${JSON.stringify(chunk)}\n\n`])).rejects.toMatchObject({ code, detail: words });
});

test('fuzz: any refusal is a ModelError', () =>
  fc.assert(
    fc.asyncProperty(fc.constantFrom('error', 'message', 'detail', 'metadata'), fc.jsonValue(), async (key, value) => {
      for (const body of [value, { [key]: value }, { error: wrapped(value) }])
        await expect(read('openai', [JSON.stringify(body)], { status: 400 })).rejects.toMatchObject({
          code: 'rejected',
        });
    }),
  ));

test('keeps two messages of one response apart', async () => {
  const events = ['One.', 'Two.'].map((text) => FORMATS.responses.events({ text }));
  expect((await read('responses', [...events[0].slice(0, -1), ...events[1].slice(1)])).text).toBe('One.\n\nTwo.');
});

test('refuses a reply with too many calls', async () => {
  const calls = Array.from({ length: MAX_CALLS_PER_TURN + 1 }, (_, index) => ({ index, function: { name: 'a' } }));
  await expect(read('openai', deltas(...calls))).rejects.toThrow(`over ${MAX_CALLS_PER_TURN} tool calls`);
});

test('gives up on a silent stream', async () => {
  vi.useFakeTimers();
  const failure = read('openai', new ReadableStream()).catch((error) => error);
  await vi.advanceTimersByTimeAsync(MAX_MODEL_SILENCE_MS);
  expect(await failure).toMatchObject({ code: 'cut', detail: 'Nothing came for 300 s' });
});

test("reads a chain's strings, whole messages, content blocks and output", async () => {
  const chunks = [
    'One ',
    {
      type: 'AIMessageChunk',
      content: [
        { type: 'text', text: 'two ' },
        { type: 'thinking', thinking: 'hidden' },
      ],
    },
    { type: 'ai', content: '', tool_calls: [{ id: 'x', name: 'a', args: { n: 1 } }] },
    { actions: [], messages: [] },
    { output: 'three' },
  ];
  const events = [...chunks.map((chunk) => `event: data\ndata: ${JSON.stringify(chunk)}\n\n`), 'event: end\n\n'];
  expect(await read('langserve', events)).toEqual({
    text: 'One two three',
    calls: [{ id: 'x', name: 'a', args: '{"n":1}' }],
  });
});

test.each([
  [' http://localhost:11434/ ', 'http://localhost:11434/v1/chat/completions'],
  ['https://a.test/v1/', 'https://a.test/v1/chat/completions'],
  ['https://a.test/v1beta/openai', 'https://a.test/v1beta/openai/chat/completions'],
  ['https://a.test/x/chat/completions/?api-version=1', 'https://a.test/x/chat/completions?api-version=1'],
  ['/api/chat/', '/api/chat/'],
])('completes the endpoint %j', (typed, url) => expect(resolveEndpointUrl(typed, '/v1/chat/completions')).toBe(url));

test("reads a provider's name as people write it, or from the endpoint", () => {
  expect(
    [' OpenAI ', 'Ollama', 'LangChain', 'OpenAI-Responses'].map((typed) => resolveProviderName(typed, '')),
  ).toEqual(['openai', 'openai', 'langserve', 'responses']);
  expect(
    ['/v1/messages', '/chat/stream', '/v1/responses/', '/api'].map((url) => resolveProviderName(null, url)),
  ).toEqual(['anthropic', 'langserve', 'responses', 'openai']);
  expect(() => resolveProviderName('bard', '')).toThrow('Use openai, responses, anthropic or langserve');
});

test.each([
  [
    'openai',
    'data: {"created":99999999999999999999,"choices":[{"delta":{"tool_calls":[{"function":{"name":"a","arguments":ARGS}}]},"finish_reason":"stop"}]}',
  ],
  [
    'anthropic',
    'data: {"type":"content_block_start","content_block":{"type":"tool_use","name":"a","input":ARGS}}\n\ndata: {"type":"message_stop"}',
  ],
  ['langserve', 'event: data\ndata: {"type":"ai","tool_calls":[{"name":"a","args":ARGS}]}\n\nevent: end'],
])('%s: arguments that come as an object keep every digit', async (name, stream) => {
  const args = '{"id":12345678901234567890,"ids":[-9007199254740993,1],"text":"12345678901234567000"}';
  expect((await read(name, [`${stream.replace('ARGS', args)}\n\n`])).calls).toMatchObject([{ args }]);
});
