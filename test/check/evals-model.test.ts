import { afterAll, expect, test } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { scriptModel } from '../support/model.js';
import { toolPage } from '../support/shop-pages.js';
import { startSite } from '../support/site.js';
import { call, evalCase, reportOf, runEvals, says } from './evals-support.js';

const site = await startSite();
const browser = await launchChromium({ webmcp: true });
afterAll(async () => {
  await browser.close();
  site.close();
});

const url = site.page(
  toolPage(`
    tool('cart.add', ({ id }) => ({ count: seen.push(id) }), {
      inputSchema: { type: 'object', properties: { id: { type: 'string' } } },
      annotations: { consequentialHint: true },
    });
    tool('unlock', () => void setTimeout(() => tool('pay', () => 'paid'), 800));`),
);
const calls = (...list) => ({ calls: list.map(([name, args]) => ({ name, args })) });
const flagsFor = (model, provider = 'openai') => [
  ...['--cdp', browser.wsEndpoint()],
  ...['--model-url', model.url, '--provider', provider, '--model', 'test'],
];

test.each(['openai', 'anthropic'])(
  '%s gets the earlier calls as history, and the tools of the page alone',
  async (provider) => {
    const model = scriptModel(site, provider, [
      calls(['unlock'], ['cart_add', { id: 'mint' }]),
      calls(['pay']),
      'Done',
    ]);
    const messages = [
      says('Add both'),
      ...['assam', 'sencha'].map((id) => ({
        role: 'model',
        type: 'functioncall',
        name: 'cart.add',
        arguments: { id },
      })),
      ...['One', 'Two'].map((result) => ({
        role: 'user',
        type: 'functionresponse',
        name: 'cart.add',
        response: { result },
      })),
      { role: 'model', type: 'message', content: 'Added' },
      says('Now mint, and pay'),
    ];
    const add = call('cart.add', { arguments: { id: { $contains: 'min' } }, result: { count: 1 } });
    const expectedCall = [{ unordered: [add, call('unlock')] }, call('pay')];
    const { cases, code } = await reportOf(
      url,
      [{ messages, expectedCall }],
      [...flagsFor(model, provider), '--wait', '30'],
    );
    expect(cases).toMatchObject([{ name: 'Add both', status: 'passed', runs: [{ answer: 'Done' }] }]);
    expect(code).toBe(0);
    const [first, second] = model.requests;
    expect(first.turns.filter(({ role }) => role === 'tool').map(({ text }) => text)).toEqual(['One', 'Two']);
    expect(JSON.stringify(first.body)).toMatch(/Today is \w+/);
    expect([first.names.sort(), second.names.sort()]).toEqual([
      ['cart_add', 'unlock'],
      ['cart_add', 'pay', 'unlock'],
    ]);
  },
);

test('every run has to pass, and one that fails says what the model did', async () => {
  const add = (id) => [calls(['cart_add', { id }]), 'Done'];
  const model = scriptModel(site, 'openai', [...add('mint'), ...add('assam'), 'Hello', calls(['made_up']), 'Sorry']);
  const cases = [
    evalCase('Mint', call('cart.add', { arguments: { id: 'mint' } })),
    { ...evalCase('Chat'), expectedCall: null },
    { name: 'Exported', messages: [], expectedCall: [call('unlock')] },
  ];
  const { stdout, code } = await runEvals(url, cases, [...flagsFor(model), '--runs', '2']);
  expect(stdout.match(/^\w+ .*/gm)).toEqual([
    'failed  Mint (1 of 2 runs passed)',
    'failed  Chat (1 of 2 runs passed)',
    'skipped Exported',
  ]);
  expect(stdout).toMatch(/Run 2:.*expected: cart.add {"id":"mint"}\n +actual: +cart.add {"id":"assam"}/s);
  expect(stdout).toMatch(/expected: no call\n +actual: +made_up {}/);
  expect(code).toBe(1);
});

test('a model that gives an error or never ends has not passed a case, and its key is not shown', async () => {
  const model = scriptModel(site, 'openai', [
    { status: 401, body: { error: { message: 'Bad key sk-secret' } } },
    calls(['cart_add']),
  ]);
  const env = { ...process.env, PAGEWIRE_MODEL_KEY: 'sk-secret' };
  const cases = [evalCase('Quiet'), evalCase('Endless', call('cart.add'))];
  const { failures, counts, code } = await reportOf(url, cases, [...flagsFor(model), '--max-turns', '1'], { env });
  expect(failures).toEqual({
    Quiet: [{ kind: 'model', message: expect.stringContaining('Bad key [key]') }],
    Endless: [{ kind: 'model', message: expect.stringContaining('--max-turns') }],
  });
  expect([code, counts.error]).toEqual([1, 2]);
});

test('a page without tools does not pass a case that expects no call', async () => {
  const model = scriptModel(site, 'openai', ['Hello']);
  const { failures } = await reportOf(site.page('Empty'), [evalCase('Quiet')], [...flagsFor(model), '--wait', '0']);
  expect([failures.Quiet[0].kind, model.requests]).toEqual(['tool', []]);
});
