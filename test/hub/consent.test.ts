import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { APPROVAL, answerElicitations, ELICITING_CLIENT } from '../support/elicitation.js';
import { connectMcp, textOf } from '../support/pagewire.js';
import { MCP_CLIENTS, startServe } from '../support/serve.js';
import { toolPage } from '../support/shop-pages.js';
import { startSite } from '../support/site.js';

const TOOLS = `
  tool('seen', () => seen.splice(0));
  tool('pay', ({ euros }) => (seen.push(euros), 'paid'), {
    annotations: { consequentialHint: true },
    inputSchema: { type: 'object', properties: { euros: { type: 'number' } } },
  });
`;

let site, url;
beforeAll(async () => {
  site = await startSite();
  url = site.page(toolPage(TOOLS));
});
afterAll(() => site.close());

const call = async (client, name, input = {}) => textOf(await client.callTool({ name, arguments: input }));

describe('--confirm consequential over HTTP', () => {
  let server;
  beforeAll(async () => {
    server = await startServe([url, '--confirm', 'consequential']);
  });
  afterAll(() => server.close());

  test('a consequential tool is listed as destructive', async () => {
    const { tools } = await (await server.connect()).listTools();
    expect(tools.find(({ name }) => name === 'pay').annotations).toMatchObject({
      destructiveHint: true,
      readOnlyHint: false,
    });
  });

  test.each(Object.keys(MCP_CLIENTS))('the %s client asks its person, and only a yes runs the tool', async (kind) => {
    const client = await server.connect(kind, ELICITING_CLIENT);
    const questions = answerElicitations(client, 'decline', 'cancel', 'accept', 'accept');
    expect(await call(client, 'pay', { euros: 1 })).toContain('the person said no');
    expect(await call(client, 'webmcp_call_tool', { name: 'pay', arguments: { euros: 2 } })).toContain('said no');
    expect(await call(client, 'pay', { euros: 'many' })).toContain('invalid_input');
    expect(await call(client, 'pay', { euros: 3 })).toBe('paid');
    expect(await call(client, 'webmcp_call_tool', { name: 'pay', arguments: { euros: 4 } })).toBe('paid');
    expect(await call(client, 'seen')).toBe('[3,4]');
    expect(questions).toHaveLength(4);
    expect(questions[0]).toBe(`Allow one call of "pay" on ${site.origin}?\n{\n  "euros": 1\n}`);
  });

  test('a yes holds for one call, with the input that was shown', async () => {
    const client = await server.connect('2.x negotiating', ELICITING_CLIENT);
    const send = (euros, rest) =>
      client.callTool({ name: 'pay', arguments: { euros }, ...rest }, { allowInputRequired: true });
    const yesTo = ({ requestState }) => ({
      requestState,
      inputResponses: { consent: APPROVAL },
    });
    const isQuestion = expect.objectContaining({ resultType: 'input_required' });

    expect(await send(1, yesTo({ requestState: 'made up' }))).toEqual(isQuestion);
    expect(await send(1000, yesTo(await send(1)))).toEqual(isQuestion);
    const yes = yesTo(await send(2));
    expect(textOf(await send(2, yes))).toMatch(/^paid\n.*answer to pay .* has not run\.$/);
    expect(await send(2, yes)).toEqual(isQuestion);
    expect(await call(client, 'seen')).toBe('[2]');
  });

  test('where nobody can be asked, the call is refused', async () => {
    for (const kind of Object.keys(MCP_CLIENTS))
      expect(await call(await server.connect(kind), 'pay', { euros: 1 })).toContain('nobody to ask');
    expect(await server.invoke('pay')).toMatchObject({
      status: 403,
      body: { message: expect.stringContaining('nobody') },
    });
    expect((await server.invoke('seen')).body.output).toEqual([]);
  });

  test("an agent's token does not make it a person in the inspector", async () => {
    const stop = new AbortController();
    const { body } = await fetch(`${server.url}/inspector/updates`, { headers: server.headers, signal: stop.signal });
    await body.getReader().read();
    const trial = await server.request('POST', '/inspector/calls', { ref: await server.refOf('pay'), input: {} });
    expect(textOf(trial.body)).toContain('nobody to ask');
    expect((await server.request('POST', '/inspector/answers', { id: 'any', allow: true })).status).toBe(403);
    stop.abort();
  });
});

test.each([{}, { versionNegotiation: { mode: 'auto' } }])(
  '--confirm always asks on stdio, with %j',
  async (options) => {
    const { client, close } = await connectMcp([url, '--confirm', 'Always'], {
      clientOptions: { ...ELICITING_CLIENT, ...options },
    });
    answerElicitations(client, 'decline', 'accept');
    const texts = [await call(client, 'pay', { euros: 1 }), await call(client, 'seen')];
    await close();
    expect(texts).toEqual([expect.stringContaining('the person said no'), '[]']);
  },
);
