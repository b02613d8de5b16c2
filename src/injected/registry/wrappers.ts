// A wrapper is a `registerTool` of the page's own, in front of a registry or in place of one, as a published polyfill's
// is. It may drop hints, and may give handlers no signal.

import { attempt } from '../../util/ignore.js';
import { ALIAS_MARK, type Loose, OWN_TOOLS } from './dialects.js';
import { layersOf, replacer, standInFor } from './stand-ins.js';

const KEY = 'modelContext';
const BROWSERS_OWN = /^function registerTool\(\) \{\s+\[native code\]/;

/** The `registerTool` that each of pagewire's own registries had when it was first seen. */
const ownMethods = new WeakMap<object, unknown>();

function isWrapper(registry: Loose): boolean {
  if (!registry || registry[ALIAS_MARK]) return false;
  const method = layersOf(registry.registerTool).pop();
  if (typeof method !== 'function') return false;
  if (!(OWN_TOOLS in registry)) return !BROWSERS_OWN.test(Function.toString.call(method));
  if (!ownMethods.has(registry)) ownMethods.set(registry, method);
  return method !== ownMethods.get(registry);
}

/** The wrapper that a window's page registers its tools with, if it has one. */
export function wrapperOf(home: Loose): Loose {
  return attempt(() => [home.document[KEY], home.navigator[KEY]].find(isWrapper));
}

/**
 * Tells of a wrapper, if at all possible before the page first uses it, and may tell of it again.
 * It never reads the browser's registry by itself, which crashes Chromium while a frame first loads.
 */
export function watchForWrappers(onWrapper: (wrapper: Loose) => void): void {
  let isAlert = false;

  const see = (registry: Loose): void => attempt(() => (isWrapper(registry) ? onWrapper(registry) : undefined));

  const watchAccessor = replacer((access, holder, parts) => {
    beAlert();
    const registry = access.apply(holder, parts);
    see(registry);
    return registry;
  });

  function look(): void {
    for (const holder of [Document.prototype, document, Navigator.prototype, navigator]) {
      const held = Reflect.getOwnPropertyDescriptor(holder, KEY);
      if (!held) continue;
      see(held.value);
      if (held.writable && OWN_TOOLS in Object(held.value)) makeAccessor(holder, held.value);
      for (const part of ['get', 'set'] as const) watchAccessor(holder, KEY, part);
    }
  }

  /**
   * A bundle looks at `modelContext`, defines its wrapper and registers with it, all in one go, and nothing announces a
   * definition. So `Object.defineProperty` is watched, but only from that look to the end of the running script.
   */
  function beAlert(): void {
    if (isAlert) return;
    isAlert = true;
    const { defineProperty } = Object;
    const standIn = standInFor(defineProperty, (define, self, parts) => {
      const defined = define.apply(self, parts);
      if (parts[1] === KEY) look();
      return defined;
    });
    Reflect.set(Object, 'defineProperty', standIn);
    void Promise.resolve().then(() => {
      isAlert = false;
      if (layersOf(Object.defineProperty).includes(standIn)) Reflect.set(Object, 'defineProperty', defineProperty);
    });
    look();
  }

  look();
  // The script that is running may yet add the older alias.
  void Promise.resolve().then(look);
  // A script's `load` comes before the next script runs.
  document.addEventListener('load', look, true);
}

/** Only an accessor tells when it is read. */
function makeAccessor(holder: object, registry: object): void {
  Reflect.defineProperty(holder, KEY, {
    get: () => registry,
    set: (value) => Object.defineProperty(holder, KEY, { value, writable: true }),
  });
}
