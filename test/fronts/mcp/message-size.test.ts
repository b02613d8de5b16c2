// The official client, a real hub, and lists of every shape that the limits let through.

import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { completedOutcome } from '../../../src/core/outcome.js';
import { MAX_DESCRIPTION_SIZE } from '../../../src/core/tool.js';
import { createToolList } from '../../../src/core/tool-list.js';
import { ToolListBudget } from '../../../src/core/tool-list-budget.js';
import { createMcpServer } from '../../../src/fronts/mcp/server.js';
import { MAX_MESSAGE_SIZE } from '../../../src/fronts/mcp/stdio-transport.js';
import { MAX_REST_LIST_SIZE, toolsBody } from '../../../src/fronts/rest/bodies.js';
import { MAX_BUILT_IN_ANSWER_SIZE } from '../../../src/hub/answers.js';
import { fitToolsToSize } from '../../../src/hub/fit-tools.js';
import { Hub } from '../../../src/hub/hub.js';
import { MAX_NAMES_PER_PAGE } from '../../../src/hub/names.js';
import { PageRegistry } from '../../../src/hub/page-registry.js';
import { prepareSourceCall } from '../../../src/hub/prepared-call.js';
import { MAX_SCHEMA_GROWTH, toPortableSchema } from '../../../src/schema/portable.js';
import { BUILT_IN_TOOLS } from '../../../src/tools/built-in/index.js';
import { doubling, namesakes, wordy } from '../../schema/large-schemas.js';

// These limits keep their proportions, at an eighth of their size. What a message has besides stays as large as it is,
// so it has less room here than in use. test/hub/large-lists.test.ts fills a list to the real limit.
const SCALE = await vi.hoisted(async () => {
  const { declaredLimits } = await import('../../../scripts/limits.mjs');
  const { setLimits } = await import('../../support/limits.js');
  const scale = 1 / 8;
  const real = Object.fromEntries(declaredLimits());
  const names = [
    'MAX_LIST_SIZE',
    'MAX_MCP_LIST_SIZE',
    'MAX_MESSAGE_SIZE',
    'MAX_NAMES_PER_PAGE',
    'MAX_PENDING_INPUT_SIZE',
    'MAX_REST_LIST_SIZE',
    'MAX_RESULT_SIZE',
  ];
  setLimits(Object.fromEntries(names.map((name) => [name, real[name] * scale])));
  return scale;
});

const sizeOf = (value) => Buffer.byteLength(JSON.stringify(value));
/** One, two, three and four bytes, and what JSON escapes with two and with six. */
const letter = fc.constantFrom('x', 'é', '茶', '🍵', '"', '\u0001');
const textUpTo = (most) =>
  fc.tuple(letter, fc.constantFrom(1, 200, most >> 3, most)).map(([each, length]) => ({ each, length }));
const written = ({ each, length }) => each.repeat(length / each.length);

const SCHEMAS = { none: undefined, doubling: doubling(25), wordy: wordy(2000), namesakes: namesakes(2000) };
const RESULTS = {
  text: (text) => text,
  object: (text) => ({ text }),
  both: (text) => ({ content: [{ type: 'text', text }], structuredContent: { text } }),
  listAlone: (text) => ({ structuredContent: [text] }),
  listAndLink: (text) => ({ content: [{ type: 'resource_link', uri: 'a:b', name: 'c' }], structuredContent: [text] }),
};
const pages = fc.array(
  fc.record({
    site: fc.nat(2),
    address: textUpTo(1_000_000 * SCALE),
    count: fc.constantFrom(1, 130, 1000),
    description: textUpTo(MAX_DESCRIPTION_SIZE),
    schema: fc.constantFrom(...Object.keys(SCHEMAS)),
    shape: fc.constantFrom(...Object.keys(RESULTS)),
    result: textUpTo(2_500_000 * SCALE),
  }),
  { minLength: 1, maxLength: 4 },
);

function addPage(directory, url, entries, output, room) {
  const list = createToolList(room);
  list.update(entries);
  const page = directory.addPage({ kind: 'browser', windowId: 1, url, title: url });
  directory.attach(page, { origin: new URL(url).origin, url }, { ...list, call: async () => completedOutcome(output) });
  return page;
}

async function clientOf(registry) {
  const [near, far] = InMemoryTransport.createLinkedPair();
  const sizes = [];
  const send = far.send.bind(far);
  far.send = (message, options) => sizes.push(sizeOf(message)) && send(message, options);
  await createMcpServer({ hub: new Hub({ registry, builtIns: BUILT_IN_TOOLS }) }).connect(far);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(near);
  return { client, sizes, call: (name, input) => client.callTool({ name, arguments: input }) };
}

test('for any pages within the limits, every message to a client is under its bound', async () => {
  const property = fc.asyncProperty(pages, textUpTo(3_400_000 * SCALE), async (plan, unknown) => {
    const directory = new PageRegistry();
    const { client, sizes, call } = await clientOf(directory);
    for (const [index, { site, address, count, description, schema, shape, result }] of plan.entries()) {
      const shared = { description: written(description), inputSchema: SCHEMAS[schema] };
      const entries = Array.from({ length: count }, (_, n) => ({ name: `p${index}_${n}`, ...shared }));
      addPage(directory, `https://site${site}.test/${written(address)}`, entries, RESULTS[shape](written(result)));
    }
    addPage(directory, 'https://modest.test/', [{ name: 'modest' }]);

    const { tools } = await client.listTools();
    const shown = tools.filter(({ name }) => !name.startsWith('webmcp_')).length;
    const [, leftOut = 0] = /(\d+) page tools are left out/.exec(tools[3].description) ?? [];
    expect(shown + Number(leftOut)).toBe(directory.listedTools().length);
    expect(tools.at(-1).name).toBe('modest');

    const builtIn = [
      await call('webmcp_list_pages', {}),
      await call('webmcp_list_tools', {}),
      await call('webmcp_call_tool', { name: written(unknown) }),
    ];
    for (const index of plan.keys()) {
      builtIn.push(await call('webmcp_list_tools', { page: index + 1 }));
      await call(`p${index}_0`, {});
    }
    for (const { content } of builtIn)
      expect(Buffer.byteLength(content[0].text)).toBeLessThan(MAX_BUILT_IN_ANSWER_SIZE);
    expect(Math.max(...sizes)).toBeLessThan(MAX_MESSAGE_SIZE);
    await client.close();
  });
  await fc.assert(property, { numRuns: 15, endOnFailure: true });
});

test('a site that needs no more than an even share is whole, and the room is used', async () => {
  const sites = fc.array(fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 }), { minLength: 1 });
  await fc.assert(
    fc.asyncProperty(sites, fc.nat(400), async (sizes, room) => {
      const tools = sizes.flatMap((own, site) => {
        const [page, frame] = [{ url: `https://site${site}.test` }, {}];
        return own.map((size) => ({ page, frame, site, size }));
      });
      const { entries, leftOut } = await fitToolsToSize(
        tools,
        room,
        (each) => each,
        ({ size }) => size - 1,
      );
      const sum = (some) => some.reduce((total, { size }) => total + size, 0);
      expect(sum(entries)).toBeLessThanOrEqual(room);
      expect(entries).toEqual(tools.filter((each) => entries.includes(each)));
      expect(Boolean(leftOut)).toBe(sum(tools) > room);
      for (const site of sizes.keys()) {
        const own = tools.filter((each) => each.site === site);
        const first = own.find((each) => !entries.includes(each));
        if (sum(own) <= room / sizes.length) expect(first).toBeUndefined();
        if (first) expect(first.size).toBeGreaterThan(room - sum(entries));
      }
    }),
  );
});

test('whatever lists come and go, they fit their room together, and a small one is whole', () => {
  const capacity = 20_000;
  const steps = fc.array(fc.tuple(fc.nat(4), fc.nat(40)), { minLength: 10 });
  fc.assert(
    fc.property(steps, (script) => {
      const room = new ToolListBudget(capacity);
      const lists = Array.from({ length: 5 }, () => createToolList(room));
      const counts = lists.map(() => 0);
      for (const [which, count] of script) {
        lists[which].update(Array.from({ length: count }, (_, n) => ({ name: `t${n}` })));
        counts[which] = count;
        expect(lists.flatMap((list) => list.tools()).length * 500).toBeLessThanOrEqual(capacity);
        for (const [index, list] of lists.entries()) {
          if (counts[index] <= 5) expect(list.tools()).toHaveLength(counts[index]);
          expect(list.faults().length).toBe(Number(list.tools().length < counts[index]));
        }
      }
    }),
  );
});

test('what is derived from a schema is in proportion to it, or says that it is too large', () => {
  const original = doubling(25);
  expect(sizeOf(toPortableSchema(original).schema)).toBeLessThan(sizeOf(original) * (MAX_SCHEMA_GROWTH + 1));
  expect(toPortableSchema(wordy(15_000)).schema.description).toContain('too large to show');
  const { schema, restoreNames } = toPortableSchema(namesakes(20_000));
  expect(new Set(schema.required).size).toBe(20_000);
  expect(restoreNames({ [schema.required[19_999]]: 1 })).toEqual({ [String.fromCodePoint(0x4e00 + 19_999)]: 1 });
});

test('a tab that goes through endless origins uses up only its own names', () => {
  const directory = new PageRegistry();
  const page = directory.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const list = createToolList();
  list.update(Array.from({ length: 2500 }, (_, n) => ({ name: `茶${'點'.repeat(n % 70)}${'心'.repeat(n / 70)}` })));
  const visit = (n) => directory.attach(page, { origin: `https://${n}.a.test`, url: '' }, list);
  for (let n = 0; n < MAX_NAMES_PER_PAGE / 2500; n++) {
    const leave = visit(n);
    expect(directory.tools(page)).toHaveLength(2500);
    leave();
  }
  visit('last');
  expect(directory.faults(page)[0].text).toMatch(/^2500 tools are left out.*share of tool names/);
  expect(directory.tools(addPage(directory, 'https://b.test', [{ name: 'other' }]))).toHaveLength(1);
});

test('large arguments that wait are bounded together, and keep no small call out', async () => {
  const registry = new PageRegistry();
  let finish;
  const finished = new Promise((resolve) => (finish = resolve));
  const list = createToolList();
  list.update([{ name: 'wait' }]);
  const page = registry.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test', title: '' });
  const source = {
    ...list,
    call: (_, { text }) => Promise.resolve(text && finished).then(() => completedOutcome('done')),
  };
  registry.attach(page, { origin: 'https://a.test', url: page.url }, source);
  const hub = new Hub({ registry });
  const call = (input) => hub.call(prepareSourceCall(registry.toolByName('wait'), input));
  const large = { text: 'x'.repeat(4_000_000 * SCALE) };
  const waiting = Array.from({ length: 16 }, () => call(large));
  await expect(call(large)).rejects.toThrow(/not called.*arguments are under way/);
  expect((await call({})).output).toBe('done');
  finish();
  await Promise.all(waiting);
  expect((await call(large)).output).toBe('done');
});

test('a REST list, which repeats the address with each tool, is bounded too', async () => {
  const directory = new PageRegistry();
  const entries = Array.from({ length: 5000 }, (_, n) => ({ name: `t${n}` }));
  addPage(directory, `https://long.test/${'x'.repeat(2_000_000)}`, entries);
  addPage(directory, 'https://modest.test/', [{ name: 'modest' }]);
  const { tools, notes } = await toolsBody(directory.tools());
  expect(sizeOf(tools)).toBeLessThanOrEqual(MAX_REST_LIST_SIZE);
  expect(tools.at(-1).tool.name).toBe('modest');
  expect(notes[0]).toContain(`${5001 - tools.length} of https://long.test.`);
});
