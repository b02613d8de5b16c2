import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { afterAll, expect, test } from 'vitest';
import { findSchemaProblems } from '../../src/schema/problems.js';
import { launchChromium } from '../support/chromium.js';
import { BIN, BROWSER_FLAGS, runPagewire } from '../support/pagewire.js';
import { toolPage } from '../support/shop-pages.js';
import { startSite } from '../support/site.js';

// Only the last test has the command launch a browser of its own.
const [site, browser] = await Promise.all([startSite(), launchChromium({ webmcp: true })]);
afterAll(() => browser.close().finally(site.close));

const check = (url, ...flags) => runPagewire(['check', url, '--cdp', browser.wsEndpoint(), '--wait', '0', ...flags]);
const summary = ({ severity, rule, tools }) => `${severity} ${rule} ${tools}`.trim();

test('finds every kind of fault, each with its fix, and fails', async () => {
  const frames = `<iframe src="${site.page(toolPage(''), site.otherSite)}"></iframe>
    <iframe allow="tools" src="${site.page(toolPage(`tool('twice', () => 1)`))}"></iframe>`;
  const script = `
    tool('twice', () => 1);
    tool('cart.add', () => 1);
    tool('listless', () => 1, { inputSchema: { type: 'object', properties: { ids: { type: 'array', description: 'Ids' } } } });
    navigator.modelContext.registerTool({ name: 'older', description: 'Older', execute() {} });
    window.__webmcp = { tools: [{ name: 'private', execute() {} }] };`;
  const { code, stdout } = await check(site.page(toolPage(script, frames)), '--json');
  const { passed, findings } = JSON.parse(stdout);
  expect([code, passed]).toEqual([1, false]);
  expect(findings.map(summary).sort()).toEqual([
    'error description private',
    'error duplicate twice',
    'error name cart.add',
    'error schema listless',
    'note token-cost',
    'warning frame-not-allowed',
    'warning not-native private',
    'warning older-api older',
  ]);
  for (const { message, fix } of findings) expect([message, fix]).not.toContain('');
});

test('finds the tools that the browser refused, and leaves the page its rejections', async () => {
  const forms = `<form toolname="bare"></form>${'<form toolname="row" tooldescription="Row"></form>'.repeat(2)}`;
  const script = `
    const register = (given) => document.modelContext.registerTool({ description: 'D', execute() {}, ...given });
    tool('same', () => 1);
    register({ name: 'same' }).catch(({ name }) => tool(name, () => 1, { description: 'The page saw the rejection' }));
    register({ name: 'add to cart' });
    register({ name: 'mute', description: '' });
    register({ name: 'odd', inputSchema: 5 });
    tool('withdrawn', () => 1)();
    window.__webmcp = { tools: [1, 2].map(() => ({ name: 'own', description: 'Own', execute() {} })) };`;
  const { findings } = JSON.parse((await check(site.page(toolPage(script, forms)), '--json')).stdout);
  expect(findings.map(summary).sort()).toEqual([
    'error description bare',
    'error description mute',
    'error duplicate own',
    'error duplicate row',
    'error duplicate same',
    'error left-out odd',
    'error name add to cart',
    'note token-cost',
    'warning not-native own',
  ]);
  expect(findings.at(-1).message).toContain('4 tools');
});

test('an insecure origin fails', async () => {
  const { code, stdout } = await check(site.page('<title>Intranet</title>', site.insecure));
  expect([code, stdout]).toEqual([1, expect.stringMatching(/error insecure-origin\n.*\n {2}Fix: Serve it over https/)]);
});

test('a warning passes, except with --strict', async () => {
  const url = site.page(toolPage(`tool('${'long_'.repeat(10)}', () => 1)`));
  const { code, stdout } = await check(url);
  expect([code, stdout]).toEqual([0, expect.stringContaining('passed: 0 errors, 1 warning, 1 note.')]);
  expect(stdout).toMatch(/1 tool costs about \d+ tokens/);
  expect((await check(url, '--strict')).code).toBe(1);
});

const object = (properties, rest) => ({ type: 'object', properties, ...rest });

test.each([
  [{ properties: {} }, 'lacks "type": "object"'],
  [object({}, { anyOf: [{ required: ['a'] }] }), 'anyOf at its root'],
  [object({ 'a b': { type: 'string' } }), 'property name "a b"'],
  [object({ a: { $ref: '#/$defs/a' } }, { $defs: { a: { type: 'string' } } }), '$ref at properties.a'],
  [object({ a: object({ b: { type: 'array' } }) }), 'without "items" at properties.a.properties.b'],
  [object({ a: { type: 'text' } }), 'invalid "type"'],
  [object({ a: { type: 'string', required: true } }), 'invalid "required"'],
  [object({ a: 'string' }), 'no schema'],
])('the schema %j has a fault', (schema, words) => {
  expect(findSchemaProblems(schema).map(({ message }) => message)).toEqual([expect.stringContaining(words)]);
});

test('a sound schema has none', () => {
  const properties = {
    a: { type: ['string', 'null'], pattern: '^\\d+$', format: 'date', default: null, examples: ['1'] },
    b: { anyOf: [{ const: 1, title: 'One' }, { enum: [2, 3] }] },
    c: { type: 'array', items: object({ d: { type: 'number', exclusiveMinimum: 0 } }), minItems: 1 },
    e: { type: 'object', additionalProperties: { type: 'boolean' } },
  };
  const rest = { $schema: 'http://json-schema.org/draft-07/schema#', required: ['a'], additionalProperties: false };
  expect(findSchemaProblems(object(properties, rest))).toEqual([]);
  expect(findSchemaProblems(object({}, { required: [] }))).toEqual([]);
});

test('errors fail it also when nobody reads the output', async () => {
  const url = site.page(toolPage(`tool('bare', () => 1, { inputSchema: { type: 'array' } }); tool('a.b', () => 1)`));
  const child = spawn(process.execPath, [BIN, 'check', url, ...BROWSER_FLAGS, '--wait', '0', '--strict']);
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([1, null]);
});
