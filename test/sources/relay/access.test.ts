import { once } from 'node:events';
import { get } from 'node:http';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { parseOriginArgument } from '../../../src/sources/relay/origins.js';
import { runPagewire } from '../../support/pagewire.js';
import { startServe, TOKEN } from '../../support/serve.js';
import { askToken, BANK, fakeTab, SHOP } from './support.js';

describe('the relay of serve', () => {
  let server;
  let port;
  beforeAll(async () => {
    server = await startServe([
      '--relay',
      '--allow-origin',
      ' Shop.example/cart/ ',
      '--allowed-host',
      'tunnel.example',
    ]);
    port = new URL(server.url).port;
  });
  afterAll(() => server.close());

  const statusOf = async (path, headers) =>
    (await once(get(server.url + path, { headers }), 'response'))[0].resume().statusCode;
  const refusalOf = async (path, options) =>
    (await once(new WebSocket(`ws://127.0.0.1:${port}${path}`, options), 'error'))[0].message;

  test('gives its token to a named origin alone, and tells the user of the flag once', async () => {
    const allowed = await askToken(port, SHOP);
    expect(allowed.headers.get('access-control-allow-origin')).toBe(SHOP);
    expect((await allowed.json()).token).toMatch(/^[\w-]{32}$/);
    for (const origin of [
      BANK,
      BANK,
      undefined,
      'null',
      `${SHOP}:8443`,
      `${SHOP}.evil.example`,
      'http://shop.example',
      server.url,
    ]) {
      const refused = await askToken(port, origin);
      expect([refused.status, refused.headers.has('access-control-allow-origin')]).toEqual([403, false]);
      expect(await refused.json()).not.toHaveProperty('token');
    }
    await expect.poll(() => server.output.stderr).toContain(`--allow-origin ${server.url}`);
    expect(server.output.stderr.split(`--allow-origin ${BANK}`)).toHaveLength(2);
  });

  test('checks Host, and stays closed to a tunnel that the server allows', async () => {
    for (const host of [`rebound.example:${port}`, 'tunnel.example'])
      expect(await statusOf('/bridge-token', { origin: SHOP, host })).toBe(403);
    const { token } = await (await askToken(port, SHOP)).json();
    expect(await refusalOf(`/?token=${token}`, { origin: SHOP, headers: { host: 'tunnel.example' } })).toContain('403');
  });

  test('needs both the token and the origin on the socket', async () => {
    const { token } = await (await askToken(port, SHOP)).json();
    expect(await refusalOf('/', { origin: SHOP })).toContain('401');
    expect(await refusalOf(`/?token=${TOKEN}`, { origin: SHOP })).toContain('401');
    expect(await refusalOf(`/?token=${token}`, { origin: BANK })).toContain('403');
    expect(await refusalOf(`/?token=${token}`)).toContain('403');
  });

  test("lets a tab's token offer tools and nothing more", async () => {
    const victim = await fakeTab(port, { names: ['pay'] });
    const nosy = await fakeTab(port, { names: ['peek'], answer: 'ok', page: { url: `${BANK}/forged` } });
    await expect.poll(server.tools).toHaveLength(2);
    const headers = { authorization: `Bearer ${nosy.token}` };
    for (const path of ['/webmcp/tools', '/mcp']) expect(await statusOf(path, headers)).toBe(401);
    expect(await refusalOf('/bridge-peer', { headers })).toContain('403');
    expect(await statusOf('/bridge-peer', { origin: SHOP })).toBe(403);

    const paying = server.invoke('pay');
    await expect.poll(victim.calls).toHaveLength(1);
    const [{ id }] = victim.calls();
    nosy.send({ type: 'call', id: 9, name: 'pay', input: {} });
    nosy.send({ type: 'result', id, outcome: { status: 'completed', output: 'forged' } });
    const body = JSON.stringify({ type: 'result', id, outcome: { status: 'completed', output: 'posted' } });
    const posted = await fetch(`${server.url}/?token=${nosy.token}&guess`, {
      method: 'POST',
      headers: { origin: SHOP },
      body,
    });
    expect(posted.status).toBe(403);
    expect((await server.invoke('peek')).body.status).toBe('completed');
    victim.send({ type: 'result', id, outcome: { status: 'completed', output: 'real' } });
    expect((await paying).body.output).toBe('real');
    expect(victim.calls()).toHaveLength(1);
    expect(nosy.heard.map(({ type }) => type)).toEqual(['hello', 'call']);
    expect((await server.tools()).map(({ source }) => source.page_url)).toEqual([`${SHOP}/`, `${SHOP}/`]);
  });
});

test('is off without --relay', async () => {
  const server = await startServe();
  expect((await askToken(new URL(server.url).port, SHOP)).status).toBe(404);
  await server.close();
  expect(await runPagewire(['mcp', '--allow-origin', SHOP])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--relay'),
  });
});

test('reads origins as people type them', () => {
  const typed = [
    'localhost:3000',
    '127.0.0.1:80/',
    '[::1]:5173',
    'HTTP://Intranet/',
    'example.com:443/a?b',
    'bücher.example',
  ];
  expect(typed.map(parseOriginArgument)).toEqual([
    'http://localhost:3000',
    'http://127.0.0.1',
    'http://[::1]:5173',
    'http://intranet',
    'https://example.com',
    'https://xn--bcher-kva.example',
  ]);
  for (const bad of ['*', 'https://*.example.com', 'null', '', 'file:///a.html'])
    expect(() => parseOriginArgument(bad)).toThrow('wildcard');
});
