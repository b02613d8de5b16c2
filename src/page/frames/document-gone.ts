import { errorOutcome } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';

/** Polling is needed, because a removed frame does not reliably report it. */
const GONE_POLL_MS = 100;

export const DOCUMENT_GONE_MESSAGE = "The tool's document has gone.";

/** Whether a same-origin window has been closed or removed, or no longer shows the document `owner`. */
export function isDocumentGone(targetWindow: Window, owner: Document): boolean {
  return targetWindow.closed || attempt(() => targetWindow.document) !== owner;
}

/** Fails a call into another document when that document goes away, because its promises then never settle. */
export function failIfDocumentGone(isGone: () => boolean, call: Promise<Outcome>): Promise<Outcome> {
  let poll: ReturnType<typeof setInterval>;
  return new Promise<Outcome>((resolve, reject) => {
    poll = setInterval(() => isGone() && resolve(errorOutcome(DOCUMENT_GONE_MESSAGE)), GONE_POLL_MS);
    call.then(resolve, reject);
  }).finally(() => clearInterval(poll));
}
