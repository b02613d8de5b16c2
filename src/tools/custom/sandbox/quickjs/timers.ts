import { ignore } from '../../../../util/ignore.js';
import { awaitWorkerReply, callWorker, cancelWorkerReply } from './worker-bridge.js';

type Callback = (...args: unknown[]) => void;

/** For each timer's handle, the id of the worker's reply that it waits for. */
const timers = new Map<number, number>();
let lastTimer = 0;

/**
 * Creates the sandbox's `setTimeout` and related globals. What a callback throws goes to `onError`, since nothing else
 * could catch it.
 */
export function createTimerGlobals(onError: (thrown: unknown) => void): object {
  function start(repeats: boolean, callback: Callback, ms: unknown, args: unknown[]): number {
    const timer = ++lastTimer;
    const wait = (): void => {
      awaitWorkerReply((id) => {
        timers.set(timer, id);
        callWorker('setTimer', id, Number(ms));
      })
        .then(fire, ignore())
        .catch(onError);
    };
    const fire = (): void => {
      if (!timers.delete(timer)) return;
      if (repeats) wait();
      callback(...args);
    };
    wait();
    return timer;
  }

  return {
    setTimeout: (callback: Callback, ms?: number, ...args: unknown[]) => start(false, callback, ms, args),
    setInterval: (callback: Callback, ms?: number, ...args: unknown[]) => start(true, callback, ms, args),
    setImmediate: (callback: Callback, ...args: unknown[]) => start(false, callback, 0, args),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
    queueMicrotask: (callback: Callback) => void Promise.resolve().then(callback).catch(onError),
  };
}

function clear(timer: number): void {
  const id = timers.get(timer);
  if (id === undefined) return;
  timers.delete(timer);
  callWorker('clearTimer', id);
  cancelWorkerReply(id);
}
