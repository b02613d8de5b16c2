import { messageOf } from '../../core/errors.js';
import { type Bridge, createBridge } from '../../host/host.js';
import { addPlayground } from '../../host/playground.js';
import { startServer } from '../../host/server.js';
import type { AgentFlags, BrowserFlags } from '../flags/browser.js';
import type { PlaygroundFlags } from '../flags/playground.js';
import type { RelayFlags } from '../flags/relay.js';
import type { ServerFlags } from '../flags/server.js';
import { tell, warn } from '../terminal.js';

/** Resolves once the playground is ready. It then runs until a signal ends the process. */
export async function playground(flags: BrowserFlags & AgentFlags & ServerFlags & PlaygroundFlags): Promise<void> {
  const bridge = createBridge(flags);
  const server = await startServer(bridge, flags, { inspectorPath: '/inspector' });
  const { url, open } = await addPlayground(bridge, flags, server);
  await open();
  tell(`  WordPress  ${url}`);
  server.announce();
}

/** The client gets its answers and its list at once. Only calls wait for the set-up and the tab. */
export async function playgroundBesideStdio(
  bridge: Bridge,
  flags: BrowserFlags & RelayFlags & PlaygroundFlags,
): Promise<void> {
  const { url, open } = await addPlayground(bridge, flags);
  warn(`The playground is at ${url}`);
  open().catch((cause) => warn(messageOf(cause)));
}
