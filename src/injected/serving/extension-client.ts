import type { ActivitySignals } from '../../core/activity.js';
import { ChannelMultiplexer } from '../../protocol/multiplexer.js';
import { serveToolSource } from '../../protocol/serve.js';
import type { Channel } from '../../protocol/session.js';
import { attempt } from '../../util/ignore.js';
import { noteBrowserPromptsDuring } from '../browser-prompts/during-call.js';
import { diagnoseUnlistedTools } from '../registry/diagnosis.js';
import type { Untyped } from '../registry/dialects.js';
import { createDocumentSource, type DocumentSource } from '../registry/document-source.js';
import { readJsonLd } from '../registry/json-ld.js';
import { onCrossWorldPacket, sendAcrossWorlds } from './cross-world.js';
import { reportNavigations } from './navigation-reporter.js';
import { withParserSignals } from './parser-signals.js';
import { trackRequestsDuring, withRequestSignals } from './request-tracking.js';

/**
 * Serves this document's tools on each channel that the extension opens: one for itself, and one for each agent.
 * `isLate` means that the page's scripts ran before there was a registry.
 */
export function serveToExtension(isLate: boolean): void {
  const source = createDocumentSource({
    marksLostHints: true,
    explainsMissingTools: true,
    diagnose: diagnoseUnlistedTools,
  });
  const channels: ChannelMultiplexer = new ChannelMultiplexer(
    (packet) => sendAcrossWorlds('out', packet),
    (channel) => {
      source.setPolling(true);
      serveChannel(source, channel, isLate, () => source.setPolling(channels.size > 0));
    },
  );
  void source.refresh().then(() => {
    source.setPolling(false);
    onCrossWorldPacket('in', (packet) => {
      if (packet) return channels.receive(packet);
      channels.endAll();
      sendAcrossWorlds('out');
    });
    sendAcrossWorlds('out');
  });
}

function serveChannel(source: DocumentSource, channel: Channel, isLate: boolean, onEnd: () => void): void {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const navigation = attempt(() => performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming);
  let lastPageInfo = '';

  function sendPageInfo(): void {
    const isParsed = document.readyState !== 'loading';
    const info = { url: location.href, title: document.title, isParsed, status: navigation?.responseStatus, isLate };
    const text = JSON.stringify(info);
    if (text !== lastPageInfo) session.send('page', info);
    lastPageInfo = text;
  }

  /** Called just before each result is sent, so a route change is reported here too. */
  function activitySignals(): ActivitySignals {
    sendPageInfo();
    return withParserSignals(withRequestSignals(source.activitySignals()));
  }

  const reportingNavigations = reportNavigations(source, (id) => session.send('leaving', { id }), signal);
  const session = serveToolSource(source, channel, {
    around: (call, work) => trackRequestsDuring(() => reportingNavigations(call, () => noteBrowserPromptsDuring(work))),
    activitySignals,
    refresh: () => source.refresh(),
    linkedData: readJsonLd,
    isFromHub: true,
    onEnd() {
      lifetime.abort();
      onEnd();
    },
  });
  document.addEventListener('readystatechange', sendPageInfo, { signal });
  attempt(() => (window as Untyped).navigation.addEventListener('currententrychange', sendPageInfo, { signal }));
  sendPageInfo();
}
