import { serveMcpOnStdio } from '../mcp/stdio.js';
import { createBridge, openFirstPages } from './bridge.js';
import { EXIT } from './exit.js';
import type { AgentFlags, BrowserFlags } from './flags.js';
import type { PlaygroundFlags } from './playground-flags.js';
import type { RelayFlags } from './relay-flags.js';

export async function mcp(
  urls: string[],
  flags: BrowserFlags & AgentFlags & RelayFlags & PlaygroundFlags,
): Promise<number> {
  const bridge = createBridge(flags);
  if (flags.playground) await (await import('./playground.js')).playgroundBesideStdio(bridge, flags);
  else if (flags.relay) await (await import('./relay.js')).relayTabs(bridge, flags);
  const ready = openFirstPages(bridge, urls);
  await serveMcpOnStdio({
    guard: bridge.guard,
    opener: bridge.opener,
    directTools: flags.directTools ?? true,
    ready,
  });
  return EXIT.ok;
}
