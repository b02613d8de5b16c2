import { serveToolSource } from '../../protocol/serve.js';
import { attempt } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { diagnoseUnlistedTools } from '../registry/diagnosis.js';
import { nativeRegistry } from '../registry/dialects.js';
import { createDocumentSource } from '../registry/document-source.js';
import { readJsonLd } from '../registry/json-ld.js';
import { createRenderWaiter } from '../registry/render.js';
import { takeRecentErrors } from '../registry/uncaught-errors.js';
import { createLongPollChannel, type LongPollChannel } from './long-poll-channel.js';
import { reportNavigations } from './navigation-reporter.js';

/** The object in the page that the CDP driver holds a handle to, and exchanges protocol messages through. */
export type PagePort = Pick<LongPollChannel, 'exchange'>;

const POLL_MS = 500;
/** How often to check that pagewire is still connected, so that polling stops in a tab that it has left. */
const POLLS_PER_LIVENESS_CHECK = 60;

/**
 * Serves this document's tools to the CDP driver. Its `page` messages add the title, HTTP status and focus changes.
 * With `diagnoses`, tools that are never listed are reported too.
 */
export function openPort(diagnoses: boolean): PagePort {
  const channel = createLongPollChannel();
  const source = createDocumentSource({
    marksLostHints: true,
    explainsMissingTools: true,
    diagnose: diagnoses ? diagnoseUnlistedTools : undefined,
  });
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const afterTask = createRenderWaiter(signal);
  let timer: ReturnType<typeof setInterval> | undefined;
  let [activations, polls] = [0, 0];
  let lastPageInfo = '';

  function sendPageInfo(): void {
    const navigation = attempt(() => performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming);
    const lacksApi = isSecureContext && !nativeRegistry();
    const info = { title: document.title, activations, status: navigation?.responseStatus, lacksApi };
    const text = JSON.stringify(info);
    if (text === lastPageInfo) return;
    lastPageInfo = text;
    session.send('page', info);
  }

  function onActive({ isTrusted }: Event): void {
    if (!isTrusted || document.hidden || !timer) return;
    activations++;
    sendPageInfo();
  }

  function poll(): void {
    if (channel.hasPendingPoll()) sendPageInfo();
    else stopPolling();
    if (++polls % POLLS_PER_LIVENESS_CHECK === 0) channel.release();
  }

  function stopPolling(): void {
    clearInterval(timer);
    timer = undefined;
    source.setPolling(false);
  }

  /**
   * Listing the native registry is slow, so it is forced only if the browser's tool count differs from the last list's.
   */
  async function refresh({ nativeCount }: JsonObject): Promise<void> {
    await source.refresh();
    const natives = source.tools().filter(({ via }) => via === 'native' || via === 'form');
    if (nativeCount !== undefined && nativeCount !== natives.length) await source.refresh({ all: true });
    sendPageInfo();
  }

  /** pagewire may hold the navigation's request until `flushed`: see sources/browser/navigation-hold.ts. */
  function onNavigation(id?: number): void {
    session.send('leaving', { id });
    void afterTask().then(() => session.send('flushed'));
  }

  function beforeReply(): ReturnType<typeof source.activitySignals> {
    const errors = takeRecentErrors();
    if (errors.length) session.send('errors', { errors });
    return source.activitySignals();
  }

  const session = serveToolSource(source, channel, {
    around: reportNavigations(source, onNavigation, signal),
    activitySignals: beforeReply,
    refresh,
    linkedData: readJsonLd,
    isFromHub: true,
    onEnd() {
      stopPolling();
      lifetime.abort();
      source.close();
    },
  });
  for (const type of ['focus', 'visibilitychange']) addEventListener(type, onActive, { signal });
  sendPageInfo();
  // Don't poll before the first exchange, because pagewire may never use this port.
  stopPolling();
  return {
    exchange(batch) {
      if (!signal.aborted) timer ??= setInterval(poll, POLL_MS);
      source.setPolling(true);
      return channel.exchange(batch);
    },
  };
}
