import { runUnlessAborted } from '../../util/waiting.js';

/** How long one call may block the next, and how long a call waits for a render. */
const MAX_QUEUE_WAIT_MS = 1000;

/** One queue for all tools, because several may share a piece of state. */
let queueTail: Promise<unknown> = Promise.resolve();

/** A call of a React `useTool` tool that waits for earlier calls and for their state to render. */
export interface QueuedCall {
  signal: AbortSignal;
  /** A read-only call does not block later calls. */
  isReadOnly?: boolean;
  /** Resolves once the changes of earlier calls have been rendered. */
  render(): Promise<void>;
  run(): unknown;
}

/** Runs a call once the earlier ones have finished or timed out. A call that is canceled while queued never runs. */
export async function runQueuedCall({ signal, isReadOnly, render, run }: QueuedCall): Promise<unknown> {
  const earlier = queueTail;
  let end!: () => void;
  let limit: ReturnType<typeof setTimeout> | undefined;
  queueTail = new Promise<void>((resolve) => {
    end = resolve;
  }).then(() => earlier);
  signal.addEventListener('abort', end);
  try {
    await runUnlessAborted(signal, () => earlier);
    await runUnlessAborted(AbortSignal.any([signal, AbortSignal.timeout(MAX_QUEUE_WAIT_MS)]), render);
    signal.throwIfAborted();
    if (isReadOnly) end();
    else limit = setTimeout(end, MAX_QUEUE_WAIT_MS);
    return await run();
  } finally {
    clearTimeout(limit);
    signal.removeEventListener('abort', end);
    end();
  }
}
