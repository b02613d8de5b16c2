import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { PagewireError } from '../../src/core/errors.js';
import { MAX_NOTE_LENGTH, runUnlessCanceled } from '../../src/core/outcome.js';
import { connectToolSource } from '../../src/protocol/connect.js';
import { connectTools, serveTools } from '../../src/protocol/message-port.js';
import { MAX_NOTES } from '../../src/protocol/parse-untrusted.js';
import { serveToolSource } from '../../src/protocol/serve.js';
import { createListeners } from '../../src/util/listeners.js';

const HELLO = '{"type":"hello","version":1}';
const turn = () => new Promise(setImmediate);

/** A channel whose messages the test moves by hand. */
function handChannel() {
  const listeners = { message: [], close: [] };
  const channel = {
    sent: [],
    isClosed: false,
    send: (text) => channel.sent.push(text),
    close: () => Object.assign(channel, { isClosed: true }),
    addEventListener: (type, listener) => listeners[type].push(listener),
    fire: (type, data) => listeners[type].map((listener) => listener({ type, data })),
  };
  return channel;
}

/** A source whose calls the test finishes by hand. */
function handSource() {
  const changes = createListeners();
  const source = {
    runs: [],
    listening: 0,
    tools: () => [{ name: 'a', description: '', inputSchema: {} }],
    onChange(listener) {
      source.listening++;
      const stop = changes.add(listener);
      return () => {
        source.listening--;
        stop();
      };
    },
    call: (_, input, signal) =>
      runUnlessCanceled(
        signal,
        () =>
          new Promise((resolve) =>
            source.runs.push({ input, signal, finish: () => resolve({ status: 'completed', output: input }) }),
          ),
      ),
  };
  return source;
}

const junk = fc.jsonValue({ maxDepth: 2 });
const or = (...likely) => fc.oneof(fc.constantFrom(...likely), junk);
const someOf = (fields) => fc.record(fields, { requiredKeys: [] });
const message = fc.oneof(
  { weight: 1, arbitrary: fc.oneof(fc.string(), fc.json(), fc.anything()) },
  {
    weight: 12,
    arbitrary: fc
      .tuple(
        fc.constantFrom(
          'tools',
          'tools',
          'result',
          'result',
          'call',
          'call',
          'cancel',
          'page',
          'leaving',
          'hello',
          'bye',
          'future',
        ),
        someOf({
          id: or(1, 2, '__proto__'),
          name: or('a'),
          input: or({}),
          fault: or({ toString: 1 }),
          code: or('unknown_tool'),
          message: junk,
          faults: junk,
          outcome: fc.oneof(
            junk,
            someOf({ status: or('completed', 'error', 'canceled'), output: junk, errorText: junk }),
          ),
          tools: fc.oneof(
            junk,
            fc.array(someOf({ name: or('a', '__proto__'), description: junk, inputSchema: junk, annotations: junk })),
          ),
        }),
      )
      .map(([type, fields]) => JSON.stringify({ type, ...fields })),
  },
);

test('whatever comes, connect lists only sound tools and settles every call', () =>
  fc.assert(
    fc.asyncProperty(fc.array(message), async (messages) => {
      const channel = handChannel();
      const remote = connectToolSource(channel);
      const calls = Promise.allSettled([1, 2].map(() => remote.call('a', {}, new AbortController().signal)));
      for (const data of [HELLO, ...messages]) {
        channel.fire('message', data);
        const sound = { name: expect.any(String), description: expect.any(String), inputSchema: expect.any(Object) };
        for (const tool of remote.tools()) expect(tool).toMatchObject(sound);
        expect(new Set(remote.tools().map(({ name }) => name)).size).toBe(remote.tools().length);
      }
      channel.fire('close');
      for (const { value, reason } of await calls)
        if (reason) expect(reason).toBeInstanceOf(PagewireError);
        else expect(['completed', 'error', 'canceled']).toContain(value.status);
      expect(remote.tools()).toEqual([]);
    }),
    { numRuns: 400 },
  ));

test('whatever comes, serve passes on only objects, and leaves nothing running or listening', () =>
  fc.assert(
    fc.asyncProperty(fc.array(message), async (messages) => {
      const [channel, source] = [handChannel(), handSource()];
      serveToolSource(source, channel);
      for (const data of [HELLO, ...messages]) channel.fire('message', data);
      channel.fire('close');
      await turn();
      for (const { input, signal } of source.runs)
        expect([input.constructor === Array, typeof input, signal.aborted]).toEqual([false, 'object', true]);
      expect([source.listening, channel.isClosed]).toEqual([0, true]);
    }),
    { numRuns: 400 },
  ));

test('in any order of calls, answers, cancellations and a cut, a call runs at most once and gets its own answer', () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.constantFrom('call', 'call', 'down', 'down', 'up', 'up', 'finish', 'cancel'), fc.nat()), {
        size: 'medium',
      }),
      async (steps) => {
        const [near, far, source] = [handChannel(), handChannel(), handSource()];
        const remote = connectToolSource(near);
        serveToolSource(source, far);
        const calls = [];
        const actions = {
          call() {
            const stop = new AbortController();
            calls.push({
              stop,
              settled: remote.call('a', { index: calls.length }, stop.signal).catch(({ code }) => ({ status: code })),
            });
          },
          down: () => near.sent.length && far.fire('message', near.sent.shift()),
          up: () => far.sent.length && near.fire('message', far.sent.shift()),
          finish: (pick) => source.runs[pick % source.runs.length]?.finish(),
          cancel: (pick) => calls[pick % calls.length]?.stop.abort(),
        };
        for (const [action, pick] of steps) {
          actions[action](pick);
          await turn();
        }
        for (const channel of [near, far]) channel.fire('close');
        const ran = source.runs.map(({ input }) => input.index);
        expect(new Set(ran).size).toBe(ran.length);
        for (const [index, { settled, stop }] of calls.entries()) {
          const outcome = await settled;
          if (outcome.status === 'completed') expect(outcome.output).toEqual({ index });
          else expect(outcome.status).toBe(stop.signal.aborted ? 'canceled' : 'outcome_unknown');
        }
      },
    ),
  ));

test('a message before the greeting ends the session, and one of a later release does not', () => {
  const [early, later] = [handChannel(), handChannel()];
  const source = handSource();
  serveToolSource(source, early);
  early.fire('message', '{"type":"call","id":1,"name":"a","input":{}}');
  expect([early.isClosed, source.runs]).toEqual([true, []]);
  serveToolSource(source, later);
  for (const data of [HELLO, '{"type":"future"}']) later.fire('message', data);
  expect(later.isClosed).toBe(false);
});

test('a list that has not changed is no change', () => {
  const channel = handChannel();
  let changes = 0;
  connectToolSource(channel).onChange(() => changes++);
  const list = '{"type":"tools","tools":[{"name":"a"}]}';
  for (const data of [HELLO, list, list]) channel.fire('message', data);
  expect(changes).toBe(1);
});

test('an outcome keeps its notes and its address, within their limits, and a fault its kind', async () => {
  const { port1, port2 } = new MessageChannel();
  const faults = [{ kind: 'duplicate', tool: 'b', text: 'Twice.' }];
  onTestFinished(serveTools({ ...handSource(), faults: () => faults, call: async (_, outcome) => outcome }, port1));
  const remote = connectTools(port2);
  const through = (outcome) => remote.call('a', outcome, new AbortController().signal);
  for (const outcome of [
    { status: 'completed', output: 1 },
    { status: 'error', errorText: 'No' },
    { status: 'awaiting_submission' },
  ]) {
    const whole = { ...outcome, navigatedTo: 'https://a.test/next', notes: ['One.', 'Two.'] };
    expect(await through(whole)).toEqual(whole);
  }
  const { notes, navigatedTo } = await through({
    status: 'completed',
    navigatedTo: {},
    notes: [1, ...Array(99).fill('x'.repeat(9999))],
  });
  expect([navigatedTo, notes.length, notes[0].length]).toEqual([undefined, MAX_NOTES - 1, MAX_NOTE_LENGTH]);
  expect(remote.faults()).toEqual(faults);
});
