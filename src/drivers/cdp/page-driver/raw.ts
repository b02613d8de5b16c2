import type { PageDriver } from '../../../core/page-driver.js';
import type { Progress } from '../../../core/progress.js';
import type { RawBrowser, RawCdpDriver, ScriptHandle, TabListeners } from '../../../core/raw-cdp-driver.js';
import { type CdpConnection, CdpError, type CdpSession } from '../connection.js';
import type { BrowserTabs, CdpTabHandle } from '../tab-handle.js';
import { restoreOffline } from './emulation.js';
import { functionWithBundle } from './isolated-world.js';
import { attachToTarget, type BrowserSession, connectToBrowser, toScriptResult } from './raw-sessions.js';
import { endRunawayScript } from './runaway-scripts.js';

type CreateDriver = (tab: CdpTabHandle, progress: Progress) => PageDriver;

/** How long a custom tool's script may keep its page busy after the call has ended. */
const HUNG_SCRIPT_MS = 1000;
/** How many scripts are terminated in one process, since one that was queued behind a hung script may hang too. */
const MAX_TERMINATIONS = 3;

/** The `raw` part of a tab's driver. `createDriver` makes the drivers of the other tabs that a custom tool goes to. */
export function createRawCdp(tab: CdpTabHandle, createDriver: CreateDriver): RawCdpDriver<PageDriver> {
  const { id, session, frames } = tab;
  /** The scripts that have not returned, each with pagewire's own session of its process. */
  const scripts = new Map<Promise<unknown>, CdpSession>();

  function trackScript<Reply>(targetId: string, reply: Promise<Reply>): Promise<Reply> {
    scripts.set(reply, frames.get(targetId)?.target.session ?? session);
    return reply.finally(() => scripts.delete(reply));
  }

  async function evaluateHandle(source: string, bundle?: string): Promise<ScriptHandle> {
    const expression = bundle ? `(${functionWithBundle(bundle, `return ${source};`)})()` : source;
    const { result, exceptionDetails } = await session.send('Runtime.evaluate', { expression });
    const { objectId } = result;
    return {
      isException: Boolean(exceptionDetails),
      call(functionDeclaration, ...args) {
        const command = { objectId, functionDeclaration, arguments: args.map((value) => ({ value })) };
        const reply = session.send('Runtime.callFunctionOn', { ...command, awaitPromise: true, returnByValue: true });
        return trackScript(id, reply).then(toScriptResult);
      },
      dispose() {
        if (objectId) void session.sendMayFail('Runtime.releaseObject', { objectId });
      },
    };
  }

  return {
    targetIdOf: (frameId) => frames.get(frameId)?.target.frameId ?? id,
    observeTab: (listeners) => observeTab(tab, listeners),
    navigate(request, signal) {
      // Otherwise a server that answers late would replace the page during a later call.
      const stop = (): unknown => session.sendMayFail('Page.stopLoading');
      signal.addEventListener('abort', stop);
      return session.send('Page.navigate', request).finally(() => signal.removeEventListener('abort', stop));
    },
    evaluateHandle,
    async attach(parent: BrowserSession, targetId) {
      const own = await attachToTarget(tab.connection, parent, targetId, (reply) => trackScript(targetId, reply));
      own.onEnd(() => restoreOffline(tab));
      return own;
    },
    async terminateHungScripts() {
      for (const each of new Set(scripts.values()))
        for (let count = 0; count < MAX_TERMINATIONS; count++)
          if (!(await endRunawayScript(tab, HUNG_SCRIPT_MS, each))) break;
    },
    browser: tab.browser && createBrowser(tab.connection, tab.browser, createDriver),
  };
}

function observeTab({ id, session }: CdpTabHandle, listeners: TabListeners): () => void {
  const stops = [
    session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
      if (frameId === id) listeners.onNavigationStarted(url, navigationType === 'historyDifferentDocument');
    }),
    session.on('Page.frameNavigated', ({ frame }) => {
      if (frame.id === id) listeners.onNavigationCommitted();
    }),
    session.on('Page.frameStoppedLoading', ({ frameId }) => {
      if (frameId === id) listeners.onStoppedLoading();
    }),
    session.on('Page.javascriptDialogOpening', ({ type, message }) => listeners.onDialogOpened({ type, message })),
    session.on('Page.javascriptDialogClosed', ({ result }) => listeners.onDialogClosed(result)),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}

function createBrowser(
  connection: CdpConnection,
  tabs: BrowserTabs,
  createDriver: CreateDriver,
): RawBrowser<PageDriver> {
  return {
    connect: (onEvent) => connectToBrowser(connection, onEvent),
    targets: async () => (await connection.root.send('Target.getTargets', {})).targetInfos,
    tabIdOf: (targetId) => tabs.tabOf(targetId)?.id,
    async withTab(tabId, progress, work) {
      const other = tabs.tabOf(tabId);
      if (!other) throw new CdpError('The tab has closed');
      return other.lease(progress, async (tab) => {
        tab.focus.keep();
        await work(createDriver(tab, progress));
        return { status: 'completed' };
      });
    },
    openTab: () => tabs.openTab(),
    closeTab: (tabId) => tabs.closeTab(tabId),
    downloadFolder: () => tabs.downloadFolder(),
  };
}
