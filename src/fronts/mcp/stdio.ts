import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { batchWrites } from '../../node/batch-writes.js';
import { onListChange } from './list-changes.js';
import { createMcpServer, type McpOptions } from './server.js';

/** Serves one client on stdin and stdout. Resolves when the client has gone. */
export function serveMcpOnStdio(options: McpOptions): Promise<void> {
  const transport = new StdioServerTransport();
  const send = transport.send.bind(transport);
  transport.send = (message) => {
    batchWrites(process.stdout);
    return send(message);
  };
  serveStdio(
    () => {
      const server = createMcpServer(options);
      server.onclose = onListChange(options.hub, () => void server.sendToolListChanged().catch(() => {}));
      return server;
    },
    { transport },
  );
  return new Promise((resolve) => {
    const { onclose } = transport;
    transport.onclose = () => {
      onclose?.();
      resolve();
    };
  });
}
