/** The origin of a URL, and an empty string for text that is no URL. */
export function originOf(url: string): string {
  return URL.canParse(url) ? new URL(url).origin : '';
}

/** The origin of an http or https URL, and an empty string for anything else. */
export function webOriginOf(url: string | undefined): string {
  const origin = originOf(url ?? '');
  return /^https?:\/\//.test(origin) ? origin : '';
}

/** The browser-extension match pattern for exactly this origin. A pattern without a port would match every port. */
export function matchPatternForOrigin(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`;
}

/** Whether the origin is plain http on another machine, where browsers withhold secure-context APIs such as WebMCP. */
export function isInsecureOrigin(origin: string): boolean {
  return origin.startsWith('http:') && !isLoopbackOrigin(origin);
}

/** Whether a web origin is on this machine: a loopback address, `localhost` or a subdomain of that. */
export function isLoopbackOrigin(origin: string): boolean {
  return /^https?:\/\/(([^/:]+\.)?localhost|127(\.\d+){3}|\[::1\])(:\d+)?$/.test(origin);
}

/** Whether a URL's host is a loopback address or exactly `localhost`. */
export function isLoopbackUrl({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}
