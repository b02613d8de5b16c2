// One hub, reached through each of its fronts. What holds in one has to hold in all.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { afterAll, beforeEach, describe, expect, test } from 'vitest';
import { Agent } from '../../src/fronts/agent/index.js';
import { createHost } from '../../src/host/host.js';
import { createPagewireApi } from '../../src/host/pagewire.js';
import { CHROMIUM, HEADLESS_TEST_FLAGS } from '../support/chromium.js';
import { textOf } from '../support/pagewire.js';
import { toolPage } from '../support/shop-pages.js';
import { startSite } from '../support/site.js';

const TOOLS = `
  const noted = (name, execute, rest) => tool(name, (input, options) => (seen.push(name), execute(input, options)), rest);
  tool('seen', () => seen.splice(0));
  noted('add', ({ n }) => 'sum ' + (n + 1), { inputSchema: { properties: { n: { type: 'number' } }, required: ['n'] } });
  noted('secret', () => 'told');
  noted('wipe', () => 'wiped', { annotations: { destructiveHint: true } });
  noted('fail', () => { throw new Error('No stock'); });
  noted('huge', () => 'x'.repeat(9e6));
  noted('hang', () => new Promise(() => {}));
  tool('reload', () => location.reload());`;
const TIMEOUT_MS = 3000;

const site = await startSite();
let person;
const host = createHost({
  headless: true,
  browser: CHROMIUM,
  browserArgs: HEADLESS_TEST_FLAGS,
  timeoutMs: TIMEOUT_MS,
  policy: { denyTools: ['secret'], confirm: 'consequential' },
  approve: ({ tool }) => person(tool),
  serve: {},
  port: 0,
});
const { hub } = host;
const { url, token } = await host.ready;
const page = await host.open(site.page(toolPage(TOOLS)));
const program = createPagewireApi(host);
const headers = { authorization: `Bearer ${token}` };
const client = new Client({ name: 'test', version: '1' });
await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit: { headers } }));
afterAll(async () => {
  await client.close();
  await host.close();
  site.close();
});

const post = async (path, body) =>
  (await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
const refOf = (name) => hub.registry.toolByName(name).ref;
const seen = async () => (await program.call('seen')).output;
const mcpNames = async () => (await client.listTools()).tools.map(({ name }) => name);

/** The model makes one call, or none, and then has done. */
async function runModel(call) {
  let offered;
  async function* provider({ tools, messages }) {
    offered = tools.map(({ name }) => name);
    yield call && messages.length === 1 ? { type: 'call', ...call } : 'Done.';
  }
  const tools = { hub, page, origin: site.origin, async refresh() {} };
  const agent = new Agent({ provider, tools, approve: ({ tool }) => person(tool.name) });
  await agent.send('Go');
  return { offered, text: agent.messages[1].calls[0]?.result.text };
}

/** Each lists names, and makes a call that ends as text. */
const FRONTS = {
  MCP: {
    names: mcpNames,
    call: async (name, input) => textOf(await client.callTool({ name, arguments: input })),
  },
  "MCP's built-in tools": {
    names: async () =>
      (await client.callTool({ name: 'webmcp_list_tools' })).structuredContent.tools.map(({ name }) => name),
    call: async (name, input) =>
      textOf(await client.callTool({ name: 'webmcp_call_tool', arguments: { name, arguments: input } })),
  },
  REST: {
    names: async () =>
      (await (await fetch(`${url}/webmcp/tools`, { headers })).json()).tools.map(({ tool }) => tool.name),
    async call(name, input) {
      const answer = await post('/webmcp/invoke', { tool_ref: refOf(name), input, timeout_sec: TIMEOUT_MS / 1000 });
      return answer.output ?? answer.error_text ?? answer.message;
    },
  },
  'the inspector': {
    // It shows a person what is hidden too, and by which flag.
    call: async (name, input) => textOf(await post('/inspector/calls', { ref: refOf(name), input })),
  },
  'the Node API': {
    names: async () => (await program.tools()).map(({ name }) => name),
    call: (name, input) =>
      program.call(name, input).then(
        ({ output, errorText }) => output ?? errorText,
        ({ message }) => message,
      ),
  },
  'the agent of `ask` and the chat': {
    names: async () => (await runModel()).offered,
    call: async (name, input) => (await runModel({ name, arguments: input })).text,
    knowsOnlyListed: true,
  },
};

beforeEach(async () => {
  person = () => expect.unreachable('Nobody is to be asked');
  await seen();
});

describe.each(Object.entries(FRONTS))('%s', (_, { names, call, knowsOnlyListed }) => {
  /** What the front answered, how the log has the call, and what the page ran. */
  async function tried(name, input = {}) {
    const known = new Set(hub.log.calls().map(({ id }) => id));
    const text = await call(name, input);
    const logged = hub.log.calls().filter(({ id, tool }) => !known.has(id) && tool === name);
    return { text, logged: logged.map(({ outcome }) => outcome), ran: await seen() };
  }
  const matching = (pattern) => expect.stringMatching(pattern);

  test('a call runs once, and a failure keeps its words', async () => {
    expect(await tried('add', { n: 1 })).toEqual({ text: 'sum 2', logged: ['completed'], ran: ['add'] });
    expect(await tried('fail')).toEqual({ text: 'No stock', logged: ['error'], ran: ['fail'] });
  });

  test('the policy hides a tool, and keeps it from running', async () => {
    if (names) expect((await names()).filter((name) => /^(add|secret)$/.test(name))).toEqual(['add']);
    const refusal = knowsOnlyListed
      ? { text: matching(/no tool "secret"/), logged: [] }
      : { text: matching(/ruled it out with --deny-tool/), logged: ['denied'] };
    expect(await tried('secret')).toEqual({ ...refusal, ran: [] });
  });

  test('bad arguments never reach the page', async () => {
    expect(await tried('add', { n: 'one' })).toEqual({
      text: matching(/not called\. n: /),
      logged: ['invalid_input'],
      ran: [],
    });
  });

  test('a destructive tool runs on a yes, and on nothing else', async () => {
    for (const answer of [false, 'yes', undefined]) {
      person = () => answer;
      expect(await tried('wipe')).toEqual({ text: matching(/said no/), logged: ['denied'], ran: [] });
    }
    person = (tool) => tool === 'wipe';
    expect(await tried('wipe')).toEqual({ text: 'wiped', logged: ['completed'], ran: ['wipe'] });
  });

  test('a yes is void once the page has loaded anew', async () => {
    person = async () => Boolean((await program.call('reload')).navigatedTo);
    expect(await tried('wipe')).toEqual({ text: matching(/yes is void/), logged: ['unknown_tool'], ran: [] });
  });

  test('the limits on size and time hold', async () => {
    expect(await tried('huge')).toEqual({ text: matching(/over the limit/), logged: ['over_limit'], ran: ['huge'] });
    expect(await tried('hang')).toEqual({
      text: matching(/time limit of 3 s/),
      logged: ['outcome_unknown'],
      ran: ['hang'],
    });
  });
});
