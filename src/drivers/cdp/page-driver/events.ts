// Translates CDP's events into a driver's. A process is a session: the tab's own, or that of an out-of-process frame.
import type { Protocol } from 'devtools-protocol';
import type { EventsDriver, PageEventListeners, RequestedNavigation } from '../../../core/events-driver.js';
import type { PageMessage } from '../../../core/live-region-script.js';
import { ignore } from '../../../util/ignore.js';
import type { CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import type { NetworkManager } from '../network-manager.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { listenToDocument } from './binding.js';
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

/** The `events` part of a tab's driver. */
export function createEvents({ network, requests }: CdpTabHandle): EventsDriver {
  return {
    processOf: (frame: CdpFrame) => frame.target.session,
    observe: (frame: CdpFrame, listeners) => observe(frame.target.session, network, listeners),
    trackTasks: (frame: CdpFrame, onMessage) =>
      trackTasks(frame, (message) => {
        requests?.onTrackerMessage(frame, message);
        onMessage(message);
      }),
    watchMessages,
    excludeRequest: (requestId, since) => network.exclude(requestId, since),
  };
}

function watchMessages(
  frame: CdpFrame,
  includesPresent: boolean,
  onMessage: (message: PageMessage) => void,
): () => void {
  // The page can't reach the watcher's world, and never learns its key, so these messages have their type.
  const { started, stop } = listenToDocument(
    frame,
    (message) => onMessage(message as PageMessage),
    (world, address) => world.call('watchMessages', address, includesPresent),
  );
  void started.catch(ignore());
  return stop;
}

function observe(session: CdpSession, network: NetworkManager, listeners: PageEventListeners): () => void {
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
    network.listen(listeners, session),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
