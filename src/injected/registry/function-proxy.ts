import type { Untyped } from './dialects.js';

/** Does the work of a call. `original` is the function that was replaced. */
export type ApplyTrap = (original: Untyped, self: Untyped, args: Untyped[]) => unknown;

/** Copies of the page code from different bundles see through each other's stand-ins with this key. */
const ORIGINAL = Symbol.for('pagewire.original');

/** A function that has the original's name, length and source. */
export function createFunctionProxy(original: Untyped, apply: ApplyTrap): Untyped {
  const proxy: Untyped = new Proxy(original, {
    apply,
    get(_, key, receiver) {
      // A page's own proxy around this one is not to pass for it.
      if (key === ORIGINAL) return receiver === proxy ? original : undefined;
      // A proxy would print without the function's name.
      return key === 'toString' ? () => String(original) : original[key];
    },
  });
  return proxy;
}

/** The stand-ins that a call of this function goes through, and last the first function that is not pagewire's. */
export function proxyChainOf(outermost: Untyped): Untyped[] {
  const original = outermost?.[ORIGINAL];
  return typeof original === 'function' ? [outermost, ...proxyChainOf(original)] : [outermost];
}

/** Gives the function that puts a stand-in in place of a method or accessor, unless `apply` is at work there already. */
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
