import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { MAX_CUSTOM_SOURCE_SIZE } from '../../../src/core/site-tools.js';
import { MAX_CUSTOM_BODY_SIZE } from '../../../src/host/server.js';
import { kernelFaults } from '../../fronts/rest/kernel-contract.js';
import { startServe } from '../../support/serve.js';
import { toolPage } from '../../support/shop-pages.js';
import { startSite } from '../../support/site.js';
import { temporaryFolder } from '../../support/temporary-folder.js';
import { definition, toolFile } from './sandbox-support.js';

const PATH = '/webmcp/custom-tools';
const patterns = '["*://*/*"]';
let site, server, openApi;

beforeAll(async () => {
  site = await startSite();
  const url = site.page(toolPage(`tool('own', () => 1)`));
  server = await startServe(['--allow-custom-tools', '--page-access', 'none', url]);
  openApi = new Ajv2020({ strict: false, validateFormats: false });
  openApi.addSchema((await server.request('GET', '/openapi.json')).body, 'openapi');
});
afterEach(async () => {
  for (const { id } of await listed()) await send('DELETE', `${PATH}/${id}`);
});
afterAll(async () => {
  await server.close();
  site.close();
});

/** Sends a request, and holds its answer to pagewire's OpenAPI document and to Kernel's contract. */
async function send(method, path, body?) {
  const answer = await server.request(method, path, body);
  const route = path.replace(/\?.*/, '').replace(/ct_\w+$/, '{id}');
  expect(kernelFaults(`${method} ${route}`, answer)).toEqual([]);
  const pointer = `${encodeURIComponent(route.replaceAll('/', '~1'))}/${method.toLowerCase()}/responses/${answer.status}`;
  if (answer.body)
    expect(openApi.validate(`openapi#/paths/${pointer}/content/application~1json/schema`, answer.body)).toBe(true);
  return answer;
}
const post = (source, rest?) => send('POST', PATH, { namespace: 'teas', source, ...rest });
const batch = (...names) => `[${names.map((name) => definition({ name, patterns }))}]`;
const listed = async () => (await send('GET', PATH)).body.tools;
const namesIn = (tools) => tools.map(({ tool }) => tool.name).sort();

test('a batch is added, listed on the page with its source, and removed', async () => {
  const elsewhere = definition({ name: 'elsewhere', kind: 'page' });
  const { status, body } = await post(`[${definition({ patterns })}, ${elsewhere}]`);
  const [probe] = body.tools;
  expect([status, body.tools[1].kind]).toEqual([201, 'page']);
  expect(probe).toMatchObject({ namespace: 'teas', kind: 'cdp', match: { url_patterns: ['*://*/*'] } });
  expect(await listed()).toEqual(body.tools.toSorted((a, b) => a.id.localeCompare(b.id)));
  expect((await server.request('GET', `/browsers/any${PATH}`)).body.tools).toHaveLength(2);

  const [own, custom, ...others] = (await send('GET', '/webmcp/tools')).body.tools;
  expect([own.source.custom, own.source.target_id, others]).toEqual([undefined, undefined, []]);
  expect(custom.tool).toEqual(probe.tool);
  expect(custom.source).toMatchObject({ custom: { id: probe.id, namespace: 'teas' }, target_id: expect.any(String) });
  expect((await send('GET', '/webmcp/tools?exclude_custom=true')).body.tools).toEqual([own]);
  expect((await send('GET', '/webmcp/tools?exclude_custom=false')).body.tools).toEqual([own, custom]);
  expect((await server.request('GET', '/webmcp/tools?exclude_custom=perhaps')).status).toBe(400);

  expect((await send('DELETE', `${PATH}/${probe.id}`)).status).toBe(204);
  expect((await send('DELETE', `${PATH}/${probe.id}`)).status).toBe(404);
  expect((await send('POST', '/webmcp/invoke', { tool_ref: custom.tool_ref, input: {} })).status).toBe(404);
  expect(await server.tools()).toEqual([own]);
});

test('a batch is added whole or not at all, and may replace its namespace', async () => {
  await post(batch('a', 'b'));
  await post(batch('a'), { namespace: 'other' });
  expect(await post(batch('c', 'b'))).toMatchObject({
    status: 409,
    body: { message: expect.stringContaining('already exists: teas/b') },
  });
  expect((await post(batch('c', 'c'), { force_overwrite_namespace: true })).status).toBe(409);
  expect((await post(batch('c', ''), { force_overwrite_namespace: true })).status).toBe(400);
  expect(namesIn(await listed())).toEqual(['a', 'a', 'b']);
  expect((await post(batch('b', 'c'), { force_overwrite_namespace: true })).status).toBe(201);
  expect(namesIn(await listed())).toEqual(['a', 'b', 'c']);
});

test.each([
  [{ namespace: 'two words' }, 'namespace: Give 1 to 128'],
  [{ namespace: undefined }, 'namespace'],
  [{ source: 7 }, 'source'],
  [{ force_overwrite_namespace: 'yes' }, 'force_overwrite_namespace'],
  [{ source: '[\n{ oops oops }]' }, 'Line 2: Syntax error'],
  [{ source: '[]' }, 'non-empty array'],
  [{ source: 'process.exit(1)' }, "'process' is not defined"],
])('%j is refused with its cause', async (fields, cause) => {
  const { status, body } = await post(batch('a'), fields);
  expect([status, body.message]).toEqual([400, expect.stringContaining(cause)]);
});

test('a source may be as large as in Kernel, and no larger', async () => {
  const ofSize = (size) => batch('a').padEnd(size);
  expect((await post(ofSize(MAX_CUSTOM_SOURCE_SIZE))).status).toBe(201);
  expect((await post(ofSize(MAX_CUSTOM_SOURCE_SIZE + 1))).status).toBe(400);
  expect((await server.request('POST', PATH, { source: ofSize(MAX_CUSTOM_BODY_SIZE) })).status).toBe(413);
});

test('both kinds are called in the browser', async () => {
  const inPage = definition({
    name: 'in_page',
    kind: 'page',
    patterns,
    execute: 'execute() { return document.title }',
  });
  const execute = 'execute: async (_, { matches }) => [await js(() => document.title), matches[0].top_target_id]';
  await post(`[${inPage}, ${definition({ patterns, execute })}]`);
  const { target_id } = (await server.tools()).at(-1).source;
  expect((await server.invoke('in_page')).body.output).toBe('Test page');
  expect((await server.invoke('probe')).body.output).toEqual(['Test page', target_id]);
});

test('a runaway body is stopped at the time limit, and its tab takes the next call', async () => {
  await post(toolFile({ patterns, execute: 'execute({ spins }) { while (spins); return "done" }' }));
  expect((await server.invoke('probe', { spins: true }, { timeout_sec: 1 })).body.code).toBe('outcome_unknown');
  expect((await server.invoke('probe')).body.output).toBe('done');
});

describe("the user's folder", () => {
  async function serveFolder(...flags) {
    const root = temporaryFolder();
    const file = join(root, 'teas', 'probe.js');
    mkdirSync(join(root, 'teas'));
    writeFileSync(file, toolFile());
    const own = await startServe(['--site-tools', root, ...flags]);
    onTestFinished(own.close);
    const tools = async () => (await own.request('GET', PATH)).body.tools;
    const isUntouched = () =>
      readdirSync(root, { recursive: true }).length === 2 && `${readFileSync(file)}` === toolFile();
    return { ...own, tools, isUntouched };
  }

  test('is listed without the flag, but nothing can be added or taken away', async () => {
    const { request, tools } = await serveFolder();
    const before = await tools();
    expect(before).toMatchObject([{ namespace: 'teas', tool: { name: 'probe' } }]);
    const refusal = { status: 403, body: { message: expect.stringContaining('--allow-custom-tools') } };
    const body = { namespace: 'teas', source: batch('a'), force_overwrite_namespace: true };
    expect(await request('POST', PATH, body)).toMatchObject(refusal);
    expect(await request('DELETE', `${PATH}/${before[0].id}`)).toMatchObject(refusal);
    expect(await tools()).toEqual(before);
  });

  test('keeps its files when its tools are taken away with the flag', async () => {
    const { request, tools, isUntouched } = await serveFolder('--allow-custom-tools');
    const body = { namespace: 'teas', source: batch('probe') };
    expect((await request('POST', PATH, body)).status).toBe(409);
    expect((await request('DELETE', `${PATH}/${(await tools())[0].id}`)).status).toBe(204);
    expect((await request('POST', PATH, body)).status).toBe(201);
    expect(await tools()).toMatchObject([{ match: { url_patterns: ['*://*/*'] } }]);
    expect(isUntouched()).toBe(true);
  });
});
