// Pages that are each within the limits, and together far past what a client takes.
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { MAX_MESSAGE_SIZE } from '../../src/fronts/mcp/stdio-transport.js';
import { doubling } from '../schema/large-schemas.js';
import { withLimits } from '../support/limits.js';
import { heapCap, peakMbOf } from '../support/memory-cap.js';
import { native, ownRegistry, script, tool } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { startSite } from '../support/site.js';

const site = await startSite();
afterAll(site.close);

/** A registry of `count` tools. `more` is the source of members, in which `n` is the tool's number. */
const crowd = (prefix, count, more) =>
  ownRegistry(`...Array.from({ length: ${count} }, (_, n) => ({ name: '${prefix}' + n, execute: () => n, ${more} }))`);

async function connect(heapMb, limits = {}) {
  const mcp = await connectMcp([], { env: { ...heapCap(heapMb), ...withLimits(limits) } });
  onTestFinished(mcp.close);
  return mcp;
}

async function openWhole(mcp, url, count) {
  const { page } = (await mcp.open(url)).structuredContent;
  const countOf = async () => (await mcp.call('webmcp_list_pages')).structuredContent.pages[page - 1].tools;
  await expect.poll(countOf, { timeout: 40_000 }).toBe(count);
}

test('three tabs of 3.7 MB leave room for another site, and what is left out is said and can be called', async () => {
  const mcp = await connect(256);
  for (const [prefix, letter] of Object.entries({ a: 'x', b: 'é', c: '茶' }))
    await openWhole(mcp, site.page(crowd(prefix, 1000, `description: '${letter}'.repeat(3700)`)), 1000);
  await mcp.open(site.page(native(tool('modest'), tool('meek')), site.otherSite));

  const { tools } = await mcp.client.listTools();
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(MAX_MESSAGE_SIZE);
  const names = tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['modest', 'meek', 'a300', 'b300', 'c300']));
  expect(names).not.toContain('c999');
  const missing = 3000 - names.filter((name) => /^[abc]\d/.test(name)).length;
  expect(tools.find(({ name }) => name === 'webmcp_list_tools').description).toContain(
    `${missing} page tools are left out of the list, which is at its limit: ${missing} of ${site.origin}.`,
  );
  expect((await mcp.call('webmcp_list_tools', { query: 'c999' })).structuredContent.tools[0].name).toBe('c999');
  expect(await mcp.said('webmcp_call_tool', { name: 'c999' })).toBe('999');
  expect(peakMbOf(mcp.pid)).toBeLessThan(500);

  for (const page of [2, 3]) await mcp.call('webmcp_close_page', { page });
  expect(JSON.stringify((await mcp.client.listTools()).tools)).not.toContain('left out');
}, 120_000);

test("schemas that double 25 times are listed within bounds, and another tab's call passes the list", async () => {
  const mcp = await connect(256, { MAX_MCP_LIST_SIZE: 3_000_000 });
  await mcp.open(site.page(native(tool('quick')), site.otherSite));
  const schema = script(`const schema = ${JSON.stringify(doubling(25))}`);
  await openWhole(mcp, site.page(schema + crowd('t', 300, `inputSchema: { ...schema, title: 'n' + n }`)), 300);
  const order = [];
  const [{ tools }] = await Promise.all([
    mcp.client.listTools().finally(() => order.push('list')),
    mcp.said('quick').then((text) => order.push(text)),
  ]);
  expect(order).toEqual(['quick ran', 'list']);
  expect(tools.length).toBeGreaterThan(70);
  expect(tools.find(({ name }) => name === 't0').inputSchema.properties.tree.properties.a.type).toBe('object');
  expect(await mcp.said('t299', { tree: { a: { b: {} } } })).toBe('299');
  expect(await mcp.said('t299', { tree: { a: { b: 1 } } })).toMatch(/^invalid_input.*tree\.a\.b: must be an object/);
  expect(peakMbOf(mcp.pid)).toBeLessThan(500);
}, 120_000);

test('frames whose lists would fill the memory are cut, and a modest page is not', async () => {
  // The frames list 49 MB, and a list that is kept takes twice its size.
  const mcp = await connect(112, { MAX_HELD_LISTS_SIZE: 8_000_000 });
  await mcp.open(site.page(native(tool('modest')), site.otherSite));
  const large = site.page(crowd('f', 64, `description: (location.search + n).padEnd(32000, 'x')`));
  const frames = Array.from({ length: 24 }, (_, n) => `<iframe src="${large}?${n}"></iframe>`);
  await mcp.open(site.page(frames.join('')));
  const hints = async () => `${(await mcp.call('webmcp_list_tools', { page: 2 })).structuredContent.hints}`;
  await expect
    .poll(hints, { timeout: 90_000, interval: 500 })
    .toMatch(/lists of all open pages were over.*Close pages/);
  expect(await mcp.names()).toContain('modest');
  expect(await mcp.said('modest')).toBe('modest ran');
}, 150_000);
