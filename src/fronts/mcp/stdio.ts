import { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
import { onListChange } from './list-changes.js';
import { createMcpServer, type McpOptions } from './server.js';

/** Serves one client on stdin and stdout. Resolves when the client has gone. */
export function serveMcpOnStdio(options: McpOptions): Promise<void> {
  const transport = new StdioServerTransport(process.stdin, process.stdout);
  const send = transport.send.bind(transport);
  transport.send = (message) => {
    // Answers that are ready together leave in one write.
    if (!process.stdout.writableCorked) {
      process.stdout.cork();
      process.nextTick(() => process.stdout.uncork());
    }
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
