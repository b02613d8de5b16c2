import { AbortController, AbortSignal, DOMException } from './abort.js';
import * as bytes from './bytes.js';
import { createLocaleGlobals } from './locale.js';
import { createTimerGlobals } from './timers.js';
import { URL, URLSearchParams } from './url.js';
import { callWorker } from './worker-bridge.js';

/** Gives the sandbox the web globals that docs/custom-tools.md lists. `onError` gets what a timer's callback throws. */
export function installGlobals(onError: (thrown: unknown) => void): void {
  const timeOrigin = Date.now();
  Object.assign(globalThis, bytes, createLocaleGlobals(), createTimerGlobals(onError), {
    AbortController,
    AbortSignal,
    DOMException,
    URL,
    URLSearchParams,
    performance: { timeOrigin, now: () => Date.now() - timeOrigin },
    // A tool's messages may hold passwords, and the server's output may be an MCP connection.
    console: new Proxy({}, { get: () => () => {} }),
  });
  for (const name of LIBRARY_GLOBALS)
    Object.defineProperty(globalThis, name, { configurable: true, get: () => load(name) });
}

/**
 * Tells the worker when the source first touches the clock, randomness or the locale. Such a source may evaluate to
 * other tools the next time, so its result is not cached.
 */
export function reportEnvironmentReads(): void {
  const watched: [object, string[]][] = [
    [globalThis, ['Date', 'performance', 'crypto', 'Intl']],
    [Math, ['random']],
    [String.prototype, ['localeCompare']],
    [Number.prototype, ['toLocaleString']],
    [BigInt.prototype, ['toLocaleString']],
  ];
  for (const [owner, names] of watched)
    for (const name of names) {
      const original: unknown = Reflect.get(owner, name);
      const restore = (value: unknown): unknown => {
        callWorker('readEnvironment');
        Object.defineProperty(owner, name, { value, writable: true });
        return value;
      };
      Object.defineProperty(owner, name, { get: () => restore(original), set: restore });
    }
}

const LIBRARY_GLOBALS = ['Buffer', 'structuredClone'];

function load(name: string): unknown {
  // The libraries test for the globals that they replace, which would trigger these getters again.
  for (const each of LIBRARY_GLOBALS) Reflect.deleteProperty(globalThis, each);
  const libraries = new Function(`return ${callWorker('libraries')}`)();
  return Object.assign(globalThis, libraries)[name];
}
