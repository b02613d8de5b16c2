// The relay beside MCP-B's: the same client, browser and tools, each with its own page library, in alternating rounds.
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { launchChromium, startSite, textOf } from './support/harness.mjs';
import { median, medianMs, rounded } from './support/measure.mjs';
import { installPeer } from './support/peer.mjs';

const ROUNDS = 5;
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

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function round(contender, { site, browser, home }) {
  const { args, html, files } = contender(site, await freePort());
  const client = new Client({ name: 'bench', version: '1.0.0' });
  const env = { HOME: home, USERPROFILE: home };
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' }));
  const page = await browser.newPage();
  async function call(name, n) {
    const text = textOf(await client.callTool({ name, arguments: { n } }));
    if (!text.includes(`next is ${n + 1}.`)) throw new Error(`${name} went wrong: ${text.slice(0, 200)}`);
  }
  try {
    await page.goto(site.page(html));
    for (let tries = 0; !(await client.listTools()).tools.some(({ name }) => name === 'long'); tries++) {
      if (tries === 300) throw new Error(`The tab did not reach ${args[0]}.`);
      await sleep(100);
    }
    await medianMs(100, (n) => call('short', n));
    return {
      'one call, ms': await medianMs(500, (n) => call('short', n)),
      '200 calls at once, ms': await medianMs(3, () =>
        Promise.all(Array.from({ length: 200 }, (_, n) => call('short', n))),
      ),
      'a 500 KB result, ms': await medianMs(7, (n) => call('long', n)),
      'in the page, gzipped KB': files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length / 1000, 0),
    };
  } finally {
    await page.close();
    await client.close();
  }
}

export default async function relay() {
  const home = mkdtempSync(join(tmpdir(), 'pagewire-bench-'));
  const world = { site: await startSite(), browser: await launchChromium(), home };
  const rounds = [[], []];
  try {
    for (let count = 0; count < ROUNDS; count++)
      for (const [side, contender] of [ours, theirs].entries()) rounds[side].push(await round(contender, world));
  } finally {
    await world.browser.close();
    world.site.close();
    rmSync(home, { recursive: true });
  }
  const rows = Object.keys(rounds[0][0]).map((name) => {
    const [pagewire, peer] = rounds.map((side) => median(side.map((figures) => figures[name])));
    return [name, { pagewire: rounded(pagewire), [PEER]: rounded(peer), ratio: (pagewire / peer).toFixed(2) }];
  });
  console.table(Object.fromEntries(rows));
}
