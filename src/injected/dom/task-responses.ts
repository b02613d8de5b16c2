// Finds out whether a page uses the response to a request, which tells the request from an analytics ping.
import type { Untyped } from '../registry/dialects.js';

/**
 * Calls `onUse` when the page waits for a promise's value. A `catch` alone does not count. `await` calls no method of
 * a native promise, but it reads its `constructor`, as `then` does.
 */
export function onPromiseUse(promise: Promise<unknown>, onUse: () => void): Promise<unknown> {
  const { constructor: promiseClass, then } = promise;
  let isCatching = false;
  const readConstructor = (): unknown => {
    if (!isCatching) onUse();
    return promiseClass;
  };
  const catchOnly = (onRejected: Untyped): Promise<unknown> => {
    isCatching = true;
    const caught = then.call(promise, undefined, onRejected);
    isCatching = false;
    return onPromiseUse(caught, onUse);
  };
  return Object.defineProperties(promise, {
    constructor: { configurable: true, get: readConstructor },
    catch: { configurable: true, writable: true, value: catchOnly },
  });
}

/** Whether an XMLHttpRequest has a handler property that gets its response. */
export function hasResponseHandler({ onload, onloadend, onreadystatechange, onprogress }: XMLHttpRequest): boolean {
  return Boolean(onload ?? onloadend ?? onreadystatechange ?? onprogress);
}

/** Whether the arguments of a `fetch` ask for a request that outlives the page, as a beacon does. */
export function isKeptAlive([input, init]: Untyped[]): boolean {
  return Boolean(init?.keepalive ?? (input instanceof Request && input.keepalive));
}

export function isEventStream({ headers }: Response): boolean {
  return /^text\/event-stream/i.test(headers.get('content-type') ?? '');
}

/** Calls `onRead` when the page takes the `body` stream of a response, until the signal aborts. */
export function onBodyAccess(signal: AbortSignal, onRead: (response: Response) => void): void {
  const owner = (window as Untyped).Response?.prototype;
  const original = owner && Object.getOwnPropertyDescriptor(owner, 'body');
  if (!original?.get) return;
  const get = new Proxy(original.get, {
    apply(getter, response) {
      const body: unknown = Reflect.apply(getter, response, []);
      if (!signal.aborted) onRead(response);
      return body;
    },
  });
  Reflect.defineProperty(owner, 'body', { get });
  signal.addEventListener('abort', () => {
    if (Object.getOwnPropertyDescriptor(owner, 'body')?.get === get) Reflect.defineProperty(owner, 'body', original);
  });
}
