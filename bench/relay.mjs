// The relay beside MCP-B's: the same client, browser and tools, each with its own page library.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { freePort, launchChromium, startSite, textOf } from './support/harness.mjs';
import { median, medianMs, rounded } from './support/measure.mjs';
import { installPeer } from './support/peer.mjs';

const PEER = '@mcp-b/webmcp-local-relay';
const PEER_VERSION = '2.2.0';

/** The long answer stays below 1 MB, at which the peer drops the tab. */
const toolsOn = (registry) => `<script>
  const inputSchema = { type: 'object', properties: { n: { type: 'number' } } };
  for (const [name, padding] of [['short', ''], ['long', 'x'.repeat(5e5)]]) {
    const execute = async ({ n }) => ({ content: [{ type: 'text', text: padding + 'next is ' + (n + 1) + '.' }] });
    ${registry}.modelContext.registerTool({ name, description: name, inputSchema, execute });
  }
</script>`;

function ours(site, port) {
  return {
    args: ['dist/cli.js', 'mcp', '--relay', '--port', `${port}`, '--allow-origin', site.origin],
    html: `<script src="/dist/pagewire.page.js" data-relay-port="${port}"></script>${toolsOn('document')}`,
    files: ['dist/pagewire.page.js'],
  };
}

function theirs(site, port) {
  const relay = installPeer(PEER, PEER_VERSION);
  const files = {
    'global.js': `${installPeer('@mcp-b/global', PEER_VERSION)}/dist/index.iife.js`,
    'embed.js': `${relay}/dist/browser/embed.js`,
    'widget.html': `${relay}/dist/browser/widget.html`,
  };
  // Its page would otherwise look for relays on other ports.
  const headers = { 'content-security-policy': `connect-src 'self' ws://127.0.0.1:${port}` };
  for (const [name, file] of Object.entries(files)) {
    const type = name.endsWith('.js') ? 'text/javascript' : 'text/html';
    site.routes.set(`/peer/${name}`, { type, headers, body: readFileSync(file, 'utf8') });
  }
  const embed = `<script src="/peer/embed.js" data-relay-port="${port}"></script>`;
  return {
    args: [`${relay}/dist/cli.js`, '--port', `${port}`, '--widget-origin', site.origin],
    html: { headers, body: `<body><script src="/peer/global.js"></script>${toolsOn('navigator')}${embed}` },
    files: Object.values(files),
  };
}

/** Starts a relay with one tab. The tab has a window of its own, so that neither is in the background. */
async function start(contender, { site, browser, home, cleanUps }) {
  const { args, html, files } = contender(site, await freePort());
  const client = new Client({ name: 'bench', version: '1.0.0' });
  const env = { HOME: home, USERPROFILE: home };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
  cleanUps.push(() => client.close());
  const page = await (await browser.createBrowserContext()).newPage();
  await page.goto(site.page(html));
  for (let tries = 0; !(await client.listTools()).tools.some(({ name }) => name === 'long'); tries++) {
    if (tries === 300) throw new Error(`The tab did not reach ${args[0]}.`);
    await sleep(100);
  }
  async function call(name, n) {
    const text = textOf(await client.callTool({ name, arguments: { n } }));
    if (!text.includes(`next is ${n + 1}.`)) throw new Error(`${name} went wrong: ${text.slice(0, 200)}`);
  }
  await medianMs(200, (n) => call('short', n));
  return { call, kilobytes: files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length / 1000, 0) };
}

const row = (pagewire, peer) => ({
  pagewire: rounded(pagewire),
  [PEER]: rounded(peer),
  ratio: (pagewire / peer).toFixed(2),
});

/** The sides take turns, so that whatever else the machine does costs both alike. */
async function compare(sides, turns, count, work) {
  const times = [[], []];
  for (let turn = 0; turn < turns; turn++)
    for (const [index, { call }] of sides.entries()) times[index].push(await medianMs(count, (n) => work(call, n)));
  return row(...times.map(median));
}

export default async function relay() {
  const home = mkdtempSync(join(tmpdir(), 'pagewire-bench-'));
  const world = { site: await startSite(), browser: await launchChromium(), home, cleanUps: [] };
  const burst = (call) => Promise.all(Array.from({ length: 200 }, (_, n) => call('short', n)));
  try {
    const sides = [await start(ours, world), await start(theirs, world)];
    console.table({
      'one call, ms': await compare(sides, 101, 21, (call, n) => call('short', n)),
      '200 calls at once, ms': await compare(sides, 11, 1, burst),
      'a 500 KB result, ms': await compare(sides, 31, 1, (call, n) => call('long', n)),
      'in the page, gzipped KB': row(...sides.map(({ kilobytes }) => kilobytes)),
    });
  } finally {
    await world.browser.close();
    for (const cleanUp of world.cleanUps) await cleanUp();
    world.site.close();
    rmSync(home, { recursive: true });
  }
}
