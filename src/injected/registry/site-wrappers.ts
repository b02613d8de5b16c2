// A site wrapper is a `registerTool` that the page supplies itself, in front of a registry or instead of one, as
// published polyfills do. It may drop a tool's hints, and may pass no abort signal to handlers.

import { attempt } from '../../util/ignore.js';
import { LEGACY_ALIAS_MARK, POLYFILL_TOOLS, type Untyped } from './dialects.js';
import { createFunctionProxy, createMethodPatcher, proxyChainOf } from './function-proxy.js';

const KEY = 'modelContext';
const NATIVE_SOURCE = /^function registerTool\(\) \{\s+\[native code\]/;

/** The original `registerTool` of each of pagewire's polyfill registries, to detect that a site has replaced it. */
const ownMethods = new WeakMap<object, unknown>();

function isWrapper(registry: Untyped): boolean {
  if (!registry || registry[LEGACY_ALIAS_MARK]) return false;
  const method = proxyChainOf(registry.registerTool).pop();
  if (typeof method !== 'function') return false;
  if (!(POLYFILL_TOOLS in registry)) return !NATIVE_SOURCE.test(Function.toString.call(method));
  if (!ownMethods.has(registry)) ownMethods.set(registry, method);
  return method !== ownMethods.get(registry);
}

/** The window's `modelContext`, if the site has replaced its `registerTool` or supplied its own. */
export function findSiteWrapper(targetWindow: Untyped): Untyped {
  return attempt(() => [targetWindow.document[KEY], targetWindow.navigator[KEY]].find(isWrapper));
}

/**
 * Reports each `modelContext` that has a site's own `registerTool`, if possible before its first use and perhaps
 * repeatedly. It never reads the native registry on its own initiative, because that crashes Chromium during a frame's
 * first load.
 */
export function watchForSiteWrappers(onWrapper: (wrapper: Untyped) => void): void {
  let isWatchingDefinitions = false;

  const reportIfWrapper = (registry: Untyped): void =>
    attempt(() => (isWrapper(registry) ? onWrapper(registry) : undefined));

  const watchAccessor = createMethodPatcher((access, owner, args) => {
    watchDefinitions();
    const registry = access.apply(owner, args);
    reportIfWrapper(registry);
    return registry;
  });

  function scan(): void {
    for (const owner of [Document.prototype, document, Navigator.prototype, navigator]) {
      const descriptor = Reflect.getOwnPropertyDescriptor(owner, KEY);
      if (!descriptor) continue;
      reportIfWrapper(descriptor.value);
      if (descriptor.writable && POLYFILL_TOOLS in Object(descriptor.value)) makeAccessor(owner, descriptor.value);
      for (const part of ['get', 'set'] as const) watchAccessor(owner, KEY, part);
    }
  }

  /**
   * A polyfill reads `modelContext`, defines its own and registers tools in one synchronous run, and no event reports a
   * definition. So `Object.defineProperty` is proxied, but only from that read to the end of the running script.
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
  // The running script may still add `navigator.modelContext`.
  void Promise.resolve().then(scan);
  // A script's `load` comes before the next script runs.
  document.addEventListener('load', scan, true);
}

/** Turns the data property into an accessor, so that reads of it can be observed. */
function makeAccessor(owner: object, registry: object): void {
  Reflect.defineProperty(owner, KEY, {
    get: () => registry,
    set: (value) => Object.defineProperty(owner, KEY, { value, writable: true }),
  });
}
