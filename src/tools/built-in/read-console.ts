import { MAX_SNAPSHOT_PART_SIZE } from '../../core/snapshot.js';
import { requireAutomation } from '../context.js';
import { defineTool } from '../define-tool.js';
import { formatConsoleEntries } from '../page/console.js';
import { pageHeading } from '../page/snapshots.js';

/** The built-in tool that gives a tab's console messages. */
export const readConsoleTool = defineTool({
  name: 'webmcp_read_console',
  title: 'Read the console',
  description: "Gives a page's console messages, uncaught errors and failed requests, since it was loaded.",
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint: true },
  scope: 'tab',
  needs: 'read',
  route: { id: 'readConsole', path: 'console' },
  async handler(_, context) {
    const { memory } = context;
    const entries = await requireAutomation(context, 'console')(() => true);
    memory.consolePosition = entries.at(-1)?.time ?? memory.consolePosition ?? 0;
    const text = formatConsoleEntries(entries, MAX_SNAPSHOT_PART_SIZE) || '(It is empty.)';
    return { status: 'completed', output: `The console of ${pageHeading(context)}\n\n${text}` };
  },
});
