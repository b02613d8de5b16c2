// 50 clients of every kind call into 20 tabs through one `pagewire serve`.
import { MCP_CLIENTS, startServe, startSite, textOf } from './support/harness.mjs';
import { assertClean, audit } from './support/ledger.mjs';

const CLIENTS = 50;
const TABS = 20;
const CALLS_PER_CLIENT = 100;
const MOST_MS = 60_000;

// Calls take different times, so answers overtake each other.
const PAGE = `<script>
  const tab = Number(location.search.slice(1));
  const runs = [];
  const register = (name, execute) => document.modelContext.registerTool({ name, description: name, execute });
  register('runs', () => runs);
  register('stamp', ({ id }) => {
    runs.push({ id, tab });
    return new Promise((resolve) => setTimeout(resolve, id % 5, { id, tab }));
  });
</script>`;

export default async function manyClients() {
  const site = await startSite();
  const server = await startServe();
  try {
    const url = site.page(PAGE);
    const tabs = [];
    for (let tab = 0; tab < TABS; tab++) tabs.push(await server.open(`${url}?${tab}`));
    const kinds = [...Object.keys(MCP_CLIENTS), 'REST'];
    const clients = await Promise.all(
      Array.from({ length: CLIENTS }, (_, index) => callerOf(server, kinds[index % kinds.length])),
    );

    const calls = [];
    const rows = {
      'one of each kind, in turn': await run(tabs, calls, [clients.slice(0, kinds.length)]),
      [`${CLIENTS} at once`]: await run(
        tabs,
        calls,
        clients.map((client) => [client]),
      ),
    };
    console.table(rows);
    const [alone, together] = Object.values(rows).map((row) => row['calls/s']);
    console.log(`${CLIENTS} clients get ${(together / alone).toFixed(1)} times the calls a second of one`);

    const rest = await callerOf(server, 'REST');
    assertClean(audit(calls, (await Promise.all(tabs.map((tab) => rest(tab, 'runs', {})))).flat()));
  } finally {
    await server.close();
    site.close();
  }
}

async function callerOf(server, kind) {
  if (kind === 'REST') {
    return async ({ tools }, name, input) => {
      const { tool_ref } = tools.find(({ tool }) => tool.name === name);
      return (await server.request('POST', '/webmcp/invoke', { tool_ref, input })).body.output;
    };
  }
  const client = await server.connect(kind);
  return async ({ page }, name, input) => {
    const request = { name: 'webmcp_call_tool', arguments: { name, arguments: input, page: page.tab_id } };
    return JSON.parse(textOf(await client.callTool(request)));
  };
}

/** Lanes run at once. Within a lane, its clients take turns. */
async function run(tabs, calls, lanes) {
  const startedAt = performance.now();
  const times = [];
  async function runLane(clients, lane) {
    for (let turn = 0; turn < CALLS_PER_CLIENT * clients.length && performance.now() - startedAt < MOST_MS; turn++) {
      const call = { id: calls.length, tab: (lane + turn) % TABS };
      calls.push(call);
      const sentAt = performance.now();
      call.answer = await clients[turn % clients.length](tabs[call.tab], 'stamp', { id: call.id }).catch(console.error);
      times.push(performance.now() - sentAt);
    }
  }
  await Promise.all(lanes.map(runLane));
  const seconds = (performance.now() - startedAt) / 1000;
  times.sort((a, b) => a - b);
  const percentile = (share) => Number(times[Math.floor(share * times.length)].toFixed(1));
  return {
    calls: times.length,
    'calls/s': Math.round(times.length / seconds),
    'median ms': percentile(0.5),
    'p95 ms': percentile(0.95),
  };
}
