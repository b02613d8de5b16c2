import { describe, expect, test } from 'vitest';
import { native, ownRegistry, script, tool } from '../support/pages.js';
import { sharedBridge } from '../support/shared-bridge.js';

const bridge = sharedBridge([], { reusesTab: true });

const ENTRY = `{ name: 'add', description: 'Adds.', inputSchema: { type: 'object', properties: { n: { type: 'number' } } } }`;
const PRELUDE = `let runs = 0; const entry = ${ENTRY}; const run = ({ n }) => 'run ' + ++runs + ': ' + (n + 1);`;

async function expectOneRun(registry, origin) {
  await bridge.visit(script(PRELUDE + registry), origin);
  const [{ name }, ...others] = await bridge.tools();
  expect(others).toEqual([]);
  expect(await bridge.text(name, { n: 1 })).toBe('run 1: 2');
  expect(await bridge.text(name, { n: 2 })).toBe('run 2: 3');
}

describe('listing shapes', () => {
  test.each([
    'listTools: () => [entry]',
    'listTools: async () => ({ tools: [entry] })',
    'getTools: async () => [entry]',
    'getTools: () => ({ tools: [{ ...entry, inputSchema: JSON.stringify(entry.inputSchema) }] })',
    `_registeredTools: new Map([['add', entry]])`,
    '_tools: { add: { ...entry, name: undefined } }',
    'get tools() { return [entry]; }',
  ])('%s', (listing) =>
    expectOneRun(`navigator.modelContext = { ${listing}, callTool: (name, input) => run(input) };`),
  );

  test('window.__webmcp', () => expectOneRun('window.__webmcp = { tools: [{ ...entry, execute: run }] };'));

  test('a registry in place of the native one', () =>
    expectOneRun(
      `Object.defineProperty(document, 'modelContext', { value: { tools: [{ ...entry, execute: run }] } });`,
    ));

  test('on a plain-http host', () =>
    expectOneRun('navigator.modelContext = { tools: [{ ...entry, execute: run }] };', bridge.site.insecure));
});

describe('calling shapes', () => {
  test.each([
    'callTool(name, input = {}) { return run(input); }',
    'callTool({ name, arguments: input }) { return run(input); }',
    'async callTool(request, options) { return run(request.arguments); }',
    'callTool: (e) => { const { name, arguments: a } = e; return run(a); }',
    'executeTool: async (name, json) => run(JSON.parse(json))',
    `callTool: (name, input) => run(input), executeTool() { throw new Error('second choice'); }`,
    `_tools: [{ ...entry, execute: run }], callTool() { throw new Error('second choice'); }`,
  ])('%s', (calling) => expectOneRun(`navigator.modelContext = { listTools: () => [entry], ${calling} };`));

  test.each([
    ['JSON text', 'JSON.stringify(entry.inputSchema)', 'JSON.parse(input)'],
    ['an object', 'entry.inputSchema', 'input'],
  ])('a standard executeTool that takes %s', (_, schema, read) =>
    expectOneRun(`Object.defineProperty(document, 'modelContext', { value: {
      getTools: async () => [{ ...entry, inputSchema: ${schema}, window, origin }],
      executeTool: async (listed, input) => run(${read}),
    } });`),
  );

  test('a call that fails is not tried in another shape', async () => {
    await bridge.visit(
      script(`${PRELUDE} navigator.modelContext = { listTools: () => [entry],
        callTool(name, input) { throw new TypeError(run({ n: 0 })); }, executeTool: () => run({ n: 0 }) };`),
    );
    expect(await bridge.text('add')).toBe('run 1: 1');
    expect(await bridge.text('add')).toBe('run 2: 1');
  });
});

test('titles and annotations are kept, also where only the store has them', async () => {
  const more = `title: 'Nice', annotations: { readOnlyHint: true }`;
  await bridge.visit(
    native(tool('a', undefined, more)) +
      script(`navigator.modelContext = { _tools: [${tool('b', undefined, more)}], listTools: () => [{ name: 'b' }] };`),
  );
  const expected = { title: 'Nice', annotations: { readOnlyHint: true } };
  expect(await bridge.tools()).toMatchObject([expected, expected]);
});

test('a registry that comes late is found, and a tool that it drops silently leaves', async () => {
  const install = `() => { navigator.modelContext = { tools: [${tool('late', '() => { setTimeout(() => navigator.modelContext.tools.pop(), 100); }')}] }; }`;
  await bridge.visit(native(tool('install', `() => { setTimeout(${install}, 100); }`)));
  await bridge.call('install');
  await expect.poll(bridge.names).toEqual(['install', 'late']);
  await bridge.call('late');
  await expect.poll(bridge.names).toEqual(['install']);
});

test.each(['before', 'after'])('a native tool wins over a twin registered %s it, with no error', async (when) => {
  const twin = `navigator.modelContext.registerTool(${tool('twin', `() => 'alias'`)})`;
  const own = `document.modelContext.registerTool(${tool('twin', `() => 'native, errors: ' + errors`)})`;
  const steps = when === 'before' ? [twin, own] : [own, twin];
  await bridge.visit(script(`let errors = 0; ${steps.map((step) => `${step}.catch(() => errors++);`).join('')}`));
  expect(await bridge.names()).toEqual(['twin']);
  expect(await bridge.text('twin')).toBe('native, errors: 0');
});

test('the older API works for a page that only detects it', async () => {
  await bridge.visit(
    script(`if ('modelContext' in navigator) navigator.modelContext.provideContext({ tools: [
      ${tool('drop', `() => navigator.modelContext.unregisterTool('drop')`)},
      ${tool('clear', '() => navigator.modelContext.clearContext()')}] });`),
  );
  expect(await bridge.text('drop')).toContain('No longer on this page: drop.');
  await bridge.call('clear');
  expect(await bridge.names()).toEqual([]);
});

test('a strict CSP changes nothing', async () => {
  const body = ownRegistry(tool('strict')).replace('<script>', '<script nonce="n">');
  const policy = "default-src 'none'; script-src 'nonce-n'; require-trusted-types-for 'script'";
  await bridge.visit({ body, headers: { 'content-security-policy': policy } });
  expect(await bridge.text('strict')).toBe('strict ran');
});
