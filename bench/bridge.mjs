// pagewire beside Chrome DevTools MCP: the same client, browser and pages, in alternating rounds.
import { installDevtoolsMcp, PEER, startPeer } from './support/devtools-mcp.mjs';
import { connectMcp, native, script, startSite, tool } from './support/harness.mjs';
import { median, medianMs, residentMb, rounded } from './support/measure.mjs';

const ROUNDS = 5;
const SCHEMA = `inputSchema: { type: 'object', properties: { n: { type: 'number' } } }`;
const successor = (name) => tool(name, `({ n }) => 'next is ' + (n + 1) + '.'`, SCHEMA);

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
  const folder = installDevtoolsMcp();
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
