const PROBE = `process.on('SIGUSR2', () => { gc(); console.error('heap ' + process.memoryUsage().heapUsed); })`;

/** The environment in which `heapOf` can ask a pagewire. */
export const HEAP_PROBE = { NODE_OPTIONS: `--expose-gc --import=data:text/javascript,${encodeURIComponent(PROBE)}` };

/** The server's live heap in MB, after a collection. */
export async function heapOf(mcp) {
  const readings = () => [...mcp.stderr().matchAll(/^heap (\d+)$/gm)];
  const known = readings().length;
  process.kill(mcp.pid, 'SIGUSR2');
  while (readings().length === known) await mcp.call('webmcp_list_pages');
  return readings().at(-1)[1] / 2 ** 20;
}
