// A password that is given to a tool reaches that tool, and nothing that is logged or printed.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { evalCasesFromLog } from '../../src/check/evals/from-log.js';
import { scratchFolder } from '../apps/playground/support.js';
import { call, runEvals, says } from '../check/evals-support.js';
import { followEvents } from '../support/events.js';
import { scriptModel } from '../support/model.js';
import { BROWSER_FLAGS, runPagewire, textOf } from '../support/pagewire.js';
import { startServe } from '../support/serve.js';
import { toolPage } from '../support/shop-pages.js';
import { startSite } from '../support/site.js';
import { temporaryFolder } from '../support/temporary-folder.js';
import { fileOf, takes, write } from '../tools/saved/support.js';

const HIDDEN = '(not logged)';
const site = await startSite();
afterAll(site.close);

/** Each begins with "Zq", so that any spelling of any part of one is found. */
const secret = (name) => `Zq ${name}&"ö`;
const FORM = `<form toolname="enter" tooldescription="Enter" toolautosubmit
  onsubmit="event.preventDefault(); event.respondWith?.(Promise.resolve('Got ' + this.word.value))">
  <input name="user"><label>Word <input name="word" type="password"></label><button>Enter</button></form>`;
const TOOLS = `
  const phrase = { type: 'string', writeOnly: true, maxLength: 50 };
  tool('unlock', (input) => ({ got: input }), { inputSchema: { type: 'object', properties: { phrase } } });
  tool('echo', (input) => input);
  tool('refuse', ({ account }) => { throw new Error('Wrong: ' + account.password) });
  const gone = tool('once', () => gone(), { inputSchema: { type: 'object', properties: { phrase } } });`;
const url = site.page(toolPage(TOOLS, FORM));

describe('the call log', () => {
  const folder = scratchFolder();
  const login = site.page('<form><label>Word <input name="w" type="password"></label><button>Go</button></form>');
  let server;
  let client;
  const run = async (name, input) => textOf(await client.callTool({ name, arguments: input }));
  const inspection = async () => JSON.parse((await followEvents(server, '/inspector/updates')).text().split('\n')[0]);
  /** The latest call's record, once it is sure that no record has a secret. */
  async function logged() {
    const { calls } = await inspection();
    expect(JSON.stringify(calls)).not.toContain('Zq');
    return calls.at(-1);
  }

  beforeAll(async () => {
    const steps = [
      { do: 'fill', target: 'Word', value: '{{word}}' },
      { do: 'click', target: 'Go' },
    ];
    write(folder, 'sign_in.json', fileOf('sign_in', login, steps, { inputSchema: takes('word') }));
    server = await startServe([url, '--site-tools', folder]);
    client = await server.connect();
  });
  afterAll(() => server.close());

  test("masks a form's password field, in the events too", async () => {
    const events = await followEvents(server, '/webmcp/events');
    expect(await run('enter', { user: 'ana', word: secret('native') })).toContain(`Got ${secret('native')}`);
    expect(await logged()).toMatchObject({ input: `{"user":"ana","word":"${HIDDEN}"}`, result: `Got ${HIDDEN}` });
    await expect.poll(events.calls).toHaveLength(2);
    expect(events.text()).not.toContain('Zq');
  });

  test('masks by schema and by name, in results and errors, and leaves the rest', async () => {
    await run('unlock', { phrase: secret('schema') });
    expect((await logged()).result).toBe(`{"got":{"phrase":"${HIDDEN}"}}`);
    await run('refuse', { account: { password: secret('nested') } });
    expect((await logged()).result).toContain(`Wrong: ${HIDDEN}`);
    await run('echo', { max_tokens: 5, page_token: 'next-page-7' });
    expect((await logged()).result).toBe('{"max_tokens":5,"page_token":"next-page-7"}');
  });

  test('exports no evals that would send or expect the mask', async () => {
    await run('echo', { said: 'ordinary' });
    const [{ expectedCall, comment }] = evalCasesFromLog(await inspection());
    expect(expectedCall.map(({ functionName }) => functionName)).toEqual(['echo', 'echo']);
    expect(comment).toMatch(/enter, since it has a secret.*write that call in yourself/);
  });

  test('a call that is copied from the log is refused', async () => {
    expect(await run('unlock', { phrase: HIDDEN })).toMatch(/not called.*Give the real value/);
  });

  test('masks calls that are refused, or that find no tool', async () => {
    await run('unlock', { phrase: secret('long').repeat(20) });
    expect(await logged()).toMatchObject({ outcome: 'invalid_input', result: expect.stringContaining(HIDDEN) });
    await run('webmcp_act', { steps: { do: 'fill', target: 'Word', value: secret('malformed') } });
    await logged();
    await run('once', {});
    await run('webmcp_call_tool', { name: 'once', arguments: { phrase: secret('gone') } });
    expect(await logged()).toMatchObject({ tool: 'once', outcome: 'unknown_tool' });
  });

  test('masks the address that a saved tool leads to, also in later calls', async () => {
    expect(await run('sign_in', { word: secret('saved') })).toContain('?w=Zq+saved');
    expect((await logged()).result).toContain(`?w=${HIDDEN}`);
    await run('webmcp_read_page', {});
    expect((await logged()).result).toContain(`?w=${HIDDEN}`);
  });

  test("masks a polyfilled form's password field", async () => {
    await server.close();
    const page = site.page(`<script src="/dist/pagewire.page.js"></script>${FORM}`);
    server = await startServe([page, '--browser-arg=--disable-features=WebMCP']);
    client = await server.connect();
    expect(await run('enter', { word: secret('polyfill') })).toContain('Got Zq');
    expect((await logged()).result).toBe(`Got ${HIDDEN}`);
  });
});

test('pagewire test prints no password, to stdout or to JUnit, and still judges by the real one', async () => {
  const expectedCall = [
    call('enter', { arguments: { user: 'ana', word: secret('form') }, result: `Got ${secret('form')}` }),
    call('unlock', { arguments: { phrase: secret('schema') }, result: { got: { phrase: 'another' } } }),
    call('echo', { arguments: { password: secret('unsent') } }),
  ];
  const cases = [{ messages: [says(`Enter with ${secret('form')} or ${secret('unsent')}`)], expectedCall }];
  const junit = join(temporaryFolder(), 'junit.xml');
  const { code, stdout } = await runEvals(url, cases, ['--junit', junit, '--json']);
  expect([code, JSON.parse(stdout).cases[0].runs[0].failures]).toMatchObject([1, [{ kind: 'result' }]]);
  for (const report of [stdout, readFileSync(junit, 'utf8')]) {
    expect(report).toContain(`Got ${HIDDEN}`);
    expect(report).not.toContain('Zq');
  }
});

test('pagewire ask prints no password of its calls, and the model gets its own back', async () => {
  const steps = [{ do: 'fill', target: 'Word', value: secret('typed') }];
  const model = scriptModel(site, 'openai', [
    { calls: [{ name: 'enter', args: { word: secret('form') } }] },
    { calls: [{ name: 'webmcp_act', args: { steps } }] },
    { calls: [{ name: 'no_such_tool', args: { password: secret('unknown') } }] },
    'Done.',
  ]);
  const flags = ['--model-url', model.url, '--model', 'm', '--confirm', 'never', '--page-access', 'act', '--json'];
  const { code, stdout, stderr } = await runPagewire(['ask', url, `Use ${secret('form')}`, ...flags, ...BROWSER_FLAGS]);
  expect([code, stderr]).toEqual([0, expect.stringContaining(`< enter done: Got ${HIDDEN}`)]);
  expect(stdout + stderr).not.toContain('Zq');
  expect(model.requests[1].results[0].text).toContain(secret('form'));
});
