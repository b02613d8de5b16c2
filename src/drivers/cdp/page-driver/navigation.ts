import type { Protocol } from 'devtools-protocol';
import type { InterceptionDriver, NavigationDriver } from '../../../core/page-driver.js';
import type { Progress } from '../../../core/progress.js';
import { logIgnored } from '../../../util/ignore.js';
import { REDIRECT_STATUSES } from '../../../util/redirects.js';
import { RequestInterceptor, type RouteHandler } from '../request-interceptor.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { endRunawayScript } from './runaway-scripts.js';

/** The `navigation` part of a tab's driver. */
export function createNavigation(tab: CdpTabHandle, { signal }: Progress): NavigationDriver {
  const { id, session, lifecycle } = tab;
  return {
    goto: tab.navigate,
    history: () => readHistory(tab, signal),
    goToHistoryEntry({ id: entryId }) {
      lifecycle.expectNavigation(id, 'requested');
      return session.send('Page.navigateToHistoryEntry', { entryId });
    },
    reload() {
      lifecycle.expectNavigation(id, 'requested');
      return session.send('Page.reload', { ignoreCache: true });
    },
    stopLoading: () => void session.sendMayFail('Page.stopLoading'),
    endRunawayScript: tab.isOwned ? (ms) => endRunawayScript(tab, ms) : undefined,
  };
}

/** A tab's session history. The browser refuses to give it at the moment in which a new document commits, so this asks again. */
function readHistory(
  { id, session, lifecycle }: CdpTabHandle,
  signal: AbortSignal,
): Promise<Protocol.Page.GetNavigationHistoryResponse> {
  const ask = (): Promise<Protocol.Page.GetNavigationHistoryResponse> => session.send('Page.getNavigationHistory');
  return ask().catch((error) => {
    logIgnored(error);
    return lifecycle.waitForLoad(id, signal).then(ask);
  });
}

/** The `interception` part of a tab's driver. */
export function createInterception(tab: CdpTabHandle): InterceptionDriver {
  const { root } = tab.connection;
  return {
    interceptNavigations({ onRequest, onResponse, onPopUp }) {
      const handler: RouteHandler = async ({ frameId, request, responseStatusCode: status, responseErrorReason }) => {
        if (!status && !responseErrorReason) return onRequest({ frameId, url: request.url, method: request.method });
        if (!REDIRECT_STATUSES.includes(status ?? 0)) onResponse(frameId);
        return undefined;
      };
      const interceptor = RequestInterceptor.of(root);
      const stopListening = tab.onPopUp(onPopUp);
      return {
        ready: interceptor.add(handler),
        stop() {
          interceptor.remove(handler);
          stopListening();
        },
      };
    },
    // A session's events come before its reply to any later command.
    flushEvents: async () => tab.activeCall.frame?.target.session.sendMayFail('Page.getFrameTree'),
    async closeTab(targetId) {
      // A frame in another process is a target too.
      const type = (await root.sendMayFail('Target.getTargetInfo', { targetId }))?.targetInfo.type;
      if (type === 'page') await root.sendMayFail('Target.closeTarget', { targetId });
    },
  };
}
