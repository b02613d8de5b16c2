// Ten times the tabs and tools may cost at most ten times the time and memory.
import { connectMcp, HEAP_PROBE, memoryOf, script, startSite } from './support/harness.mjs';
import { medianMs, residentMb, rounded } from './support/measure.mjs';

const TOOLS_PER_TAB = 20;
const PAGE = script(`for (let n = 0; n < ${TOOLS_PER_TAB}; n++) document.modelContext.registerTool({
  name: 'tool_' + location.search.slice(1) + '_' + n, description: 'Doubles a number.',
  inputSchema: { type: 'object', properties: { n: { type: 'number' } } }, execute: ({ n }) => 2 * n });`);

async function measure(url, tabs) {
  let mcp;
  try {
    const figures = {
      'start and open every tab, ms': await medianMs(1, async () => {
        mcp = await connectMcp([], { env: HEAP_PROBE });
        for (let tab = 0; tab < tabs; tab++) await mcp.open(`${url}?${tab}`);
      }),
      'list every tool, ms': await medianMs(41, async () => {
        if ((await mcp.tools()).length !== tabs * TOOLS_PER_TAB) throw new Error('Tools are missing.');
      }),
      'one call, ms': await medianMs(500, async (n) => {
        if ((await mcp.text(`tool_${n % tabs}_0`, { n })) !== `${2 * n}`) throw new Error('A call went wrong.');
      }),
    };
    return { ...figures, 'heap, MB': (await memoryOf(mcp)).heapMb, 'resident memory, MB': residentMb(mcp.pid) };
  } finally {
    await mcp?.close();
  }
}

export default async function growth() {
  const site = await startSite();
  const url = site.page(PAGE);
  const [small, large] = [await measure(url, 5), await measure(url, 50)];
  site.close();
  const rows = Object.keys(small).map((name) => [
    name,
    {
      '100 tools, 5 tabs': rounded(small[name]),
      '1,000 tools, 50 tabs': rounded(large[name]),
      ratio: rounded(large[name] / small[name]),
    },
  ]);
  console.table(Object.fromEntries(rows));
}
