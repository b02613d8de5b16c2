import { type JSONRPCMessage, Server, type Transport } from '@modelcontextprotocol/server';
import { debug, isDebugging } from '../../util/debug.js';
import { truncate } from '../../util/text.js';

/** An MCP server that writes its traffic to the debug log, whichever transport it is given. */
export class LoggingMcpServer extends Server {
  override connect(transport: Transport): Promise<void> {
    if (!isDebugging('mcp')) return super.connect(transport);
    const { send, onmessage } = transport;
    transport.send = (message, options) => {
      debug('mcp', () => `sent ${summaryOf(message)}`);
      return send.call(transport, message, options);
    };
    // The SDK calls a handler that the transport already has before its own.
    transport.onmessage = (message, extra) => {
      debug('mcp', () => `received ${summaryOf(message)}`);
      onmessage?.(message, extra);
    };
    return super.connect(transport);
  }
}

function summaryOf(message: JSONRPCMessage): string {
  const kind = 'method' in message ? message.method : 'error' in message ? `error ${message.error.code}` : 'result';
  return truncate('id' in message ? `${kind} #${message.id}` : kind, 200);
}
