import type { HttpHeaders } from '../../../core/request-log.js';
import { createHttpMask, type HttpParts, maskHeader } from '../../../schema/http-secrets.js';
import { attempt } from '../../../util/ignore.js';
import type { SecretMask } from '../../../util/secret-mask.js';
import { decodeUtf8 } from '../../../util/utf8.js';

/** The headers of a request, its redirects and its response, each from the page and from the network service. */
const MAX_HEADER_SETS = 12;
const COOKIE_HEADER = /^(set-)?cookie$/i;
const ADDRESS_HEADER = /^(location|referer)$/i;

/** Masks the credentials of one request before they leave the browser, also where its response repeats them. */
export class RequestSecrets {
  url = '';
  #headers: HttpHeaders[] = [];
  #ofSentText: SecretMask | undefined;

  /** Only those that may hold a credential are kept, since a tab sends thousands of requests. */
  addHeaders(headers: HttpHeaders): void {
    const secret = Object.entries(headers).filter(([name, value]) => maskHeader(name, value) !== value);
    if (secret.length) this.#headers = [...this.#headers, Object.fromEntries(secret)].slice(-MAX_HEADER_SETS);
  }

  /** Takes the request's body, or a socket's latest message. */
  setSentText(sent: string, isBase64 = false): void {
    this.#ofSentText = createHttpMask({ url: '', headers: [], texts: [isBase64 ? decodeBase64(sent).text : sent] });
  }

  /** A copy without cookies. `showAddress` gets each whole address that a header holds. */
  maskHeaders(headers: HttpHeaders, showAddress: (url: string) => string): HttpHeaders {
    const mask = this.#createMasker({ headers: [...this.#headers, headers] });
    const show = (name: string, value: string): string =>
      ADDRESS_HEADER.test(name)
        ? showAddress(URL.canParse(value, this.url) ? new URL(value, this.url).href : '')
        : value;
    return Object.fromEntries(
      Object.entries(headers)
        .filter(([name]) => !COOKIE_HEADER.test(name))
        .map(([name, value]) => [name, mask(maskHeader(name, show(name, value)))]),
    );
  }

  /** A body or a message, in the encoding that it came in. `isReason` marks the body of a failed response. */
  maskBody(body: string, { isBase64 = false, isReason = false } = {}): string {
    const { text, encode } = isBase64 ? decodeBase64(body) : { text: body, encode: String };
    const masked = this.#createMasker(isReason ? { reason: text } : { texts: [text] })(text);
    return masked === text ? body : encode(masked);
  }

  #createMasker(parts: Partial<HttpParts>): (text: string) => string {
    const mask = createHttpMask({ url: this.url, headers: this.#headers, texts: [], ...parts });
    return (text) => mask.maskText(this.#ofSentText?.maskText(text) ?? text);
  }
}

/** Bytes that are not UTF-8 become a character each, so that the text fields beside a form's file are still found. */
function decodeBase64(base64: string): { text: string; encode(text: string): string } {
  const binary = atob(base64);
  const text = attempt(() =>
    decodeUtf8(
      Uint8Array.from(binary, (byte) => byte.charCodeAt(0)),
      'The body',
    ),
  );
  if (text === undefined) return { text: binary, encode: (masked) => btoa(masked) };
  const toBinary = (masked: string): string =>
    Array.from(new TextEncoder().encode(masked), (byte) => String.fromCharCode(byte)).join('');
  return { text, encode: (masked) => btoa(toBinary(masked)) };
}
