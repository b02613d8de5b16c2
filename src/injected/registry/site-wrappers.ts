// A wrapper is a `registerTool` of the page's own, in front of a registry or in place of one, as a published polyfill's
// is. It may drop hints, and may give handlers no signal.

import { attempt } from '../../util/ignore.js';
import { LEGACY_ALIAS_MARK, POLYFILL_TOOLS, type Untyped } from './dialects.js';
import { createFunctionProxy, createMethodPatcher, proxyChainOf } from './function-proxy.js';

const KEY = 'modelContext';
const NATIVE_SOURCE = /^function registerTool\(\) \{\s+\[native code\]/;

/** The `registerTool` that each of pagewire's own registries had when it was first seen. */
const ownMethods = new WeakMap<object, unknown>();

function isWrapper(registry: Untyped): boolean {
  if (!registry || registry[LEGACY_ALIAS_MARK]) return false;
  const method = proxyChainOf(registry.registerTool).pop();
  if (typeof method !== 'function') return false;
  if (!(POLYFILL_TOOLS in registry)) return !NATIVE_SOURCE.test(Function.toString.call(method));
  if (!ownMethods.has(registry)) ownMethods.set(registry, method);
  return method !== ownMethods.get(registry);
}

/** The wrapper that a window's page registers its tools with, if it has one. */
export function findSiteWrapper(targetWindow: Untyped): Untyped {
  return attempt(() => [targetWindow.document[KEY], targetWindow.navigator[KEY]].find(isWrapper));
}

/**
 * Tells of a wrapper, if at all possible before the page first uses it, and may tell of it again.
 * It never reads the browser's registry by itself, which crashes Chromium while a frame first loads.
 */
export function watchForSiteWrappers(onWrapper: (wrapper: Untyped) => void): void {
  let isWatchingDefinitions = false;

  const reportIfWrapper = (registry: Untyped): void =>
    attempt(() => (isWrapper(registry) ? onWrapper(registry) : undefined));

  const watchAccessor = createMethodPatcher((access, holder, args) => {
    watchDefinitions();
    const registry = access.apply(holder, args);
    reportIfWrapper(registry);
    return registry;
  });

  function scan(): void {
    for (const holder of [Document.prototype, document, Navigator.prototype, navigator]) {
      const descriptor = Reflect.getOwnPropertyDescriptor(holder, KEY);
      if (!descriptor) continue;
      reportIfWrapper(descriptor.value);
      if (descriptor.writable && POLYFILL_TOOLS in Object(descriptor.value)) makeAccessor(holder, descriptor.value);
      for (const part of ['get', 'set'] as const) watchAccessor(holder, KEY, part);
    }
  }

  /**
   * A bundle looks at `modelContext`, defines its wrapper and registers with it, all in one go, and nothing announces a
   * definition. So `Object.defineProperty` is watched, but only from that look to the end of the running script.
   */
  function watchDefinitions(): void {
    if (isWatchingDefinitions) return;
    isWatchingDefinitions = true;
    const { defineProperty } = Object;
    const proxy = createFunctionProxy(defineProperty, (define, self, args) => {
      const defined = define.apply(self, args);
      if (args[1] === KEY) scan();
      return defined;
    });
    Reflect.set(Object, 'defineProperty', proxy);
    void Promise.resolve().then(() => {
      isWatchingDefinitions = false;
      if (proxyChainOf(Object.defineProperty).includes(proxy)) Reflect.set(Object, 'defineProperty', defineProperty);
    });
    scan();
  }

  scan();
  // The script that is running may yet add the older alias.
  void Promise.resolve().then(scan);
  // A script's `load` comes before the next script runs.
  document.addEventListener('load', scan, true);
}

/** Only an accessor tells when it is read. */
function makeAccessor(holder: object, registry: object): void {
  Reflect.defineProperty(holder, KEY, {
    get: () => registry,
    set: (value) => Object.defineProperty(holder, KEY, { value, writable: true }),
  });
}
