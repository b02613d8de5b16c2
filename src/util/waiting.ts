/** The longest delay that `setTimeout` accepts. With a longer one it fires at once. */
export const SET_TIMEOUT_LIMIT_MS = 2 ** 31 - 1;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * Runs `work`, but resolves to undefined as soon as the signal aborts. If it has aborted already, `work` never starts.
 */
export async function runUnlessAborted<Value>(
  signal: AbortSignal,
  work: () => Value | Promise<Value>,
): Promise<Value | undefined> {
  if (signal.aborted) return undefined;
  let giveUp!: () => void;
  try {
    return await new Promise((resolve, reject) => {
      giveUp = () => resolve(undefined);
      signal.addEventListener('abort', giveUp);
      Promise.resolve(work()).then(resolve, reject);
    });
  } finally {
    signal.removeEventListener('abort', giveUp);
  }
}

/** Calls `find` now and after each change, and resolves to its first truthy result, or to undefined after `ms`. */
export function waitForValue<Value>(
  onChange: (listener: () => void) => () => void,
  find: () => Value | undefined,
  ms: number,
): Promise<Value | undefined> {
  return new Promise((resolve) => {
    const finish = (found?: Value): void => {
      clearTimeout(timer);
      stopListening();
      resolve(found);
    };
    const check = (): void => {
      const found = find();
      if (found) finish(found);
    };
    const timer = setTimeout(finish, ms);
    const stopListening = onChange(check);
    check();
  });
}
