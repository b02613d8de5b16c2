import PostalMime, { type Address } from 'postal-mime';

export async function summarizeEmail(message: ArrayBuffer): Promise<object> {
  const { from, to, cc, subject, date, text, html, attachments } = await PostalMime.parse(message);
  return {
    from: from && addressText(from),
    to: to?.map(addressText),
    cc: cc?.map(addressText),
    subject,
    date,
    text,
    html,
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
