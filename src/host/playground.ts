import { PagewireError } from '../core/errors.js';
import { type HttpServer, PortTakenError } from '../http/server.js';
import { MAX_RECONNECT_MS } from '../protocol/navigated-call.js';
import { PLAYGROUND_PATH } from '../protocol/playground/paths.js';
import { PLAYGROUND_TOOL_PREFIX } from '../protocol/playground/tools.js';
import { ExportsFolder } from '../sources/playground/exports-folder.js';
import { MAX_TAB_WAIT_MS, PlaygroundRouter } from '../sources/playground/router.js';
import { servePlayground } from '../sources/playground/routes.js';
import { ConnectedTabs } from '../sources/playground/tabs.js';
import { loopbackOrigins, parseOriginArgument } from '../sources/relay/origins.js';
import { createOneTimeCode, playgroundToken } from '../sources/relay/playground-auth.js';
import { registerRelayTab } from '../sources/relay/register-tab.js';
import { startRelay } from '../sources/relay/relay.js';
import { ensureUserKey, userKeyPath } from '../sources/relay/user-key.js';
import { errorMessage } from '../util/error-message.js';
import type { HostContext } from './host-context.js';
import { createPlaygroundAssets } from './playground-assets.js';
import { addSiteAutomation } from './playground-automation.js';
import { createPlaygroundBrowser } from './playground-browser.js';

/** A playground that has been added to the hub. */
export interface Playground {
  /** The link of a tab that connects to this process. It holds the token. */
  url: string;
  port: number;
  /** Downloads what is missing and opens a tab. In an unattended browser, it also waits for the site. */
  open(): Promise<void>;
}

/** The URL of a playground tab, with no credentials. It works in a browser that has been given the token before. */
export function playgroundLink(port: number, siteId?: string): string {
  return `http://127.0.0.1:${port}/?mcp=yes&mcp-port=${port}${siteId ? `&site=${encodeURIComponent(siteId)}` : ''}`;
}

/** A playground link with a one-time code, which authorizes the browser that opens it. */
export function oneTimePlaygroundLink(port: number, siteId?: string): string {
  return `${playgroundLink(port, siteId)}&code=${createOneTimeCode(port)}`;
}

/** Adds the playground's tools to the hub. Without a `server`, the relay listens or joins another playground. */
export async function addPlayground(hostContext: HostContext, server?: HttpServer): Promise<Playground> {
  const {
    hub: { registry, policy },
    options,
    warn,
    onClose,
  } = hostContext;
  const { wordpress, php, blueprint, mounts, exports: exportsPath } = options.playground ?? {};
  const assets = await createPlaygroundAssets(hostContext);
  const mounted = assets.mounts.map(({ folder }) => folder);
  const exports = exportsPath === undefined ? undefined : new ExportsFolder(exportsPath, mounted);
  try {
    ensureUserKey();
  } catch (cause) {
    warn(
      `The playground's link works only until pagewire stops: ${userKeyPath()} can't be made (${errorMessage(cause)}).`,
    );
  }
  // Port 0 becomes a number only once the relay listens, and no tab can come before that.
  const origins = [...loopbackOrigins(hostContext.port), ...(options.relay?.origins?.map(parseOriginArgument) ?? [])];
  let isHost = false;
  const relay = await startRelay({
    port: hostContext.port,
    origins,
    warn,
    server,
    extension: hostContext.extension,
    onPrimary(own, isSessionKey) {
      isHost = true;
      origins.push(...loopbackOrigins(own.port));
      servePlayground(own, assets, isSessionKey);
      for (const { folder, leftOut } of assets.mounts)
        if (leftOut.length) warn(`--mount ${folder} leaves out ${leftOut.join(', ')}`);
    },
  });
  onClose(relay.close);
  const { port } = relay;
  // A playground tab keeps the token of its server, which may be another pagewire's.
  policy.ownServers?.push({ hasOrigin: (origin) => loopbackOrigins(port).includes(origin) });
  const base = `http://127.0.0.1:${port}`;
  if (!isHost && !(await fetch(`${base}${PLAYGROUND_PATH}/index.html`)).ok) throw new PortTakenError(port);
  if (!isHost) warn(`Sharing the playground that runs on port ${port}. For one of its own, choose another --port.`);
  if (!isHost && (wordpress || php || blueprint || mounts?.length))
    warn(
      'Its sites are made by the flags that it was started with, and not by the --mount, --wordpress, --php or --blueprint here.',
    );
  const url = (siteId?: string): string => playgroundLink(port, siteId);
  const links = {
    withToken: (siteId?: string): string => `${url(siteId)}&token=${playgroundToken(port)}`,
    withCode: (siteId?: string): string => oneTimePlaygroundLink(port, siteId),
  };

  const tabs = new ConnectedTabs();
  const browser = createPlaygroundBrowser(hostContext, links);
  let opening: Promise<void> | undefined;
  let hasOpened = !isHost;
  async function openFirstTab(): Promise<void> {
    // A tab that is reloading, or whose pagewire has gone, comes back by itself.
    if (hasOpened && (await tabs.waitForTab(MAX_RECONNECT_MS))) return;
    if (hasOpened && !browser.isUnattended) return;
    await assets.runtime();
    hasOpened = true;
    if (await browser.open()) await tabs.waitForTab(MAX_TAB_WAIT_MS);
  }
  const expectTab = (): Promise<void> => (opening ??= openFirstTab().finally(() => (opening = undefined)));
  const router = new PlaygroundRouter({
    tabs,
    url,
    oneTimeUrl: links.withCode,
    expectTab,
    openTab: browser.open,
    exports,
  });

  registry.names.reserve(PLAYGROUND_TOOL_PREFIX);
  const page = registry.addPage({ kind: 'built-in', windowId: 0, url: url(), title: 'WordPress playground' });
  registry.attach(page, { origin: base, url: url() }, router);
  relay.onTab((tab) => {
    const isOwn = loopbackOrigins(port).includes(tab.origin);
    const listed = registerRelayTab(registry, tab, isOwn ? tabs.add(tab) : undefined);
    if (listed && isOwn) addSiteAutomation(registry, listed, tab, browser);
  });

  async function open(): Promise<void> {
    const reported = isHost ? await assets.prepare() : [];
    const opened = expectTab();
    if (!browser.isUnattended) return void opened.catch((cause) => warn(errorMessage(cause)));
    await opened;
    const { sites, message } = await router.listSites(new AbortController().signal);
    if (!sites.length) throw new PagewireError('unavailable', message ?? 'The site did not start.');
    const unreported = message?.split('\n').filter((line) => !reported.includes(line));
    if (unreported?.length) warn(unreported.join('\n'));
  }
  return { url: links.withToken(), port, open };
}
