import { PagewireError } from '../core/errors.js';
import { PortTakenError } from '../http/server.js';
import { MAX_RECONNECT_MS } from '../protocol/departure.js';
import { Router } from '../sources/playground/router.js';
import { Tabs } from '../sources/playground/tabs.js';
import { joinRelay } from '../sources/relay/join.js';
import { ownOrigins } from '../sources/relay/origins.js';
import { oneTimeLink, playgroundLink } from './playground.js';

export { ExportsFolder, readAsZip } from '../sources/playground/exports-folder.js';

/** For a command that works with the sites of a playground that is running, and ends. */
export async function joinPlayground(port: number, warn: (message: string) => void): Promise<Router> {
  const tabs = new Tabs();
  await joinRelay(port, { origins: ownOrigins(port), warn, onTab: (tab) => void tabs.add(tab) }).catch((cause) => {
    if (!(cause instanceof PortTakenError)) throw cause;
    const fix = 'Start one with "pagewire playground", or name its port with --port';
    throw new PagewireError('unavailable', `No playground runs on port ${port}. ${fix}.`);
  });
  return new Router({
    tabs,
    url: (siteId) => playgroundLink(port, siteId),
    oneTimeUrl: () => oneTimeLink(port),
    expectTab: async () => void (await tabs.arrival(MAX_RECONNECT_MS)),
    openTab: async () => false,
  });
}
