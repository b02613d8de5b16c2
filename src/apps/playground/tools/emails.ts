import PostalMime, { type Address } from 'postal-mime';
import { byteSize, clip } from '../../../util/text.js';
import { latestWithin, MAX_TOLD_HISTORY_SIZE } from '../latest.js';

/** The text or the HTML of one email, and the log of one script. */
export const MAX_TOLD_TEXT = 100_000;

export async function emailsAnswer(messages: readonly ArrayBuffer[]): Promise<object> {
  const emails = latestWithin(await Promise.all(messages.map(summarizeEmail)), MAX_TOLD_HISTORY_SIZE, byteSize);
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
    text: text && clip(text, MAX_TOLD_TEXT),
    html: html && clip(html, MAX_TOLD_TEXT),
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
