import { takeLastWithinSize } from '../take-last.js';

/** In emails of a site. */
export const MAX_KEPT_EMAILS = 200;
/** In bytes of them. */
export const MAX_KEPT_EMAILS_SIZE = 67_108_864;

export function trimEmailHistory(emails: readonly ArrayBuffer[]): ArrayBuffer[] {
  return takeLastWithinSize(emails.slice(-MAX_KEPT_EMAILS), MAX_KEPT_EMAILS_SIZE, ({ byteLength }) => byteLength);
}
