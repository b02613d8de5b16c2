import { PagewireError } from '../core/errors.js';
import { PortTakenError } from '../http/server.js';
import { MAX_RECONNECT_MS } from '../protocol/navigated-call.js';
import { PlaygroundRouter } from '../sources/playground/router.js';
import { ConnectedTabs } from '../sources/playground/tabs.js';
import { loopbackOrigins } from '../sources/relay/origins.js';
import { joinAsSecondary } from '../sources/relay/secondary.js';
import { oneTimePlaygroundLink, playgroundLink } from './playground.js';

/** Joins the playground that another process runs on `port`, for a command that works with its sites and then ends. */
export async function joinPlayground(port: number, warn: (message: string) => void): Promise<PlaygroundRouter> {
  const tabs = new ConnectedTabs();
  await joinAsSecondary(port, { origins: loopbackOrigins(port), warn, onTab: (tab) => void tabs.add(tab) }).catch(
    (cause) => {
      if (!(cause instanceof PortTakenError)) throw cause;
      const fix = 'Start one with "pagewire playground", or name its port with --port';
      throw new PagewireError('unavailable', `No playground runs on port ${port}. ${fix}.`);
    },
  );
  return new PlaygroundRouter({
    tabs,
    url: (siteId) => playgroundLink(port, siteId),
    oneTimeUrl: () => oneTimePlaygroundLink(port),
    expectTab: async () => void (await tabs.waitForTab(MAX_RECONNECT_MS)),
    openTab: async () => false,
  });
}
