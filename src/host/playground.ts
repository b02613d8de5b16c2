import { messageOf, PagewireError } from '../core/errors.js';
import { MAX_RECONNECT_MS, MAX_TAB_WAIT_MS } from '../core/limits.js';
import { type HttpServer, PortTakenError } from '../http/server.js';
import { listTab } from '../sources/relay/list-tab.js';
import { readOrigin } from '../sources/relay/origins.js';
import { startRelay } from '../sources/relay/relay.js';
import { readBlueprint } from '../sources/wordpress/blueprint.js';
import { findRelease } from '../sources/wordpress/release.js';
import { Router } from '../sources/wordpress/router.js';
import { type Assets, mountPlayground } from '../sources/wordpress/routes.js';
import { ensureRuntime } from '../sources/wordpress/set-up.js';
import { Tabs } from '../sources/wordpress/tabs.js';
import { APP } from '../wordpress/paths.js';
import { TOOL_PREFIX } from '../wordpress/tools/definitions.js';
import { playgroundBrowser } from './playground-browser.js';
import type { Wiring } from './wiring.js';

export interface Playground {
  /** The link of a tab that connects to this process. */
  url: string;
  port: number;
  /** Sets up what is missing and opens a tab. Where nobody watches, it also waits for the site. */
  open(): Promise<void>;
}

/** Adds the playground's tools to the hub. Without a `server`, the relay listens or joins another playground. */
export async function addPlayground(wiring: Wiring, server?: HttpServer): Promise<Playground> {
  const {
    hub: { directory },
    options,
    warn,
    onClose,
  } = wiring;
  const { wordpress, blueprint: file } = options.playground ?? {};
  const blueprint = file === undefined ? undefined : await readBlueprint(file);
  const assets = untilItWorks(() => prepareAssets(wiring, wordpress, blueprint));
  const ownOrigins = (port: number): string[] => ['127.0.0.1', 'localhost'].map((host) => `http://${host}:${port}`);
  // Port 0 becomes a number only once the relay listens, and no tab can come before that.
  const origins = [...ownOrigins(wiring.port), ...(options.relay?.origins?.map(readOrigin) ?? [])];
  let isHost = false;
  const relay = await startRelay({
    port: wiring.port,
    origins,
    warn,
    server,
    extension: wiring.extension,
    onHost({ app, port }) {
      isHost = true;
      origins.push(...ownOrigins(port));
      mountPlayground(app, assets);
    },
  });
  onClose(relay.close);
  const { port } = relay;
  const base = `http://127.0.0.1:${port}`;
  if (!isHost && !(await fetch(`${base}${APP}/index.html`)).ok) throw new PortTakenError(port);
  if (!isHost) warn(`Sharing the playground that runs on port ${port}. For one of its own, choose another --port.`);
  const url = (siteId?: string): string =>
    `${base}/?mcp=yes&mcp-port=${port}${siteId ? `&site=${encodeURIComponent(siteId)}` : ''}`;

  const tabs = new Tabs();
  const browser = playgroundBrowser(wiring);
  let opening: Promise<void> | undefined;
  let hasOpened = !isHost;
  async function openFirstTab(): Promise<void> {
    // A tab that is reloading, or whose pagewire has gone, comes back by itself.
    if (hasOpened && (await tabs.arrival(MAX_RECONNECT_MS))) return;
    if (hasOpened && !browser.isUnattended) return;
    await assets();
    hasOpened = true;
    if (await browser.open(url())) await tabs.arrival(MAX_TAB_WAIT_MS);
  }
  const expectTab = (): Promise<void> => (opening ??= openFirstTab().finally(() => (opening = undefined)));
  const router = new Router({ tabs, url, expectTab, openTab: browser.open });

  directory.names.reserve(TOOL_PREFIX);
  const page = directory.addPage({ kind: 'built-in', windowId: 0, url: url(), title: 'WordPress playground' });
  directory.attach(page, { origin: base, url: url() }, router);
  relay.onTab((tab) => listTab(directory, tab, ownOrigins(port).includes(tab.origin) ? tabs.add(tab) : undefined));

  async function open(): Promise<void> {
    if (isHost) await assets();
    const opened = expectTab();
    if (!browser.isUnattended) return void opened.catch((cause) => warn(messageOf(cause)));
    await opened;
    const { sites, message } = await router.listSites(new AbortController().signal);
    if (!sites.length) throw new PagewireError('unavailable', message ?? 'The site did not start.');
    if (message) warn(message);
  }
  return { url: url(), port, open };
}

async function prepareAssets(
  { warn, onClose }: Wiring,
  wordpress: string | undefined,
  blueprint: Assets['blueprint'],
): Promise<Assets> {
  const stop = new AbortController();
  onClose(() => stop.abort());
  const options = { report: warn, signal: stop.signal };
  const release = wordpress === undefined ? undefined : await findRelease(wordpress, options);
  return { runtime: await ensureRuntime(options), release, blueprint };
}

/** Shares one run of `work`. After a failure, the next call tries again. */
function untilItWorks<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let run: Promise<Result> | undefined;
  return () =>
    (run ??= work().catch((cause) => {
      run = undefined;
      throw cause;
    }));
}
