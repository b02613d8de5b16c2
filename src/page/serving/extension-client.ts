import type { Signs } from '../../core/activity.js';
import { diagnose } from '../../injected/registry/diagnosis.js';
import type { Loose } from '../../injected/registry/dialects.js';
import { type DocumentSource, documentSource } from '../../injected/registry/document-source.js';
import { linkedData } from '../../injected/registry/linked-data.js';
import { Channels } from '../../protocol/channels.js';
import { serve } from '../../protocol/serve.js';
import type { Channel } from '../../protocol/session.js';
import { attempt } from '../../util/ignore.js';
import { followDepartures } from './departures.js';
import { withParsing } from './parsing.js';
import { trackingRequests, withRequests } from './request-tracking.js';
import { onPassed, pass } from './worlds.js';

/**
 * Serves this document on each channel that the extension opens: one for itself, and one for each agent.
 * `isLate` says that the page's scripts have found no registry.
 */
export function serveToExtension(isLate: boolean): void {
  const source = documentSource({ marksLostHints: true, explains: true, diagnose });
  const channels: Channels = new Channels(
    (packet) => pass('out', packet),
    (channel) => {
      source.keepReading(true);
      serveChannel(source, channel, isLate, () => source.keepReading(channels.size > 0));
    },
  );
  void source.refresh().then(() => {
    source.keepReading(false);
    onPassed('in', (packet) => {
      if (packet) return channels.receive(packet);
      channels.endAll();
      pass('out');
    });
    pass('out');
  });
}

function serveChannel(source: DocumentSource, channel: Channel, isLate: boolean, onEnd: () => void): void {
  const life = new AbortController();
  const { signal } = life;
  const navigation = attempt(() => performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming);
  let described = '';

  function describe(): void {
    const isParsed = document.readyState !== 'loading';
    const facts = { url: location.href, title: document.title, isParsed, status: navigation?.responseStatus, isLate };
    const text = JSON.stringify(facts);
    if (text !== described) session.send('page', facts);
    described = text;
  }

  /** Read just before each result is sent, which is the moment to tell of a new route too. */
  function signs(): Signs {
    describe();
    return withParsing(withRequests(source.signs()));
  }

  const followed = followDepartures(source, (id) => session.send('leaving', { id }), signal);
  const session = serve(source, channel, {
    around: (call, work) => trackingRequests(() => followed(call, work)),
    signs,
    refresh: () => source.refresh(),
    linkedData,
    isFromHub: true,
    onEnd() {
      life.abort();
      onEnd();
    },
  });
  document.addEventListener('readystatechange', describe, { signal });
  attempt(() => (window as Loose).navigation.addEventListener('currententrychange', describe, { signal }));
  describe();
}
