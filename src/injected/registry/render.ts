/** A framework renders in one task after the handler, and runs its effects in the next. */
const TASKS_PER_RENDER = 2;

/**
 * Returns a function that waits until a UI framework's pending render has run. It uses a MessageChannel, because a
 * timer is slower and is throttled in a hidden tab. Calls that end together resume together, so their results are sent
 * in one batch.
 */
export function createRenderWaiter(lifetime: AbortSignal): () => Promise<void> {
  let waiting: { tasks: number; resume(): void }[] = [];
  let channel: MessageChannel | undefined;

  function askForTask(): void {
    channel ??= new MessageChannel();
    channel.port1.onmessage ??= onTask;
    channel.port2.postMessage(0);
  }

  function onTask(): void {
    for (const each of waiting) if (!--each.tasks) each.resume();
    waiting = waiting.filter(({ tasks }) => tasks);
    if (waiting.length) askForTask();
  }

  lifetime.addEventListener('abort', () => {
    // An open port is never garbage-collected.
    channel?.port1.close();
    for (const { resume } of waiting) resume();
  });
  return () =>
    new Promise((resume) => {
      if (lifetime.aborted) return resume();
      if (!waiting.length) askForTask();
      // A message that is already queued runs before this call's render, so wait for one more.
      waiting.push({ tasks: TASKS_PER_RENDER + Math.min(waiting.length, 1), resume });
    });
}
