/** The origin of an http or https URL, and an empty string for anything else. */
export function webOriginOf(url: string | undefined): string {
  const origin = url && URL.canParse(url) ? new URL(url).origin : '';
  return /^https?:\/\//.test(origin) ? origin : '';
}

/** The browser-extension match pattern for exactly this origin. A pattern without a port would match every port. */
export function matchPatternForOrigin(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`;
}
