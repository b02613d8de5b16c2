import { request } from 'node:http';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { AllowedHosts } from '../../src/http/allowed-hosts.js';
import { MAX_BODY_SIZE } from '../../src/http/guards.js';
import { runPagewire } from '../support/pagewire.js';
import { startServe, TOKEN } from '../support/serve.js';

// No page is opened here, so no browser starts.

const GUARDED = [
  ['POST', '/mcp'],
  ['GET', '/mcp'],
  ['GET', '/webmcp/tools'],
  ['POST', '/webmcp/invoke'],
  ['POST', '/webmcp/pages'],
  ['DELETE', '/webmcp/pages/1'],
  ['GET', '/webmcp/events'],
  ['GET', '/inspector/updates'],
  ['POST', '/inspector/calls'],
  ['POST', '/inspector/answers'],
];

let server, port;
beforeAll(async () => {
  server = await startServe(['--allowed-host', ' https://Tools.Example.com/ ']);
  port = Number(new URL(server.url).port);
});
afterAll(() => server.close());

/** Unlike fetch, this can set Host, and can leave a body unfinished. */
function statusOf(method, path, headers, write = (outgoing) => outgoing.end()) {
  return new Promise((resolve, reject) => {
    const outgoing = request(server.url + path, { method, headers, agent: false }, (answer) => {
      resolve(answer.statusCode);
      outgoing.destroy();
    });
    write(outgoing.on('error', reject));
  });
}
const listWith = (headers) => statusOf('GET', '/webmcp/tools', { ...server.headers, ...headers });

test.each(GUARDED)('%s %s needs the token, its own Host and its own Origin', async (method, path) => {
  expect(await statusOf(method, path, {})).toBe(401);
  expect(await statusOf(method, path, { authorization: `Bearer ${TOKEN}x` })).toBe(401);
  expect(await statusOf(method, `${path}?token=${TOKEN}`, { authorization: 'Bearer ' })).toBe(401);
  expect(await statusOf(method, path, { ...server.headers, host: `rebound.test:${port}` })).toBe(403);
  expect(await statusOf(method, path, { ...server.headers, origin: 'https://other.test' })).toBe(403);
});

test('the port counts in Host and Origin', async () => {
  expect(await listWith({ host: `LOCALHOST:${port}`, origin: `http://localhost:${port}` })).toBe(200);
  for (const host of [`127.0.0.1:${port + 1}`, '127.0.0.1', `localhost.other.test:${port}`])
    expect(await listWith({ host })).toBe(403);
  for (const origin of [`http://127.0.0.1:${port + 1}`, 'http://127.0.0.1', 'null'])
    expect(await listWith({ origin })).toBe(403);
});

test("--allowed-host lets a tunnel's name in, and still wants the token", async () => {
  expect(await listWith({ host: 'tools.example.com', origin: 'https://tools.example.com' })).toBe(200);
  expect(await listWith({ host: 'tools.example.com:8443' })).toBe(403);
  expect(await listWith({ host: 'tools.example.com', authorization: '' })).toBe(401);
});

test('on every address, the server answers to its own addresses and to no other name', () => {
  const hosts = new AllowedHosts('0.0.0.0', 80, []);
  expect([hosts.url, hosts.isLoopback]).toEqual(['http://127.0.0.1', false]);
  expect(['127.0.0.1', '[::1]:80', 'rebound.test'].map((host) => hosts.hasHost(host))).toEqual([true, true, false]);
});

test.each(['/mcp', '/webmcp/invoke'])('%s refuses a large body before it has all come', async (path) => {
  const declared = { ...server.headers, 'content-length': MAX_BODY_SIZE + 1 };
  expect(await statusOf('POST', path, declared, (outgoing) => outgoing.write('{'))).toBe(413);
  const chunked = (outgoing) => outgoing.write(' '.repeat(MAX_BODY_SIZE + 1));
  expect(await statusOf('POST', path, server.headers, chunked)).toBe(413);
});

test('no token is served, and a chosen one is not printed', async () => {
  const linkToken = new URL(server.inspectorLink).hash.replace('#token=', '');
  for (const path of ['/', '/inspector.js', '/openapi.json', '/healthz']) {
    const text = await (await fetch(server.url + path)).text();
    expect([TOKEN, linkToken].filter((token) => text.includes(token))).toEqual([]);
  }
  expect(server.output.stdout).toBe(`http://127.0.0.1:${port}\n`);
  expect(server.output.stderr).not.toContain(TOKEN);
});

test('without PAGEWIRE_TOKEN the token is random, and printed on stderr', async () => {
  const other = await startServe([], { env: { PAGEWIRE_TOKEN: '' } });
  const [, token] = /Token +(\S{32})\n/.exec(other.output.stderr);
  const answers = await Promise.all(
    [token, TOKEN].map((each) => fetch(`${other.url}/webmcp/tools`, { headers: { authorization: `bearer ${each}` } })),
  );
  await other.close();
  expect(answers.map(({ status }) => status)).toEqual([200, 401]);
});

test('a taken port, and flags that make no sense, say what to do', async () => {
  for (const [flags, text] of [
    [['--port', `${port}`], 'Choose another with --port'],
    [['--port', '70000'], 'up to 65535'],
    [['--host', ''], 'Give an address'],
    [['--allowed-host', '*'], 'Give one name'],
    [['--allow-tool', ''], 'The pattern is empty'],
    [['--allow-site', 'a b'], 'not a URL pattern'],
    [['--confirm', 'yes'], 'never, consequential, always'],
  ]) {
    const { code, stderr } = await runPagewire(['serve', ...flags]);
    expect([code > 0, stderr]).toEqual([true, expect.stringContaining(text)]);
  }
});
