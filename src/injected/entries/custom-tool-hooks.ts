// The entry of the bundle that runs in a page's own world during a call of a custom tool. It replaces `getTools` and the
// timer functions with proxies that act only on calls from the tool's own code, so the page's scripts see no difference.
import type { CustomToolHookOptions } from '../../core/site-tools.js';
import type { Untyped } from '../registry/dialects.js';
import { proxyMethod } from '../registry/proxy-method.js';

/** The handle by which pagewire waits for a custom tool's timers in a page, and removes its hooks. */
export interface CustomToolHooks {
  /** Resolves once every timer that the tool has set has run or has been cleared. */
  timersDone(): Promise<void>;
  remove(): void;
}

type Original = (...args: unknown[]) => unknown;

/** Installs a custom tool's hooks in this document. */
export function install({ sourceUrl, tools, maxDelayMs }: CustomToolHookOptions): CustomToolHooks {
  const removals: (() => void)[] = [];
  const pendingTimers = new Set<string>();
  let onTimersDone: (() => void) | undefined;

  function hook(owner: Untyped, name: string, onToolCall: (original: Original, args: unknown[]) => unknown): void {
    function apply(target: Original, self: unknown, args: unknown[]): unknown {
      const original: Original = (...given) => Reflect.apply(target, self, given);
      return callerOf(apply).includes(sourceUrl) ? onToolCall(original, args) : original(...args);
    }
    removals.push(proxyMethod(owner, name, apply));
  }

  function endTimer(key: string): void {
    pendingTimers.delete(key);
    if (!pendingTimers.size) onTimersDone?.();
  }

  for (const [set, clear] of [
    ['setTimeout', 'clearTimeout'],
    ['requestAnimationFrame', 'cancelAnimationFrame'],
  ] as const) {
    hook(window, set, (original, [callback, ...rest]) => {
      if (typeof callback !== 'function' || Number(rest[0]) > maxDelayMs) return original(callback, ...rest);
      const id = original(
        (...given: unknown[]) => {
          try {
            callback.apply(window, given);
          } finally {
            // A promise that the callback has resolved may set the next timer, some microtasks later.
            afterMicrotasks(() => endTimer(`${set} ${id}`));
          }
        },
        ...rest,
      );
      pendingTimers.add(`${set} ${id}`);
      return id;
    });
    hook(window, clear, (original, [id]) => {
      endTimer(`${set} ${id}`);
      return original(id);
    });
  }

  for (const registry of new Set([(document as Untyped).modelContext, (navigator as Untyped).modelContext]))
    hook(registry, 'getTools', async (original, args) => {
      const own = (await original(...args)) as { name: string }[];
      const custom = tools.map((tool) => ({ ...tool, origin: location.origin, window }));
      return [...own, ...custom].sort((a, b) => (a.name < b.name ? -1 : 1));
    });

  return {
    timersDone: () =>
      new Promise((resolve) => {
        onTimersDone = resolve;
        if (!pendingTimers.size) resolve();
      }),
    remove() {
      for (const removal of removals) removal();
    },
  };
}

/** The stack's line for the code that called `callee`. */
function callerOf(callee: (...args: never[]) => unknown): string {
  const holder: { stack?: unknown } = {};
  Error.captureStackTrace(holder, callee);
  return typeof holder.stack === 'string' ? (holder.stack.split('\n')[1] ?? '') : '';
}

/** A message is a task of its own, which a background tab does not delay as it does a timer. */
function afterMicrotasks(work: () => void): void {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    work();
  };
  port2.postMessage(null);
}
