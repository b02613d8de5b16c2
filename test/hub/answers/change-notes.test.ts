import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { native, script, tool } from '../../support/pages.js';
import { textOf } from '../../support/pagewire.js';
import { MCP_CLIENTS, startServe } from '../../support/serve.js';
import { sharedBridge } from '../../support/shared-bridge.js';
import { add } from './support.js';

const bridge = sharedBridge();

/** Code that runs in a page when the test says so, between two calls. */
function trigger(body) {
  let waiting;
  const url = bridge.site.page((_, response) => {
    waiting = response;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(':\n\n');
  });
  async function fire() {
    await expect.poll(() => waiting).toBeDefined();
    waiting.write('data: go\n\n');
  }
  return { html: script(`new EventSource('${url}').onmessage = () => { ${body} }`), fire };
}

describe('what changed between two calls', () => {
  const ping = tool('ping', `() => 'pong'`);

  test('is told once: a withdrawn tool, a new schema and a new route', async () => {
    const schema = `inputSchema: { type: 'object', required: ['size'] }`;
    const { html, fire } = trigger(
      `life.abort(); ${add('pick', undefined, schema)} history.pushState(0, '', '/sale');`,
    );
    const first = script(`const life = new AbortController();
      for (const each of [${tool('old')}, ${tool('pick')}]) document.modelContext.registerTool(each, life);`);
    await bridge.visit(first + native(ping) + html);
    await fire();
    await expect.poll(bridge.names).toEqual(['pick', 'ping']);
    expect((await bridge.text('ping')).split('\n')).toEqual([
      'pong',
      `The page went to ${bridge.site.origin}/sale`,
      'No longer on this page: old. With a new input schema: pick.',
    ]);
    expect(await bridge.text('ping')).toBe('pong');
  });

  test("is told in a built-in tool's answer and in a refusal, with its page", async () => {
    const [first, second] = [trigger(add('one')), trigger(add('two'))];
    const { page } = await bridge.visit(native(ping) + first.html + second.html);
    await first.fire();
    await expect.poll(bridge.names).toContain('one');
    const { notes } = (await bridge.call('webmcp_list_pages')).structuredContent;
    expect(notes).toEqual([`Page ${page}: New tools on this page: one.`]);
    await second.fire();
    await expect.poll(bridge.names).toContain('two');
    expect(await bridge.text('webmcp_close_page', { page: 9999 })).toMatch(
      /^unknown_page.*\n.*New tools on this page: two\.$/,
    );
  });

  test('includes a dialog that nobody called for, and a tab that closed itself', async () => {
    const { html, fire } = trigger(`alert('Session expired'); close();`);
    const popUp = bridge.site.page(native(tool('inner')) + html);
    await bridge.visit(native(ping, tool('pop', `() => { open('${popUp}'); }`)));
    await bridge.call('pop');
    await fire();
    await expect.poll(bridge.names).toEqual(['ping', 'pop']);
    const text = await bridge.text('ping');
    expect(text).toContain('The tab is gone, and with it inner.');
    expect(text).toContain('The page showed an alert: "Session expired"');
  });

  describe('over HTTP', () => {
    let server;
    beforeAll(async () => {
      server = await startServe(['--allow-site', 'localhost']);
    });
    afterAll(() => server.close());

    test('is told once to each client, of every revision and of REST', async () => {
      const { html, fire } = trigger(add('late'));
      await server.open(bridge.site.page(native(ping) + html));
      const mcp = await Promise.all(Object.keys(MCP_CLIENTS).map((kind) => server.connect(kind)));
      const rest = (name) => async () => {
        const { body } = await server.invoke(
          'ping',
          {},
          {},
          { headers: { ...server.headers, 'pagewire-client': name } },
        );
        return [body.output, ...(body.notes ?? [])].join('\n');
      };
      const askers = [
        ...mcp.map((client) => async () => textOf(await client.callTool({ name: 'ping' }))),
        rest('a'),
        rest('b'),
      ];
      for (const ask of askers) expect(await ask()).toBe('pong');
      await fire();
      await expect.poll(() => server.refOf('late')).toBeDefined();
      expect(Object.keys((await server.invoke('ping')).body)).toEqual(['invocation_id', 'status', 'output']);
      for (const ask of askers)
        expect([await ask(), await ask()]).toEqual(['pong\nNew tools on this page: late.', 'pong']);
    });

    test('names nothing of a site that the policy hides', async () => {
      const hidden = bridge.site.page(native(tool('secret')) + script(`alert('private')`), bridge.site.otherSite);
      await server.open(bridge.site.page(native(tool('pop', `() => { open('${hidden}'); return 'ok'; }`))));
      expect(textOf(await (await server.connect()).callTool({ name: 'pop' }))).toBe('ok');
    });
  });
});

describe('a form that navigates', () => {
  const jsonLd = (text) => `<script type="application/ld+json">${text}</script>`;
  const formTo = (action) =>
    `<form toolname=order tooldescription=Orders toolautosubmit method=post action="${action}"></form>`;
  const RECEIPT = jsonLd('{"@type":"Order","n":7}') + jsonLd('{broken') + jsonLd('[{"@type":"Offer"}]');

  test.each([
    ['native', undefined],
    ['polyfilled', 'insecure'],
  ])('answers with every sound block of JSON-LD, through a redirect: %s', async (_, kind) => {
    const origin = bridge.site[kind];
    const receipt = bridge.site.page(RECEIPT, origin);
    const action = bridge.site.page({ status: 303, headers: { location: receipt }, body: '' }, origin);
    const { tools } = await bridge.visit(
      `<script src="/dist/pagewire.page.js" data-allow-insecure></script>${formTo(action)}`,
      origin,
    );
    const { content } = await bridge.call(tools[0].name);
    expect(JSON.parse(content[0].text)).toEqual([{ '@type': 'Order', n: 7 }, [{ '@type': 'Offer' }]]);
    expect(content[1].text).toBe(`The page went to ${receipt}`);
  });

  test("does not answer with another origin's", async () => {
    await bridge.visit(formTo(bridge.site.page(RECEIPT, bridge.site.otherSite)));
    expect(await bridge.text('order')).toMatch(/^The page went to \S+\nTools there now: none\.$/);
  });
});

describe('a result', () => {
  test('that is blank gets words', async () => {
    const values = ["''", "' \\n'", '({ content: [] })', "({ content: [{ type: 'text', text: '' }] })"];
    await bridge.visit(native(...values.map((value, n) => tool(`blank${n}`, `() => ${value}`))));
    for (const [n, value] of values.entries())
      expect(await bridge.text(`blank${n}`), value).toBe('The tool returned nothing.');
  });

  const counted = (more) =>
    tool('count', `() => { alert('Low stock'); return { content: [], structuredContent: { n: 2 } }; }`, more);
  const NOTE = 'The page showed an alert: "Low stock"';

  test('has its notes in structuredContent too', async () => {
    await bridge.visit(native(counted(`outputSchema: { type: 'object', required: ['n'] }`)));
    expect((await bridge.call('count')).structuredContent).toEqual({ n: 2, pagewire_notes: [NOTE] });
  });

  test('whose output schema has no room for notes comes as text alone', async () => {
    await bridge.visit(
      native(counted(`outputSchema: { type: 'object', properties: { n: {} }, additionalProperties: false }`)),
    );
    const result = await bridge.call('count');
    expect([result.structuredContent, textOf(result)]).toEqual([undefined, `{"n":2}\n${NOTE}`]);
  });
});
