/** A longer timer fires at once. */
export const SET_TIMEOUT_LIMIT_MS = 2 ** 31 - 1;

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Resolves to nothing as soon as the signal aborts, whether or not `work` heeds it. After an abort it is never begun. */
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

/** Resolves to what `find` gives, as soon as it gives anything after a change, or to nothing after `ms`. */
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
