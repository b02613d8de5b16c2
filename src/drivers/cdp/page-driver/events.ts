// Translates CDP's events into a driver's. A process is a session: the tab's own, or that of an out-of-process frame.
import type { Protocol } from 'devtools-protocol';
import type {
  EventsDriver,
  NetworkRequest,
  PageEventListeners,
  RequestedNavigation,
} from '../../../core/page-driver.js';
import type { CdpFrame } from '../frame.js';
import { trackTasks } from './task-tracker.js';

const TRIGGERS: Partial<Record<Protocol.Page.ClientNavigationReason, RequestedNavigation['trigger']>> = {
  anchorClick: 'link',
  formSubmissionGet: 'form',
  formSubmissionPost: 'form',
  metaTagRefresh: 'refresh',
  httpHeaderRefresh: 'refresh',
};
const DISPOSITIONS: Record<Protocol.Page.ClientNavigationDisposition, RequestedNavigation['opensIn']> = {
  currentTab: 'frame',
  newTab: 'new-tab',
  newWindow: 'new-tab',
  download: 'download',
};
const REQUEST_KINDS: Partial<Record<Protocol.Network.ResourceType, NetworkRequest['kind']>> = {
  Document: 'document',
  Fetch: 'data',
  XHR: 'data',
  Script: 'code',
  Stylesheet: 'code',
};

/** The `events` part of every tab's driver. */
export const CDP_EVENTS: EventsDriver = { processOf: (frame: CdpFrame) => frame.target.session, observe, trackTasks };

function observe({ target: { session } }: CdpFrame, listeners: PageEventListeners): () => void {
  const stops = [
    session.on('Page.frameRequestedNavigation', ({ frameId, url, reason, disposition }) =>
      listeners.onNavigationRequested?.({
        frameId,
        url,
        trigger: TRIGGERS[reason] ?? 'other',
        opensIn: DISPOSITIONS[disposition],
      }),
    ),
    session.on('Page.frameStartedNavigating', ({ frameId, url, navigationType }) => {
      if (/^(historyDifferentDocument|restore)/.test(navigationType)) listeners.onHistoryTraversal?.(frameId, url);
    }),
    session.on('Page.frameNavigated', () => listeners.onNavigationCommitted?.()),
    session.on('Page.documentOpened', ({ frame }) => listeners.onDocumentRewritten?.(frame.id)),
    session.on(
      'Network.requestWillBeSent',
      ({ requestId, frameId = '', type = 'Other', request, redirectResponse }) => {
        const { method, url, isSameSite } = request;
        const kind = REQUEST_KINDS[type] ?? 'other';
        listeners.onRequest?.({
          requestId,
          frameId,
          kind,
          method,
          url,
          isSameSite,
          isRedirect: Boolean(redirectResponse),
        });
      },
    ),
    session.on('Network.responseReceived', ({ requestId, response }) =>
      listeners.onResponse?.(requestId, response.status),
    ),
    session.on('Network.loadingFinished', ({ requestId }) => listeners.onRequestFinished?.(requestId)),
    session.on('Network.loadingFailed', ({ requestId, canceled = false, errorText }) =>
      listeners.onRequestFailed?.(requestId, { isCanceled: canceled, errorText }),
    ),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
