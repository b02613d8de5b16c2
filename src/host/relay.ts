import { beforeExit } from '../cli/exit.js';
import type { RelayFlags } from '../cli/flags/relay.js';
import { warn } from '../cli/terminal.js';
import type { HttpServer } from '../http/server.js';
import { listTab } from '../sources/relay/list-tab.js';
import { startRelay } from '../sources/relay/relay.js';
import type { Bridge } from './host.js';

/** Shows the user's own tabs to this process's agents. The relay uses `server` if that listens on 127.0.0.1. */
export async function relayTabs({ merge }: Bridge, flags: RelayFlags, server?: HttpServer): Promise<void> {
  const { allowOrigin: origins = [] } = flags;
  const port = server?.port ?? flags.port;
  const relay = await startRelay({
    port,
    origins,
    warn,
    server: server?.url === `http://127.0.0.1:${port}` ? server : undefined,
  });
  beforeExit(relay.close);
  relay.onTab((tab) => listTab(merge, tab));
  const welcome = origins.length
    ? `takes tabs of ${origins.join(', ')}`
    : 'takes no tab until --allow-origin names its site';
  warn(`The relay on http://127.0.0.1:${relay.port} ${welcome}.`);
}
