/** HMAC-SHA-256 in base64. It uses Web Crypto, so that a browser and Node compute it with the same code. */
export async function hmacSha256(secret: string, message: string): Promise<string> {
  const bytes = (text: string): Uint8Array<ArrayBuffer> => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey('raw', bytes(secret), { name: 'HMAC', hash: 'SHA-256' }, false, ['sign']);
  return btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.sign('HMAC', key, bytes(message)))));
}
