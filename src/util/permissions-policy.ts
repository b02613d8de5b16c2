/** Whether a frame's element gives it the `tools` feature, for a browser that does not know the feature. */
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
