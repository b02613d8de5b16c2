/** Whether an iframe's attributes grant it the `tools` permission. For a browser that does not know that feature. */
export function iframeAllowsTools(
  attributes: ReadonlyMap<string, string>,
  origin: string,
  parentOrigin: string,
): boolean {
  const originOf = (url: string): string | undefined =>
    URL.canParse(url, parentOrigin) ? new URL(url, parentOrigin).origin : undefined;
  const isOpaque = attributes.has('sandbox') && !/\ballow-same-origin\b/i.test(attributes.get('sandbox') ?? '');
  const directives = (attributes.get('allow') ?? '').split(';').map((directive) => directive.trim().split(/\s+/));
  const allowList = directives.find(([feature]) => feature === 'tools')?.slice(1);
  if (!allowList) return origin === parentOrigin && !isOpaque;
  return (allowList.length ? allowList : ["'src'"]).some((item) => {
    if (item === '*') return true;
    if (item === "'self'") return origin === parentOrigin && !isOpaque;
    if (item === "'src'")
      return origin === (attributes.has('srcdoc') ? parentOrigin : originOf(attributes.get('src') ?? ''));
    return URL.canParse(item) && originOf(item) === origin;
  });
}
