// Checks the images in tool results. One image that a model provider rejects fails every later request of the
// conversation.

import { GIF } from 'image-size/types/gif';
import { JPG } from 'image-size/types/jpg';
import { PNG } from 'image-size/types/png';
import { WEBP } from 'image-size/types/webp';
import { attempt } from '../util/ignore.js';

/** The size of an image that model providers accept, in characters of base64. */
export const MAX_IMAGE_SIZE = 5_242_880;
/** The width or height of an image that model providers accept, in pixels. */
export const MAX_IMAGE_SIDE = 8000;

const FORMATS = { 'image/png': PNG, 'image/jpeg': JPG, 'image/gif': GIF, 'image/webp': WEBP };
/** Enough for any format's header. */
const HEAD_SIZE = 524_288;

/** Returns an image's real MIME type if model providers accept it, and otherwise the text to send in its place. */
export function validateImage(base64: string, claimedType: string): { mimeType: string } | { text: string } {
  const head = decodeBase64(base64.slice(0, HEAD_SIZE));
  const leftOut = (cause: string): { text: string } => ({ text: `The tool gave an image that is left out: ${cause}.` });
  const [mimeType, format] = Object.entries(FORMATS).find(([, each]) => attempt(() => each.validate(head))) ?? [];
  if (!mimeType || !format) {
    if (/^\s*<.*(?<=<svg)\b/s.test(new TextDecoder().decode(head.subarray(0, 2048))))
      return { text: new TextDecoder().decode(decodeBase64(base64)) };
    return leftOut(`it is called ${claimedType.slice(0, 100)}, and its bytes are not PNG, JPEG, GIF or WebP`);
  }
  if (base64.length > MAX_IMAGE_SIZE) return leftOut(`it is over ${MAX_IMAGE_SIZE} characters of base64`);
  const { width = 0, height = 0 } = attempt(() => format.calculate(head)) ?? {};
  if (Math.max(width, height) > MAX_IMAGE_SIDE)
    return leftOut(`at ${width} by ${height} pixels, it has a side over ${MAX_IMAGE_SIDE}`);
  return { mimeType };
}

function decodeBase64(base64: string): Uint8Array {
  return Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
}
