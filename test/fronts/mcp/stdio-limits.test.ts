// Clients that send too much, send it wrong, or stop reading.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createLineReader } from '../../../src/fronts/mcp/line-reader.js';
import { findRequestIdAtEdges } from '../../../src/fronts/mcp/parse-message.js';
import { MAX_BACKLOG_SIZE, StdioTransport } from '../../../src/fronts/mcp/stdio-transport.js';
import { withLimits } from '../../support/limits.js';
import { heapCap, peakMbOf } from '../../support/memory-cap.js';
import { native, script, tool } from '../../support/pages.js';
import { BIN, BROWSER_FLAGS, connectMcp } from '../../support/pagewire.js';
import { startServe } from '../../support/serve.js';
import { startSite } from '../../support/site.js';

const site = await startSite();
afterAll(site.close);
const page = site.page(
  script('let runs = 0') +
    native(
      tool('echo', '(input) => (runs++, input)', "inputSchema: { properties: { list: { type: 'array' } } }"),
      tool('runs', '() => runs'),
      tool('large', `({ n }) => { fetch('/ran'); return String(n).padEnd(1_000_000); }`),
    ),
);
let largeRuns = 0;
site.routes.set('/ran', (_, response) => response.end(`${++largeRuns}`));
const request = (id, name, input) =>
  `{"jsonrpc":"2.0","id":${id},"method":"tools/call","params":{"name":"${name}","arguments":${input}}}\n`;

/** A client that writes its own bytes, and reads only when it is asked to. */
async function rawClient(pages = [], env = heapCap(200)) {
  const child = spawn(process.execPath, [BIN, 'mcp', ...BROWSER_FLAGS, ...pages], {
    env: { ...process.env, ...env },
  });
  const exited = once(child, 'exit');
  onTestFinished(() => child.kill() && exited);
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  const reader = createInterface({ input: child.stdout });
  const lines = reader[Symbol.asyncIterator]();
  async function next() {
    const message = JSON.parse((await lines.next()).value);
    return message.method ? next() : message;
  }
  const ask = (bytes) => {
    child.stdin.write(bytes);
    return next();
  };
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
  await ask(`${JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params })}\n`);
  await ask(
    '{"jsonrpc":"2.0","method":"notifications/initialized"}\r\n\r\n{"jsonrpc":"2.0","id":0,"method":"tools/list"}\n',
  );
  return { child, exited, reader, next, ask, stderr: () => stderr };
}

const FLOOD = 80;

/** Asks for `FLOOD` answers of 1 MB, and resolves once the server has stopped running calls. */
async function flood({ child, reader }) {
  reader.pause();
  largeRuns = 0;
  child.stdin.write(Array.from({ length: FLOOD }, (_, n) => request(n + 1, 'large', `{"n":${n + 1}}`)).join(''));
  const counts = [];
  const hasStopped = () => counts.push(largeRuns) && largeRuns > 0 && counts.at(-2) === largeRuns;
  await expect.poll(hasStopped, { interval: 1500, timeout: 40_000 }).toBe(true);
}

test('a request over the limit gets its own error, and the next one is answered', async () => {
  const mcp = await connectMcp([page], { env: heapCap(200) });
  onTestFinished(mcp.close);
  for (const text of ['x'.repeat(10_600_000), '茶'.repeat(4_000_000), 'x'.repeat(60_000_000)])
    await expect(mcp.call('echo', { text })).rejects.toThrow(/over_limit: The request has \d+ bytes.*Send less/);
  expect(await mcp.said('runs')).toBe('0');
  expect(await mcp.said('echo', { text: '茶'.repeat(2_000_000) })).toHaveLength(2_000_011);
  expect(peakMbOf(mcp.pid)).toBeLessThan(350);
});

const NOT_UTF8 = Buffer.from(request(7, 'echo', '{"text":"café"}'), 'latin1');
const LONG_NUMBER = request(7, 'echo', '{"id":12345678901234567890}');

test('a request that would be misread is refused under its id, and nothing runs', async () => {
  const { ask, stderr } = await rawClient([page]);
  for (const [bytes, cause] of [
    [NOT_UTF8, /not UTF-8/],
    [LONG_NUMBER, /12345678901234567890 .*Send it as a string/],
    [request(7, 'echo', '{"text":}'), /not JSON/],
    ['{"id":7,"method":"tools/call"}\n', /JSON-RPC 2\.0/],
  ])
    expect(await ask(bytes)).toMatchObject({ id: 7, error: { message: expect.stringMatching(cause) } });
  const inText = [
    request(8, 'echo', '{"list":"[12345678901234567890]"}'),
    request(8, 'webmcp_call_tool', '{"name":"echo","arguments":"{\\"id\\":12345678901234567890}"}'),
  ];
  for (const bytes of inText)
    expect((await ask(bytes)).result.content[0].text).toMatch(/^invalid_input.*Send it as a string/);
  expect(await ask('hello\n')).not.toHaveProperty('id');
  await expect.poll(stderr).toContain('The request is not JSON');
  expect((await ask(request(9, 'runs', '{}'))).result.content[0].text).toBe('0');
  const exact = '{"id":"12345678901234567890","n":9007199254740991}';
  expect((await ask(`\ufeff${request(10, 'echo', exact)}`)).result.content[0].text).toBe(exact);
});

test('the same over HTTP', async () => {
  const server = await startServe();
  onTestFinished(server.close);
  for (const [body, cause] of [
    [NOT_UTF8, /not UTF-8/],
    [LONG_NUMBER, /Send it as a string/],
  ])
    expect((await server.request('POST', '/mcp', undefined, { body })).body).toMatchObject({
      id: 7,
      error: { message: expect.stringMatching(cause) },
    });
});

test('calls wait for a client that stops reading, and it gets every answer when it goes on', async () => {
  // The heap has no room for all the answers.
  const client = await rawClient([page], { ...heapCap(FLOOD), ...withLimits({ MAX_FRESH_REQUESTS: 8 }) });
  await flood(client);
  expect(largeRuns).toBeLessThan(FLOOD / 2);
  client.child.stdin.write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${FLOOD}}}\n`);
  client.reader.resume();
  const ids = new Set();
  while (ids.size < FLOOD - 1) {
    const { id, result } = await client.next();
    expect(result.content[0].text === String(id).padEnd(1_000_000)).toBe(true);
    ids.add(id);
  }
  expect((await client.ask(request(FLOOD + 1, 'runs', '{}'))).id).toBe(FLOOD + 1);
  await expect.poll(() => largeRuns).toBe(FLOOD - 1);
});

test.each([
  ['SIGTERM', ({ child }) => child.kill(), 143, 'got SIGTERM'],
  ['the end of stdin', ({ child }) => child.stdin.end(), 0, 'the client closed stdin'],
])('%s ends a server whose answers are unread, and it says why', async (_, end, code, cause) => {
  const client = await rawClient([page]);
  client.reader.pause();
  largeRuns = 0;
  for (const id of [1, 2, 3]) client.child.stdin.write(request(id, 'large', '{}'));
  await expect.poll(() => client.child.stdout.readableLength).toBeGreaterThan(10_000);
  end(client);
  expect((await client.exited)[0]).toBe(code);
  await expect.poll(client.stderr).toMatch(new RegExp(`Exiting: ${cause}\\.\n.*bytes of output were never read`));
});

test('a server whose stdout is closed says so', async () => {
  const { child, exited, stderr } = await rawClient();
  child.stdout.destroy();
  child.stdin.write(request(1, 'webmcp_list_pages', '{}'));
  expect((await exited)[0]).toBe(0);
  await expect.poll(stderr).toContain('Exiting: the client closed stdout');
});

test('an answer that is too large, or past the backlog, is an error under its id', async () => {
  const output = new PassThrough();
  const transport = new StdioTransport({ input: new PassThrough(), output });
  const answer = (id, size) => transport.send({ jsonrpc: '2.0', id, result: { text: 'x'.repeat(size) } });
  await answer(1, 10_000_000);
  Object.defineProperty(output, 'writableLength', { value: MAX_BACKLOG_SIZE - 10_000 });
  await answer(2, 5000);
  await answer(3, 50_000);
  output.end();
  expect(
    (await text(output))
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { id: 1, error: { message: expect.stringMatching(/carried out.*it is over/) } },
    { id: 2, result: {} },
    { id: 3, error: { message: expect.stringMatching(/carried out.*unread/) } },
  ]);
});

test("calls that never end don't keep a later one waiting", async () => {
  const { child, ask } = await rawClient(
    [site.page(native(tool('never', '() => new Promise(() => {})'), tool('quick')))],
    withLimits({ MAX_FRESH_REQUESTS: 8 }),
  );
  for (let id = 1; id <= 50; id++) child.stdin.write(request(id, 'never', '{}'));
  expect((await ask(request(51, 'quick', '{}'))).result.content[0].text).toBe('quick ran');
});

test("however a message is laid out and cut into chunks, a request's id is found and no other", () => {
  const members = fc.record({
    jsonrpc: fc.constant('2.0'),
    id: fc.oneof(fc.integer(), fc.uuid()),
    method: fc.constantFrom('tools/call', undefined),
    params: fc.tuple(fc.jsonValue(), fc.boolean()).map(([value, isLong]) => ({
      id: 1,
      method: 'inner',
      value,
      text: ',"id":2}茶'.repeat(isLong ? 400 : 1),
      inner: { method: 'inner', id: 3 },
    })),
  });
  const order = fc.shuffledSubarray(['jsonrpc', 'id', 'method', 'params'], { minLength: 4 });
  fc.assert(
    fc.property(members, order, fc.constantFrom('', ' '), fc.integer({ min: 1, max: 3000 }), (all, keys, gap, step) => {
      const given = keys.filter((key) => all[key] !== undefined);
      const text = `{${given.map((key) => `${gap}"${key}":${gap}${JSON.stringify(all[key])}`)}}${gap}`;
      const bytes = Buffer.from(`${text}\nnext\n`);
      const read = createLineReader(2000);
      const lines = [];
      for (let at = 0; at < bytes.length; at += step) lines.push(...read(bytes.subarray(at, at + step)));
      const [line, ...rest] = lines;
      expect([line.length, `${rest}`]).toEqual([Buffer.byteLength(text), 'next']);
      expect(line.head ? findRequestIdAtEdges(line.head, line.tail) : findRequestIdAtEdges(line)).toBe(
        all.method && all.id,
      );
    }),
  );
});
