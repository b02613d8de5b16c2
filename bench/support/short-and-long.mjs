// Two tools in a page, and two ways of reaching them side by side.
import { textOf } from './harness.mjs';
import { median, medianMs, rounded } from './measure.mjs';

/** The long answer stays below 1 MB, at which MCP-B's relay drops the tab. */
export const toolsOn = (registry) => `<script>
  const inputSchema = { type: 'object', properties: { n: { type: 'number' } } };
  for (const [name, padding] of [['short', ''], ['long', 'x'.repeat(5e5)]]) {
    const execute = async ({ n }) => ({ content: [{ type: 'text', text: padding + 'next is ' + (n + 1) + '.' }] });
    ${registry}.modelContext.registerTool({ name, description: name, inputSchema, execute });
  }
</script>`;

/** Gives the function that calls a tool and checks its answer, once that is warm. */
export async function callerFor(client) {
  for (let tries = 0; !(await client.listTools()).tools.some(({ name }) => name === 'long'); tries++) {
    if (tries === 300) throw new Error('The tab did not connect.');
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  async function call(name, n) {
    const text = textOf(await client.callTool({ name, arguments: { n } }));
    if (!text.includes(`next is ${n + 1}.`)) throw new Error(`${name} went wrong: ${text.slice(0, 200)}`);
  }
  await medianMs(200, (n) => call('short', n));
  return call;
}

export const row = (names, [first, second]) => ({
  [names[0]]: rounded(first),
  [names[1]]: rounded(second),
  ratio: (first / second).toFixed(2),
});

/** The sides take turns, so that whatever else the machine does costs both alike. */
export async function compareCalls(names, calls) {
  async function compare(turns, count, work) {
    const times = [[], []];
    for (let turn = 0; turn < turns; turn++)
      for (const [index, call] of calls.entries()) times[index].push(await medianMs(count, (n) => work(call, n)));
    return row(names, times.map(median));
  }
  const burst = (call) => Promise.all(Array.from({ length: 200 }, (_, n) => call('short', n)));
  return {
    'one call, ms': await compare(101, 21, (call, n) => call('short', n)),
    '200 calls at once, ms': await compare(11, 1, burst),
    'a 500 KB result, ms': await compare(31, 1, (call, n) => call('long', n)),
  };
}
