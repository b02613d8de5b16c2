import { AbortController, AbortSignal, DOMException } from './abort.js';
import * as bytes from './bytes.js';
import { createLocaleGlobals } from './locale.js';
import { createTimerGlobals } from './timers.js';
import { URL, URLSearchParams } from './url.js';
import { callWorker } from './worker-bridge.js';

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

const LIBRARY_GLOBALS = ['Buffer', 'structuredClone'];

function load(name: string): unknown {
  // The libraries look for the globals that they stand in for.
  for (const each of LIBRARY_GLOBALS) Reflect.deleteProperty(globalThis, each);
  const libraries = new Function(`return ${callWorker('libraries')}`)();
  return Object.assign(globalThis, libraries)[name];
}
