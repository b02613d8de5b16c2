/** Bytes for each call of `String.fromCharCode`. More arguments can overflow the stack. */
const CHUNK_SIZE = 8192;

/** Decodes base64, the URL-safe kind too. */
export function fromBase64(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}

export function toBase64(bytes: Uint8Array): string {
  let text = '';
  for (let at = 0; at < bytes.length; at += CHUNK_SIZE)
    text += String.fromCharCode(...bytes.subarray(at, at + CHUNK_SIZE));
  return btoa(text);
}
