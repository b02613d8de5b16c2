import type { Loose } from './dialects.js';

/** Does the work of a call. `original` is the function that was replaced. */
export type Apply = (original: Loose, self: Loose, parts: Loose[]) => unknown;

/** Copies of the page code from different bundles see through each other's stand-ins with this key. */
const ORIGINAL = Symbol.for('pagewire.original');

/** A function that has the original's name, length and source. */
export function standInFor(original: Loose, apply: Apply): Loose {
  const standIn: Loose = new Proxy(original, {
    apply,
    get(_, key, receiver) {
      // A page's own proxy around this one is not to pass for it.
      if (key === ORIGINAL) return receiver === standIn ? original : undefined;
      // A proxy would print without the function's name.
      return key === 'toString' ? () => String(original) : original[key];
    },
  });
  return standIn;
}

/** The stand-ins that a call of this function goes through, and last the first function that is not pagewire's. */
export function layersOf(outermost: Loose): Loose[] {
  const original = outermost?.[ORIGINAL];
  return typeof original === 'function' ? [outermost, ...layersOf(original)] : [outermost];
}

/** Gives the function that puts a stand-in in place of a method or accessor, unless `apply` is at work there already. */
export function replacer(apply: Apply): (object: Loose, key: string, part?: 'value' | 'get' | 'set') => void {
  const made = new WeakSet<object>();
  return (object, key, part = 'value') => {
    let owner = object;
    while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner);
    const original = owner && Reflect.getOwnPropertyDescriptor(owner, key)?.[part];
    if (typeof original !== 'function' || layersOf(original).some((layer) => made.has(layer))) return;
    const standIn = standInFor(original, apply);
    made.add(standIn);
    Reflect.defineProperty(owner, key, { [part]: standIn });
  };
}
