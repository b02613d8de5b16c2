/** Empty for an address that is no web site's. */
export function webOriginOf(url: string | undefined): string {
  const origin = url && URL.canParse(url) ? new URL(url).origin : '';
  return /^https?:\/\//.test(origin) ? origin : '';
}

/** The match pattern of an extension for this origin alone. One without a port would stand for every port. */
export function matchPatternForOrigin(origin: string): string {
  const { protocol, hostname, port } = new URL(origin);
  return `${protocol}//${hostname}:${port || (protocol === 'https:' ? 443 : 80)}/*`;
}
