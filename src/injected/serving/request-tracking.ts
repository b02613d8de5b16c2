// Without a debugger, only the page itself can tell that a request is pending. Its `fetch` and `XMLHttpRequest` are
// proxied during a call and while pagewire waits for the page to settle, and are left alone at all other times.

import type { ActivitySignals } from '../../core/activity.js';
import { clearOwnTimeout, setOwnTimeout } from '../own-timers.js';
import type { Untyped } from '../registry/dialects.js';
import { proxyMethod } from '../registry/proxy-method.js';

/** How long requests are still tracked after the last call or the last read of the signals. */
const TRACKING_MS = 1000;
/** Elements whose request ends with a `load` or `error` event. Bundlers load an app's chunks with these. */
const LOADS_CODE = 'script[src]:is(:not([type]),[type=module],[type$=javascript]),link[rel=modulepreload]';

/** The start time of each pending request, oldest first. */
const pending = new Set<{ at: number }>();
let fetchedAt: number | undefined;
let calls = 0;
let timer: ReturnType<typeof setTimeout> | undefined;
let observer: MutationObserver | undefined;
let restoreFetch: (() => boolean) | undefined;
let restoreSend: (() => boolean) | undefined;

/** Runs a tool call while the page's network requests are tracked. */
export async function trackRequestsDuring<Result>(call: () => Promise<Result>): Promise<Result> {
  startTracking();
  calls++;
  try {
    return await call();
  } finally {
    calls--;
  }
}

/** Adds to the activity signals when the newest pending request started, and when a request last finished. */
export function withRequestSignals(signals: ActivitySignals): ActivitySignals {
  startTracking();
  return { ...signals, requestedAt: [...pending].at(-1)?.at, fetchedAt };
}

/** Records a pending request. Returns the function that marks it as finished. */
function beginRequest(): () => void {
  const request = { at: performance.now() };
  pending.add(request);
  return () => {
    if (pending.delete(request)) fetchedAt = performance.now();
  };
}

function startTracking(): void {
  clearOwnTimeout(timer);
  timer = setOwnTimeout(stopTracking, TRACKING_MS);
  // The page gets the promise that `finally` gives, so that a rejection which it does not handle is still reported.
  restoreFetch ??= proxyMethod(window, 'fetch', (fetch, self, args) => {
    const response = Reflect.apply(fetch, self, args);
    return response instanceof Promise ? response.finally(beginRequest()) : response;
  });
  restoreSend ??= proxyMethod(XMLHttpRequest.prototype, 'send', (send, request, args) => {
    Reflect.apply(send, request, args);
    // A synchronous request has already finished.
    if (request.readyState !== XMLHttpRequest.DONE) request.addEventListener('loadend', beginRequest(), { once: true });
  });
  observer ??= new MutationObserver((records) => {
    for (const node of records.flatMap(({ addedNodes }): Untyped[] => [...addedNodes])) {
      if (!node.matches?.(LOADS_CODE)) continue;
      const end = beginRequest();
      for (const type of ['load', 'error']) node.addEventListener(type, end);
    }
  });
  observer.observe(document, { childList: true, subtree: true });
}

function stopTracking(): void {
  if (calls) {
    startTracking();
    return;
  }
  observer?.disconnect();
  pending.clear();
  if (restoreFetch?.()) restoreFetch = undefined;
  if (restoreSend?.()) restoreSend = undefined;
}
