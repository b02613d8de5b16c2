import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { getRequestListener } from '@hono/node-server';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { chatProxy } from '../../examples/chat-proxy.mjs';
import { startShop } from '../../examples/serve-shop.mjs';
import { resolveModelSettings } from '../../src/cli/model-settings.js';
import { CHAT_SCRIPT, chatTests, register } from '../apps/chat/chat.js';
import { PROVIDER_NAMES, scriptModel } from '../support/model.js';
import { BIN, BROWSER_FLAGS, runPagewire } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';

const { site, browser, visit } = await chatTests({ webmcp: true });
const KEY = 'sk-test-secret';
const NO_KEYS = { PAGEWIRE_MODEL_KEY: '', OPENAI_API_KEY: '', ANTHROPIC_API_KEY: '', PAGEWIRE_MODEL_URL: '' };

describe('pagewire ask', () => {
  // Only the first test has the command launch a browser of its own.
  const ask = (args, env, stdin) =>
    runPagewire(['ask', ...args, '--cdp', browser.wsEndpoint()], {
      env: { ...process.env, ...NO_KEYS, ...env },
      stdin,
    });

  test('a yes is void when the page reloads while the question is open', async () => {
    let [loads, payments] = [0, 0];
    let reload;
    const toldToReload = new Promise((resolve) => (reload = resolve));
    const note = (count) => site.page((_, response) => response.end(`${count()}`));
    const signal = site.page((_, response) => loads > 1 || toldToReload.then(() => response.end()));
    const url = site.page(
      register(
        `{ name: 'pay', annotations: { consequentialHint: true }, execute: () => fetch('${note(() => ++payments)}') }`,
      ) +
        `<script>onload = () => fetch('${note(() => ++loads)}').then(() => fetch('${signal}')).then(() => location.reload())</script>`,
    );
    const model = scriptModel(site, 'openai', [{ calls: [{ name: 'pay' }] }, 'Sorry.']);
    const atTerminal = ['--import', 'data:text/javascript,process.stdin.isTTY = true'];
    const child = spawn(process.execPath, [
      ...atTerminal,
      BIN,
      'ask',
      url,
      'Pay',
      '--model-url',
      model.url,
      '--model',
      'm',
      ...BROWSER_FLAGS,
    ]);
    onTestFinished(() => void child.kill());
    let stderr = '';
    child.stderr.on('data', (chunk) => (stderr += chunk));
    await expect.poll(() => stderr).toContain('[y/N]');
    reload();
    await expect.poll(() => loads).toBe(2);
    child.stdin.end('y\n');
    await once(child, 'exit');
    expect([payments, model.requests[1].results[0].text]).toEqual([0, expect.stringContaining('yes is void')]);
  });

  test.each(PROVIDER_NAMES)('does a task across a navigation, with %s', async (provider) => {
    const next = site.page(register("{ name: 'cart.add', execute: ({ n }) => ({ added: n }) }"));
    const first = site.page(register(`{ name: 'go', execute() { location.href = '${next}' } }`));
    const model = scriptModel(site, provider, [
      { reasoning: 'Next page.', calls: [{ name: 'go' }] },
      { calls: [{ name: 'cart_add', args: { n: 2 } }] },
      'Added \u001b[31m2.',
    ]);
    const { code, stdout, stderr } = await ask([first, 'Add two', '--model-url', model.url, '--model', 'm'], {
      PAGEWIRE_MODEL_KEY: `${KEY}\r\n`,
    });
    expect([code, stdout, stderr]).toEqual([
      0,
      'Added \\u001b[31m2.\n',
      expect.stringMatching(/^Thinking…\n> .*cart_add done: \{"added":2\}/s),
    ]);
    const { headers, body } = model.requests[0];
    expect([headers['x-api-key'] ?? headers.authorization, body.model ?? body.input.model]).toEqual([
      provider === 'anthropic' ? KEY : `Bearer ${KEY}`,
      'm',
    ]);
  });

  test('refuses a destructive call with nobody to ask, keeps to the policy, and tells of the cap', async () => {
    const url = site.page(register("{ name: 'pay', annotations: { destructiveHint: true } }", "{ name: 'hidden' }"));
    const model = scriptModel(site, 'openai', [{ calls: [{ name: 'pay' }, { name: 'hidden' }] }]);
    const flags = ['--json', '--max-turns', '1', '--deny-tool', 'hidden'];
    const { code, stdout, stderr } = await ask(
      [url, '-', ...flags],
      { PAGEWIRE_MODEL_URL: model.url },
      '\ufeffPay\r\n',
    );
    expect(JSON.parse(stdout)).toMatchObject({
      ending: 'turn_limit',
      messages: [{ text: 'Pay' }, { calls: [{ state: 'denied' }, { state: 'failed' }] }],
    });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/--confirm never.*--max-turns/s)]);
  });

  test('says how to set a model, and a key', async () => {
    const url = site.page(register("{ name: 'a' }"));
    expect(await ask([url, 'Hi'])).toMatchObject({ code: 2, stderr: expect.stringContaining('--model-url') });
    const model = scriptModel(site, 'openai', [{ status: 401, body: { error: { message: `Bad key ${KEY}` } } }]);
    const { code, stderr } = await ask([url, 'Hi', '--model-url', model.url], { PAGEWIRE_MODEL_KEY: KEY });
    expect([code, stderr, stderr.includes(KEY)]).toEqual([1, expect.stringContaining('PAGEWIRE_MODEL_KEY'), false]);
  });
});

describe('pagewire serve --model-url', () => {
  const model = scriptModel(site, 'anthropic');
  const BODY = JSON.stringify({
    stream: true,
    max_tokens: 1,
    messages: [{ role: 'user', content: [{ type: 'text', text: 'Hi' }] }],
  });
  const settings = {};
  let server;
  let shop;
  const post = (headers, options) => fetch(settings.endpoint, { method: 'POST', body: BODY, headers, ...options });

  beforeAll(async () => {
    shop = await startShop(settings);
    const flags = ['--model-url', model.url, '--model', 'chosen', '--allow-origin', shop.url];
    server = await startServe(flags, { env: { ...NO_KEYS, PAGEWIRE_MODEL_KEY: KEY } });
    Object.assign(settings, { endpoint: `${server.url}/model`, provider: 'anthropic' });
  });
  afterAll(() => server.close().finally(shop.close));

  test("the example shop's chat shops through it, and the key stays on the server", async () => {
    const calls = [
      { name: 'add_to_cart', args: { id: 'sencha', quantity: 2 } },
      { name: 'estimate_delivery', args: { region: 'Americas' } },
      { name: 'checkout', args: { name: 'Ada', address: '1 Tea Lane' } },
    ];
    model.replies = [{ calls }, 'Check the form.'];
    const { page, send, texts } = await visit(shop.url);
    await page.waitForSelector('pagewire-chat[endpoint]');
    await page.$eval('pagewire-chat', (chat) => chat.setAttribute('confirm', 'never'));
    expect(await send('Two sencha')).toBe('Check the form.');
    expect(await texts('call-state')).toEqual(['Done', 'Done', 'Filled in for you to submit']);
    expect(await page.$eval('#total', ({ textContent }) => textContent)).toBe('Total: €15.00');
    expect(model.requests.at(-1)).toMatchObject({ headers: { 'x-api-key': KEY }, body: { model: 'chosen' } });
    expect(server.output.stderr).not.toContain(KEY);
  });

  test('refuses a page that was not named, and a caller with no token', async () => {
    const count = model.requests.length;
    const { send } = await visit(
      site.page(`${CHAT_SCRIPT}<pagewire-chat endpoint="${settings.endpoint}"></pagewire-chat>`),
    );
    await expect(send()).rejects.toThrow(`--allow-origin ${site.origin}`);
    const statuses = await Promise.all(
      [{}, { origin: 'null' }, { origin: site.origin, 'content-type': 'text/plain' }].map((headers) => post(headers)),
    );
    expect([statuses.map(({ status }) => status), model.requests.length]).toEqual([[401, 403, 403], count]);
  });

  test('passes a refusal on without the key, and the token on to nobody', async () => {
    model.replies = [{ status: 401, body: { error: { message: `Bad key ${KEY}` } } }];
    const answer = await post(server.headers);
    const message = "Check the key in PAGEWIRE_MODEL_KEY. The model's server said: HTTP 401: Bad key [key]";
    expect([answer.status, await answer.json()]).toEqual([401, { error: { message } }]);
    expect(model.requests.at(-1).headers.authorization).toBeUndefined();
  });

  test('streams, and hangs up on the model when the page does', async () => {
    model.replies = [{ text: 'A long answer', holdAt: 4 }];
    const reader = (await post(server.headers)).body.getReader();
    expect(Buffer.from((await reader.read()).value).toString()).toContain('message_start');
    await reader.cancel();
    await expect.poll(() => model.hangUps).toBe(1);
  });

  test('a stream that the model cuts is cut for the page too', async () => {
    model.replies = [{ text: 'A long answer', cutAt: 4 }];
    const { page, send } = await visit(shop.url);
    await page.waitForSelector('pagewire-chat[endpoint]');
    await expect(send()).rejects.toThrow('connection was lost');
  });
});

test('the proxy in the docs adds the key and chooses the model', async () => {
  expect(readFileSync('docs/chat.md', 'utf8')).toContain(readFileSync('examples/chat-proxy.mjs', 'utf8'));
  const model = scriptModel(site, 'openai', ['Hello.', { status: 401, body: { error: { message: KEY } } }]);
  const proxy = chatProxy({ url: model.url, key: KEY, model: 'chosen' });
  site.routes.set('/api/chat', getRequestListener(proxy.fetch, { overrideGlobalObjects: false }));
  const { send } = await visit(
    site.page(`${CHAT_SCRIPT}<pagewire-chat endpoint="/api/chat" model="costly"></pagewire-chat>`),
  );
  expect(await send()).toBe('Hello.');
  expect(model.requests[0]).toMatchObject({ headers: { authorization: `Bearer ${KEY}` }, body: { model: 'chosen' } });
  await expect(send()).rejects.toThrow('(HTTP 401)');
  model.contextSize = 0;
  await expect(send()).rejects.toThrow('too long for the model');
});

test('the proxy speaks the Responses API, with the key', async () => {
  const model = scriptModel(site, 'responses', ['Hello.']);
  const flags = ['--model-url', model.url, '--model', 'chosen', '--allow-origin', site.origin];
  const server = await startServe(flags, { env: { ...NO_KEYS, PAGEWIRE_MODEL_KEY: KEY } });
  onTestFinished(server.close);
  const { send } = await visit(
    site.page(`${CHAT_SCRIPT}<pagewire-chat endpoint="${server.url}/model" provider="responses"></pagewire-chat>`),
  );
  expect(await send()).toBe('Hello.');
  expect(model.requests[0]).toMatchObject({ headers: { authorization: `Bearer ${KEY}` }, body: { model: 'chosen' } });
});

test('an origin alone is not enough once other machines can reach the proxy', async () => {
  const model = scriptModel(site, 'openai');
  const server = await startServe([
    '--model-url',
    model.url,
    '--allow-origin',
    site.origin,
    '--allowed-host',
    'tunnel.test',
  ]);
  const answer = await fetch(`${server.url}/model`, {
    method: 'POST',
    headers: { origin: site.origin },
    body: '{}',
  }).finally(server.close);
  expect(answer.status).toBe(401);
});

test("a maker's key is for its own host, and a URL is read as people type it", () => {
  for (const [name, value] of Object.entries({ ...NO_KEYS, OPENAI_API_KEY: KEY })) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  expect(
    [' API.openai.com/v1 ', 'localhost:11434', 'https://gateway.test/v1'].map((typed) =>
      resolveModelSettings(typed, {}),
    ),
  ).toMatchObject([
    { endpoint: 'https://api.openai.com/v1', apiKey: KEY },
    { endpoint: 'http://localhost:11434/', apiKey: undefined },
    { apiKey: undefined },
  ]);
  expect(() => resolveModelSettings('/api/chat', {})).toThrow("is not a model's URL");
});
