import PostalMime, { type Address } from 'postal-mime';
import { jsonByteSize, truncate } from '../../../util/text.js';
import { MAX_REPORTED_HISTORY_SIZE, takeLastWithinSize } from '../take-last.js';

/** The most characters that an answer gives of one email's text or HTML, and of one script's log. */
export const MAX_REPORTED_TEXT = 100_000;

/** Parses raw emails into the result of playground_list_emails. The oldest are left out if they don't all fit. */
export async function formatEmails(messages: readonly ArrayBuffer[]): Promise<object> {
  const emails = takeLastWithinSize(
    await Promise.all(messages.map(summarizeEmail)),
    MAX_REPORTED_HISTORY_SIZE,
    jsonByteSize,
  );
  const leftOut = messages.length - emails.length;
  return { emails, message: leftOut ? `${leftOut} earlier emails are left out, for their size.` : undefined };
}

async function summarizeEmail(message: ArrayBuffer): Promise<object> {
  const { from, to, cc, subject, date, text, html, attachments } = await PostalMime.parse(message);
  return {
    from: from && addressText(from),
    to: to?.map(addressText),
    cc: cc?.map(addressText),
    subject,
    date,
    text: text && truncate(text, MAX_REPORTED_TEXT),
    html: html && truncate(html, MAX_REPORTED_TEXT),
    attachments: attachments.map(({ filename, mimeType, content }) => ({
      filename,
      mimeType,
      size: new Blob([content as BlobPart]).size,
    })),
  };
}

function addressText({ name, address, group }: Address): string {
  if (group) return `${name}: ${group.map(addressText).join(', ')};`;
  return name && address ? `${name} <${address}>` : address || name;
}
