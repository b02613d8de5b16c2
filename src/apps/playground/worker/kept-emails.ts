import { MAX_KEPT_EMAILS, MAX_KEPT_EMAILS_SIZE } from '../../../core/limits.js';
import { latestWithin } from '../latest.js';

export function keptEmails(emails: readonly ArrayBuffer[]): ArrayBuffer[] {
  return latestWithin(emails.slice(-MAX_KEPT_EMAILS), MAX_KEPT_EMAILS_SIZE, ({ byteLength }) => byteLength);
}
