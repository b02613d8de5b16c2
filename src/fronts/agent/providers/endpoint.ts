/**
 * Appends an API's `route` to a bare server address, or to a base URL such as `…/v1`. Any other URL is used as it is.
 */
export function resolveEndpointUrl(typed: string, route: string): string {
  const [, address = '', query = ''] = /^([^?#]*)(\?[^#]*)?/.exec(typed.trim()) ?? [];
  const base = address.replace(/\/+$/, '');
  const last = route.replace(/^\/v1/, '');
  if (/^https?:\/\/[^/]+$/i.test(base)) return base + route + query;
  if (base.endsWith(last)) return base + query;
  return (/\/v\d\w*(\/openai)?$/.test(base) ? base + last : address) + query;
}
