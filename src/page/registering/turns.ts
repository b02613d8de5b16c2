import { unlessAborted } from '../../util/waiting.js';

/** How long one call may keep the next waiting, and how long a call waits for a render. */
const TURN_MS = 1000;

/** One queue for all tools, because several may share a piece of state. */
let lastTurn: Promise<unknown> = Promise.resolve();

export interface Turn {
  signal: AbortSignal;
  /** A call that changes nothing keeps no other waiting. */
  isReadOnly?: boolean;
  /** Resolves once the changes of earlier calls have been rendered. */
  render(): Promise<void>;
  run(): unknown;
}

/** Runs a call once those before it have ended or had their time. One that is canceled meanwhile never runs. */
export async function inTurn({ signal, isReadOnly, render, run }: Turn): Promise<unknown> {
  const earlier = lastTurn;
  let end!: () => void;
  let limit: ReturnType<typeof setTimeout> | undefined;
  lastTurn = new Promise<void>((resolve) => {
    end = resolve;
  }).then(() => earlier);
  signal.addEventListener('abort', end);
  try {
    await unlessAborted(signal, () => earlier);
    await unlessAborted(AbortSignal.any([signal, AbortSignal.timeout(TURN_MS)]), render);
    signal.throwIfAborted();
    if (isReadOnly) end();
    else limit = setTimeout(end, TURN_MS);
    return await run();
  } finally {
    clearTimeout(limit);
    signal.removeEventListener('abort', end);
    end();
  }
}
