import { errorOutcome } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import { attempt } from '../../util/ignore.js';

/** A document that is removed can't be relied on to say so. */
const GONE_POLL_MS = 100;

export const DOCUMENT_GONE_MESSAGE = "The tool's document has gone.";

/** Whether a same-origin window has been removed, or has left this document. */
export function isDocumentGone(targetWindow: Window, owner: Document): boolean {
  return targetWindow.closed || attempt(() => targetWindow.document) !== owner;
}

/** Ends a call into another document when that goes, since its promises then never settle. */
export function failIfDocumentGone(isGone: () => boolean, call: Promise<Outcome>): Promise<Outcome> {
  let poll: ReturnType<typeof setInterval>;
  return new Promise<Outcome>((resolve, reject) => {
    poll = setInterval(() => isGone() && resolve(errorOutcome(DOCUMENT_GONE_MESSAGE)), GONE_POLL_MS);
    call.then(resolve, reject);
  }).finally(() => clearInterval(poll));
}
