import { takeLastWithinSize } from '../take-last.js';

/** The most sent emails that a site keeps. */
export const MAX_KEPT_EMAILS = 200;
/** The most bytes of sent emails that a site keeps. */
export const MAX_KEPT_EMAILS_SIZE = 67_108_864;

/** Drops the oldest emails until the rest are within the limits. */
export function trimEmailHistory(emails: readonly ArrayBuffer[]): ArrayBuffer[] {
  return takeLastWithinSize(emails.slice(-MAX_KEPT_EMAILS), MAX_KEPT_EMAILS_SIZE, ({ byteLength }) => byteLength);
}
