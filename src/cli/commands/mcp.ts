import { serveMcpOnStdio } from '../../fronts/mcp/stdio.js';
import { createBridge, openFirstPages } from '../../host/host.js';
import { EXIT } from '../exit.js';
import type { AgentFlags, BrowserFlags } from '../flags/browser.js';
import type { PlaygroundFlags } from '../flags/playground.js';
import type { RelayFlags } from '../flags/relay.js';

export async function mcp(
  urls: string[],
  flags: BrowserFlags & AgentFlags & RelayFlags & PlaygroundFlags,
): Promise<number> {
  const bridge = createBridge(flags);
  if (flags.playground) await (await import('./playground.js')).playgroundBesideStdio(bridge, flags);
  else if (flags.relay) await (await import('../../host/relay.js')).relayTabs(bridge, flags);
  const ready = openFirstPages(bridge, urls);
  await serveMcpOnStdio({
    guard: bridge.guard,
    opener: bridge.opener,
    directTools: flags.directTools ?? true,
    ready,
  });
  return EXIT.ok;
}
