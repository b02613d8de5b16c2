// The relay beside MCP-B's: the same client, browser and tools, each with its own page library.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { freePort, launchChromium, startSite } from './support/harness.mjs';
import { installPeer } from './support/peer.mjs';
import { callerFor, compareCalls, row, toolsOn } from './support/short-and-long.mjs';

const PEER = '@mcp-b/webmcp-local-relay';
const PEER_VERSION = '2.2.0';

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
  const call = await callerFor(client);
  return { call, kilobytes: files.reduce((sum, file) => sum + gzipSync(readFileSync(file)).length / 1000, 0) };
}

export default async function relay() {
  const home = mkdtempSync(join(tmpdir(), 'pagewire-bench-'));
  const world = { site: await startSite(), browser: await launchChromium(), home, cleanUps: [] };
  const names = ['pagewire', PEER];
  try {
    const sides = [await start(ours, world), await start(theirs, world)];
    console.table({
      ...(await compareCalls(
        names,
        sides.map(({ call }) => call),
      )),
      'in the page, gzipped KB': row(
        names,
        sides.map(({ kilobytes }) => kilobytes),
      ),
    });
  } finally {
    await world.browser.close();
    for (const cleanUp of world.cleanUps) await cleanUp();
    world.site.close();
    rmSync(home, { recursive: true });
  }
}
