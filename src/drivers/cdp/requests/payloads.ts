// Turns the bodies and messages that CDP gives into payloads of a bounded size.
import { isUtf8 } from 'node:buffer';
import type { Payload } from '../../../core/request-log.js';
import { copyPrefix } from '../../../util/text.js';
import type { CdpSession } from '../connection.js';

/** Control characters other than whitespace, which no text format has. */
const BINARY = /[^\t-\r -\uffff]/;

/** At most `length` characters of a text. */
export function textPayload(text: string, length: number): Payload {
  return text.length > length ? { text: copyPrefix(text, length), isCut: true } : { text };
}

/** The browser sends base64 for every type that it does not know to be text, so the bytes decide. */
export function base64Payload(base64: string, length: number): Payload {
  const bytes = Buffer.from(base64, 'base64');
  const text = isUtf8(bytes) ? bytes.toString() : undefined;
  return text === undefined || BINARY.test(text) ? { binarySize: bytes.length } : textPayload(text, length);
}

/** Nothing where the browser has not kept it. */
export async function readResponseBody(
  session: CdpSession,
  requestId: string,
  length: number,
): Promise<Payload | undefined> {
  const reply = await session.sendMayFail('Network.getResponseBody', { requestId });
  return reply && (reply.base64Encoded ? base64Payload : textPayload)(reply.body, length);
}

/** What has come so far of a body that has not ended, as one that the page does not read may never. Nothing once it has. */
export async function readUnfinishedBody(
  session: CdpSession,
  requestId: string,
  length: number,
): Promise<Payload | undefined> {
  const reply = await session.sendMayFail('Network.streamResourceContent', { requestId });
  return reply && base64Payload(reply.bufferedData, length);
}

/** Nothing where the browser has not kept it. The contents of files that a form uploads are left out by the browser. */
export async function readRequestBody(
  session: CdpSession,
  requestId: string,
  length: number,
): Promise<Payload | undefined> {
  const reply = await session.sendMayFail('Network.getRequestPostData', { requestId });
  if (!reply?.base64Encoded) return reply && textPayload(reply.postData, length);
  const bytes = Buffer.from(reply.postData, 'base64');
  // The other fields of a form are worth reading although one of its parts is binary.
  const isMultipart = /^--\S+\r\ncontent-disposition:/i.test(bytes.toString('latin1', 0, 200));
  if (!isMultipart) return base64Payload(reply.postData, length);
  const describePart = (part: string): string =>
    isUtf8(Buffer.from(part, 'latin1')) && !BINARY.test(part) ? part : `(binary, ${part.length} bytes)`;
  const parts = bytes.toString('latin1').replace(/(?<=\r\n\r\n).*?(?=\r\n--|$)/gs, describePart);
  return textPayload(Buffer.from(parts, 'latin1').toString(), length);
}
