import { latestWithin } from '../latest.js';

/** In emails of a site. */
export const MAX_KEPT_EMAILS = 200;
/** In bytes of them. */
export const MAX_KEPT_EMAILS_SIZE = 67_108_864;

export function keptEmails(emails: readonly ArrayBuffer[]): ArrayBuffer[] {
  return latestWithin(emails.slice(-MAX_KEPT_EMAILS), MAX_KEPT_EMAILS_SIZE, ({ byteLength }) => byteLength);
}
