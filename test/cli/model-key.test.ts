import { afterAll, afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { describeModelError, resolveModelSettings } from '../../src/cli/model-settings.js';
import { PROVIDERS } from '../../src/fronts/agent/providers/by-name.js';
import { scriptModel } from '../support/model.js';
import { startServe } from '../support/serve.js';
import { startSite } from '../support/site.js';

const site = await startSite();
const KEYS = { OPENAI_API_KEY: 'key-of-openai', ANTHROPIC_API_KEY: 'key-of-anthropic', PAGEWIRE_MODEL_KEY: '' };
const REFUSAL = { status: 401, body: { error: { message: 'No entry' } } };
afterAll(site.close);
afterEach(() => vi.unstubAllEnvs());

function settingsFor(url, flags = {}, env = {}) {
  for (const [name, value] of Object.entries({ ...KEYS, ...env })) vi.stubEnv(name, value);
  return resolveModelSettings(url, { model: 'm', ...flags });
}

/** The words that `ask` and `test` print for a request that fails. */
async function failureOf(settings) {
  const request = { system: 'Be brief.', messages: [{ role: 'user', text: 'Hi' }], tools: [] };
  const events = PROVIDERS[settings.provider].create(settings)({ ...request, signal: new AbortController().signal });
  const first = events[Symbol.asyncIterator]().next();
  return first.then(
    () => 'It did not fail.',
    (error) => describeModelError(error, settings),
  );
}

test.each([
  ['https://api.openai.com/v1/responses', undefined, KEYS.OPENAI_API_KEY],
  ['api.anthropic.com', undefined, KEYS.ANTHROPIC_API_KEY],
  ['https://api.anthropic.com/v1', 'openai', KEYS.ANTHROPIC_API_KEY],
  ['http://api.openai.com/v1', undefined, undefined],
  ['https://api.openai.com.gateway.test/v1', undefined, undefined],
  ['11434', undefined, undefined],
  ['http://[::1]:8080/v1/responses', undefined, undefined],
  ['http://llm.localhost/v1/messages', undefined, undefined],
])('%s with the provider %s gets the key %s', (url, provider, apiKey) => {
  expect(settingsFor(url, { provider }).apiKey).toBe(apiKey);
});

test.each(['openai', 'responses', 'anthropic'])(
  "a local %s server gets no maker's key, and its 401 names the variable to set",
  async (provider) => {
    const model = scriptModel(site, provider, [REFUSAL]);
    expect(await failureOf(settingsFor(model.url))).toMatch(/No key was sent.*PAGEWIRE_MODEL_KEY/);
    expect(JSON.stringify(model.requests[0].headers)).not.toContain('key-of');
  },
);

test('a refusal names the variable that the key came from', () => {
  const refusal = { message: 'Refused.', code: 'unauthorized' };
  expect(describeModelError(refusal, settingsFor('api.openai.com'))).toContain('key in OPENAI_API_KEY');
});

test.each(['openai', 'anthropic'])('a redirect takes no %s key to another server', async (provider) => {
  const received = [];
  const other = site.page((request, response) => {
    received.push(request.headers);
    response.writeHead(401).end();
  }, site.otherSite);
  const url = site.page((_, response) => response.writeHead(307, { location: other }).end());
  const words = await failureOf(settingsFor(url, { provider }, { PAGEWIRE_MODEL_KEY: 'key-of-gateway' }));
  expect(JSON.stringify(received)).not.toContain('key-of');
  expect(words).toContain(provider === 'anthropic' ? `redirects to ${other}` : 'HTTP 401');
});

test("the proxy sends no maker's key to a local server, and tells the page which variable to set", async () => {
  const model = scriptModel(site, 'openai', [REFUSAL]);
  const server = await startServe(['--model-url', model.url], { env: KEYS });
  onTestFinished(server.close);
  const { status, body } = await server.request('POST', '/model', {
    stream: true,
    model: 'm',
    messages: [{ role: 'user', content: 'Hi' }],
  });
  expect(model.requests[0].headers.authorization).toBeUndefined();
  expect([status, body.error.message]).toEqual([401, expect.stringMatching(/PAGEWIRE_MODEL_KEY.*No entry/)]);
});
