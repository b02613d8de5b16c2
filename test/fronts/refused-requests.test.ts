// A call whose request is refused before the hub sees it is in the call log, without its arguments.
import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { afterAll, describe, expect, test } from 'vitest';
import { refusedCallsAtEdges } from '../../src/fronts/mcp/parse-message.js';
import { MAX_STDIO_REQUEST_SIZE, StdioTransport } from '../../src/fronts/mcp/stdio-transport.js';
import { MAX_REST_INPUT_SIZE } from '../../src/fronts/rest/schemas.js';
import { MAX_BODY_SIZE } from '../../src/http/guards.js';
import { followEvents } from '../support/events.js';
import { native, tool } from '../support/pages.js';
import { startServe } from '../support/serve.js';
import { startSite } from '../support/site.js';

const site = await startSite();
const server = await startServe([site.page(native(tool('pay')))]);
afterAll(async () => {
  await server.close();
  site.close();
});

const CARD = '4111222233334444555';
const argumentsOver = (size) => ({
  size: Buffer.from(`{"card":"${CARD}","scan":"${'x'.repeat(size)}"}`),
  number: Buffer.from(`{"card":${CARD}}`),
  encoding: Buffer.from(`{"card":"${CARD}","name":"José"}`, 'latin1'),
  syntax: Buffer.from(`{"card":x${CARD}}`),
});
const between = (before, middle, after) => Buffer.concat([Buffer.from(before), middle, Buffer.from(after)]);
const mcpCall = (input) =>
  between('{"method":"tools/call","params":{"name":"pay","arguments":', input, '},"jsonrpc":"2.0","id":1}\n');
const ref = await server.refOf('pay');

describe.each([
  ['/mcp', 'pay', mcpCall],
  ['/webmcp/invoke', 'pay', (input) => between(`{"tool_ref":"${ref}","input":`, input, '}')],
  ['/browsers/any/webmcp/pages/1/act', 'webmcp_act', (input) => input],
])('POST %s', (path, name, bodyOf) => {
  test.each([
    ['size', 'over_limit', 'size limit'],
    ['number', 'invalid_input', 'too many digits'],
    ['encoding', 'invalid_input', 'not UTF-8'],
    ['syntax', 'invalid_input', 'not JSON'],
  ])('logs a call that is refused for its %s', async (reason, outcome, words) => {
    const events = await followEvents(server, '/webmcp/events');
    const body = bodyOf(argumentsOver(MAX_BODY_SIZE)[reason]);
    expect((await server.request('POST', path, undefined, { body })).status).toBe(reason === 'size' ? 413 : 400);
    await expect.poll(() => events.calls().length).toBe(2);
    expect(events.calls().at(-1)).toMatchObject({ tool: name, outcome, result: expect.stringContaining(words) });
    expect(JSON.stringify(events.calls())).not.toContain(CARD.slice(0, 8));
  });
});

test("REST logs an input that is over Kernel's limit, and no request that is not a call", async () => {
  const events = await followEvents(server, '/webmcp/events');
  await server.request('POST', '/webmcp/pages', undefined, { body: '{' });
  await server.request('POST', '/mcp', undefined, { body: '{"jsonrpc":"2.0","id":1,"method":"tools/list",' });
  expect((await server.invoke('pay', { scan: 'x'.repeat(MAX_REST_INPUT_SIZE) })).status).toBe(400);
  await expect.poll(() => events.calls().at(-1)?.result).toContain('too large');
  expect(events.calls()).toMatchObject([{ tool: 'pay' }, { tool: 'pay', outcome: 'invalid_input' }]);
});

test('stdio reports each refused call by its name and the reason', async () => {
  const [input, refused] = [new PassThrough(), []];
  const onRefusedCall = (call) => refused.push(call);
  await new StdioTransport({ input, output: new PassThrough(), warn() {}, async catchUp() {}, onRefusedCall }).start();
  const cases = argumentsOver(MAX_STDIO_REQUEST_SIZE);
  for (const each of Object.values(cases)) input.write(mcpCall(each));
  await expect.poll(() => refused).toEqual(Object.keys(cases).map((reason) => ({ name: 'pay', reason })));
});

test("the name that is read from a long request's ends is the tool's, and never an argument", () => {
  const shuffled = (object) =>
    fc.shuffledSubarray(Object.entries(object), { minLength: Object.keys(object).length }).map(Object.fromEntries);
  const messages = shuffled({ name: 'argument', scan: 'x'.repeat(3000) })
    .chain((input) => shuffled({ name: 'pay', arguments: input }))
    .chain((params) => shuffled({ jsonrpc: '2.0', id: 1, method: 'tools/call', params }));
  fc.assert(
    fc.property(messages, fc.nat(2), (message, indent) => {
      const bytes = Buffer.from(JSON.stringify(message, null, indent));
      expect(refusedCallsAtEdges(bytes, bytes, 'size')).toEqual([{ name: 'pay', reason: 'size' }]);
    }),
  );
});
