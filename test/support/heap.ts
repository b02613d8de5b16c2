const PROBE = `process.on('SIGUSR2', () => { gc(); console.error('memory ' + JSON.stringify(process.memoryUsage())); })`;

/** The environment variables that a pagewire process needs for `memoryOf`. */
export const HEAP_PROBE = { NODE_OPTIONS: `--expose-gc --import=data:text/javascript,${encodeURIComponent(PROBE)}` };

/** The server's live heap and resident size in MB, after a collection. */
export async function memoryOf(mcp) {
  const readings = () => [...mcp.stderr().matchAll(/^memory (\{.*\})$/gm)];
  const known = readings().length;
  process.kill(mcp.pid, 'SIGUSR2');
  while (readings().length === known) await mcp.call('webmcp_list_pages');
  const { heapUsed, rss } = JSON.parse(readings().at(-1)[1]);
  return { heapMb: heapUsed / 2 ** 20, rssMb: rss / 2 ** 20 };
}
