import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runPagewire } from '../../support/pagewire.js';
import { startServe } from '../../support/serve.js';
import { agentForTest, askToken, BANK, fakeTab, newUser, SHOP } from './support.js';

test('a second agent joins the first, and each sees the origins that it named', async () => {
  const env = newUser();
  const first = await agentForTest([SHOP], { env });
  const { port } = first;
  const shop = await fakeTab(port, { answer: 'bought' });
  await expect.poll(first.names).toEqual(['buy']);
  const second = await agentForTest([SHOP, BANK], { port, env });
  expect(await second.names()).toEqual(['buy']);
  expect(statSync(join(env.HOME, '.pagewire/relay-key-1')).mode & 0o077).toBe(0);

  const bank = await fakeTab(port, { origin: BANK, names: ['pay'] });
  await expect.poll(second.names).toEqual(['buy', 'pay']);
  expect(await first.names()).toEqual(['buy']);
  expect(await Promise.all([first.said('buy'), second.said('buy')])).toEqual(['bought', 'bought']);
  expect(shop.calls()).toHaveLength(2);
  shop.describe({ title: 'Cart' });
  await expect.poll(async () => (await second.pages())[0].title).toBe('Cart');
  await askToken(port, 'https://other.example');
  await expect.poll(second.stderr).toContain('--allow-origin https://other.example');

  // What the guest began and what it let in both end with it.
  second.call('pay').catch(() => {});
  await expect.poll(bank.calls).toHaveLength(1);
  await second.close();
  await bank.closed;
  expect((await askToken(port, BANK)).status).toBe(403);
  expect(await first.text('buy')).toBe('bought');
});

test('one guest takes over from a host that is killed, and the others join it', async () => {
  const env = newUser();
  const host = await agentForTest([SHOP], { env });
  const { port } = host;
  const [guest, server] = await Promise.all([
    agentForTest([SHOP], { port, env }),
    startServe(['--relay', '--allow-origin', SHOP, '--port', `${port}`], { env }),
  ]);
  onTestFinished(server.close);
  expect(server.url).not.toContain(`:${port}`);
  const before = await fakeTab(port);
  await expect.poll(guest.names).toEqual(['buy']);
  const call = guest.text('buy');
  await expect.poll(before.calls).toHaveLength(1);

  process.kill(host.pid, 'SIGKILL');
  expect(await call).toContain('may or may not have run');
  await expect.poll(async () => (await askToken(port, SHOP)).status).toBe(200);
  const after = await fakeTab(port, { names: ['again'], answer: 'ok' });
  expect(after.token).not.toBe(before.token);
  await expect.poll(guest.names).toEqual(['again']);
  await expect.poll(async () => (await server.invoke('again')).body.output).toBe('ok');
});

test("another user's pagewire is not joined", async () => {
  const { port } = await agentForTest([SHOP], { env: newUser() });
  const { code, stderr } = await runPagewire(['mcp', '--relay', '--port', `${port}`], {
    env: { ...process.env, ...newUser() },
  });
  expect([code, stderr]).toEqual([3, expect.stringMatching(/another user's.*--port/)]);
});

test.each(['mcp', 'serve'])('%s names --port when something else holds it', async (command) => {
  const other = createServer((_, response) => response.end('hello')).listen(0, '127.0.0.1');
  onTestFinished(() => other.close());
  await once(other, 'listening');
  const user = newUser();
  const { code, stderr } = await runPagewire([command, '--relay', '--port', `${other.address().port}`], {
    env: { ...process.env, ...user },
  });
  expect([code, stderr]).toEqual([3, expect.stringContaining('--port')]);
  expect(readdirSync(user.HOME)).toEqual([]);
});
