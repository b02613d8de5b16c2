// pagewire beside Chrome DevTools MCP: the same client, browser and pages, in alternating rounds.
import { readFileSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { CHROMIUM, connectMcp, native, OFFLINE_FLAGS, script, startSite, textOf, tool } from './support/harness.mjs';
import { median, medianMs, residentMb, rounded } from './support/measure.mjs';
import { installPeer } from './support/peer.mjs';

const ROUNDS = 5;
const PEER = 'chrome-devtools-mcp';
const SCHEMA = `inputSchema: { type: 'object', properties: { n: { type: 'number' } } }`;
const successor = (name) => tool(name, `({ n }) => 'next is ' + (n + 1) + '.'`, SCHEMA);

async function startPeer(folder) {
  const { bin } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const browserFlags = [
    ...OFFLINE_FLAGS,
    '--enable-features=WebMCP',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  const args = [
    `${folder}/${bin[PEER] ?? bin}`,
    ...['--headless', '--isolated', '--categoryExperimentalWebmcp', `--executablePath=${CHROMIUM}`],
    ...['--no-usage-statistics', '--no-performance-crux', '--no-page-id-routing'],
    ...browserFlags.map((flag) => `--chromeArg=${flag}`),
  ];
  const env = { ...process.env, CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1' };
  const transport = new StdioClientTransport({ command: process.execPath, args, env, stderr: 'ignore' });
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(transport);
  const text = async (name, input) => textOf(await client.callTool({ name, arguments: input }));
  return {
    pid: transport.pid,
    open: (url) => text('new_page', { url }),
    tools: () => text('list_webmcp_tools', {}),
    text: (toolName, input) => text('execute_webmcp_tool', { toolName, input: JSON.stringify(input) }),
    close: () => client.close(),
  };
}

async function round(start, site) {
  let server;
  async function call(name, n) {
    if (!(await server.text(name, { n })).includes(`next is ${n + 1}.`)) throw new Error(`${name} went wrong.`);
  }
  async function visit(name, more = '') {
    await server.open(site.page(more + native(successor(name))));
    await server.tools();
    await call(name, 0);
  }
  const long = native(tool('long', `({ n }) => 'x'.repeat(1e6) + 'next is ' + (n + 1) + '.'`, SCHEMA));
  const crowd = script(
    `for (let i = 0; i < 999; i++) document.modelContext.registerTool({ ...${successor('')}, name: 'c' + i });`,
  );
  try {
    return {
      'start to first result, ms': await medianMs(1, async () => {
        server = await start();
        await visit('first', long);
      }),
      'one call, ms': await medianMs(500, (n) => call('first', n)),
      '200 calls at once, ms': await medianMs(3, () =>
        Promise.all(Array.from({ length: 200 }, (_, n) => call('first', n))),
      ),
      "the server's memory, MB": residentMb(server.pid),
      'a 1 MB result, ms': await medianMs(7, (n) => call('long', n)),
      'open a page, list and call, ms': await medianMs(5, (n) => visit(`page${n}`)),
      'the same with 1,000 tools, ms': await medianMs(1, () => visit('crowd', crowd)),
    };
  } finally {
    await server?.close();
  }
}

export default async function bridge() {
  const folder = installPeer(PEER, '1.13.0');
  const site = await startSite();
  const [ours, theirs] = [[], []];
  for (let count = 0; count < ROUNDS; count++) {
    ours.push(await round(connectMcp, site));
    theirs.push(await round(() => startPeer(folder), site));
  }
  site.close();
  const rows = Object.keys(ours[0]).map((name) => {
    const [pagewire, peer] = [ours, theirs].map((rounds) => median(rounds.map((figures) => figures[name])));
    return [name, { pagewire: rounded(pagewire), [PEER]: rounded(peer), ratio: (pagewire / peer).toFixed(2) }];
  });
  console.table(Object.fromEntries(rows));
}
