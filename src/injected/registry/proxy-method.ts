import type { Untyped } from './dialects.js';

/**
 * Temporarily replaces a method with a proxy of it. Returns the function that restores the original. That function
 * returns false and does nothing if the page has wrapped the proxy in the meantime.
 */
export function proxyMethod(
  owner: Untyped,
  name: string,
  apply: (original: Untyped, self: Untyped, args: Untyped[]) => unknown,
): () => boolean {
  if (typeof owner?.[name] !== 'function') return () => true;
  const own = Object.getOwnPropertyDescriptor(owner, name);
  const proxy = new Proxy(owner[name], { apply });
  // A page's own `function confirm() {}` makes the property writable but not configurable.
  Reflect.defineProperty(owner, name, { value: proxy, configurable: own?.configurable ?? true, writable: true });
  return () =>
    owner[name] === proxy && (own ? Reflect.defineProperty(owner, name, own) : Reflect.deleteProperty(owner, name));
}
