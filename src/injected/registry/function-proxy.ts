import type { Untyped } from './dialects.js';

/** Handles a call of a proxied function. `original` is the function that was replaced. */
export type ApplyTrap = (original: Untyped, self: Untyped, args: Untyped[]) => unknown;

/** The key under which a proxy exposes its original, so that copies of this code in different bundles can unwrap it. */
const ORIGINAL = Symbol.for('pagewire.original');

/** Wraps a function in a proxy that keeps the original's name, length and source text. */
export function createFunctionProxy(original: Untyped, apply: ApplyTrap): Untyped {
  const proxy: Untyped = new Proxy(original, {
    apply,
    get(_, key, receiver) {
      // Check the receiver, so that a page's proxy around this one is not mistaken for pagewire's.
      if (key === ORIGINAL) return receiver === proxy ? original : undefined;
      // Without this, a proxy would print without the function's name.
      return key === 'toString' ? () => String(original) : original[key];
    },
  });
  return proxy;
}

/** Unwraps a function: pagewire's proxies from the outside in, followed by the first function that is not one. */
export function proxyChainOf(outermost: Untyped): Untyped[] {
  const original = outermost?.[ORIGINAL];
  return typeof original === 'function' ? [outermost, ...proxyChainOf(original)] : [outermost];
}

/**
 * Returns a function that permanently proxies a method or accessor with `apply`. Patching the same one twice has no
 * effect.
 */
export function createMethodPatcher(
  apply: ApplyTrap,
): (object: Untyped, key: string, part?: 'value' | 'get' | 'set') => void {
  const made = new WeakSet<object>();
  return (object, key, part = 'value') => {
    let owner = object;
    while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner);
    const original = owner && Reflect.getOwnPropertyDescriptor(owner, key)?.[part];
    if (typeof original !== 'function' || proxyChainOf(original).some((layer) => made.has(layer))) return;
    const proxy = createFunctionProxy(original, apply);
    made.add(proxy);
    Reflect.defineProperty(owner, key, { [part]: proxy });
  };
}
