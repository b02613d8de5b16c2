import type { HttpServer } from '../http/server.js';
import { parseOriginArgument } from '../sources/relay/origins.js';
import { registerRelayTab } from '../sources/relay/register-tab.js';
import { startRelay } from '../sources/relay/relay.js';
import type { HostContext } from './host-context.js';

/**
 * Starts the relay, which adds the user's own tabs to the hub, and resolves to its port. It shares `server` if that is
 * on 127.0.0.1.
 */
export async function addRelay(
  { hub, options, warn, onClose, ...hostContext }: HostContext,
  server?: HttpServer,
): Promise<number> {
  const origins = options.relay?.origins?.map(parseOriginArgument) ?? [];
  const port = server?.port ?? hostContext.port;
  const relay = await startRelay({
    port,
    origins,
    warn,
    extension: hostContext.extension,
    server: server?.url === `http://127.0.0.1:${port}` ? server : undefined,
  });
  onClose(relay.close);
  relay.onTab((tab) => registerRelayTab(hub.registry, tab));
  const welcome = origins.length
    ? `takes tabs of ${origins.join(', ')}`
    : 'takes no tab until --allow-origin names its site';
  if (options.relay) warn(`The relay on http://127.0.0.1:${relay.port} ${welcome}.`);
  return relay.port;
}
