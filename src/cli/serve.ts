import { createBridge, openFirstPages } from './bridge.js';
import type { AgentFlags, BrowserFlags } from './flags.js';
import { startServer } from './server.js';
import type { ServerFlags } from './server-flags.js';

export type ServeFlags = BrowserFlags & AgentFlags & ServerFlags;

/** Resolves once the server is ready. It then runs until a signal ends the process. */
export async function serve(urls: string[], flags: ServeFlags): Promise<void> {
  const bridge = createBridge(flags);
  const server = await startServer(bridge, flags);
  await openFirstPages(bridge, urls);
  server.announce();
}
