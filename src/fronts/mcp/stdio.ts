import { serveStdio } from '@modelcontextprotocol/server/stdio';
import type { RefusedCall } from '../../core/refused-request.js';
import { logRefusedCall } from '../../hub/unresolved-calls.js';
import { ignore } from '../../util/ignore.js';
import { onToolListChange } from './list-changes.js';
import { createMcpServer, type McpOptions } from './server.js';
import { StdioTransport } from './stdio-transport.js';

/** Serves one client on stdin and stdout. Resolves with the cause when the client has gone. */
export function serveMcpOnStdio(options: McpOptions, warn: (message: string) => void): Promise<string> {
  const catchUp = (): Promise<unknown> => Promise.resolve(options.ready).then(() => options.hub.waitForFinishedCalls());
  const onRefusedCall = (call: RefusedCall): void => logRefusedCall(options.hub, call, 'MCP client');
  const transport = new StdioTransport({ input: process.stdin, output: process.stdout, warn, catchUp, onRefusedCall });
  serveStdio(
    () => {
      const server = createMcpServer(options);
      server.onclose = onToolListChange(options.hub, () => void server.sendToolListChanged().catch(ignore()));
      return server;
    },
    { transport },
  );
  return transport.ended;
}
