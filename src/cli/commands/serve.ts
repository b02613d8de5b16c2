import { mountModelProxy } from '../../fronts/model/proxy.js';
import { type Bridge, createBridge, openFirstPages } from '../../host/host.js';
import { modelSettings } from '../../host/model-settings.js';
import { relayTabs } from '../../host/relay.js';
import { type Server, startServer } from '../../host/server.js';
import { PortTakenError } from '../../http/server.js';
import type { AgentFlags, BrowserFlags } from '../flags/browser.js';
import type { ModelFlags } from '../flags/model.js';
import type { RelayFlags } from '../flags/relay.js';
import type { ServerFlags } from '../flags/server.js';
import { tell } from '../terminal.js';

export type ServeFlags = BrowserFlags &
  AgentFlags &
  ServerFlags &
  ModelFlags &
  RelayFlags & { watchRefusals?: boolean };

/** Resolves once the server is ready. It then runs until a signal ends the process. */
export async function serve(urls: string[], flags: ServeFlags): Promise<void> {
  const model = flags.modelUrl === undefined ? undefined : modelSettings(flags.modelUrl, flags);
  const bridge = createBridge(flags, { diagnoses: true, watchRefusals: flags.watchRefusals });
  const server = await (flags.relay ? startWithRelay : startServer)(bridge, flags);
  const modelLine = model && mountModelProxy(server, model, urls, flags);
  await openFirstPages(bridge, urls);
  server.announce();
  if (modelLine) tell(modelLine);
}

/** Where another pagewire's relay holds the port, this one shares its tabs and serves HTTP on a free port. */
async function startWithRelay(bridge: Bridge, flags: ServeFlags): Promise<Server> {
  const server = await startServer(bridge, flags).catch((error) => {
    if (error instanceof PortTakenError) return undefined;
    throw error;
  });
  await relayTabs(bridge, flags, server);
  return server ?? startServer(bridge, { ...flags, port: 0 });
}
