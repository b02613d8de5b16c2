// What the parts of the extension's CDP filter share.
import type { CdpEvents, FilteredCdpEvents } from '../../../protocol/cdp-events.js';
import { webOriginOf } from '../../../util/origin.js';
import type { CdpParams, UrlFilter } from './allowed-frames.js';

type EventFilter<Event extends keyof CdpEvents, Filtered> = (
  params: CdpEvents[Event],
  sessionId: string | undefined,
) => Filtered | undefined;

/**
 * A filter for each event that is forwarded. It returns undefined to withhold the event. pagewire relies on those of
 * `FilteredCdpEvents`, and does without the others.
 */
export type EventFilters = { [Event in keyof FilteredCdpEvents]: EventFilter<Event, FilteredCdpEvents[Event]> } & {
  [Event in Exclude<keyof CdpEvents, keyof FilteredCdpEvents>]?: EventFilter<Event, object>;
};

/** Sends a command of the extension's own to the tab's debugger. The tab's own session has no id. */
export type SendCommand = (sessionId: string | undefined, method: string, params: CdpParams) => Promise<CdpParams>;

/** Cuts the URL of a site that is not allowed to its origin. */
export function redactUrl(url: string, allows: UrlFilter): string {
  if (!url || allows(url)) return url;
  if (url.startsWith('about:')) return url.replace(/[?#].*/s, '');
  return webOriginOf(url) ? `${webOriginOf(url)}/` : `${url.split(':', 1)}:`;
}
