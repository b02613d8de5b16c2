import { createBridge, openFirstPages } from './bridge.js';
import type { AgentFlags, BrowserFlags } from './flags.js';
import type { ModelFlags } from './model-flags.js';
import { mountModelProxy } from './model-proxy.js';
import { modelSettings } from './model-settings.js';
import { startServer } from './server.js';
import type { ServerFlags } from './server-flags.js';
import { tell } from './terminal.js';

export type ServeFlags = BrowserFlags & AgentFlags & ServerFlags & ModelFlags;

/** Resolves once the server is ready. It then runs until a signal ends the process. */
export async function serve(urls: string[], flags: ServeFlags): Promise<void> {
  const model = flags.modelUrl === undefined ? undefined : modelSettings(flags.modelUrl, flags);
  const bridge = createBridge(flags);
  const server = await startServer(bridge, flags);
  const modelLine = model && mountModelProxy(server, model, urls, flags);
  await openFirstPages(bridge, urls);
  server.announce();
  if (modelLine) tell(modelLine);
}
