/** A framework renders in one task after the handler, and runs its effects in the next. */
const TASKS_PER_RENDER = 2;

/**
 * Returns the function that lets a render which is due take place. A timer would be slower, and is held back in a
 * hidden tab. Calls that end together go on together, so that their answers still travel as one batch.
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
    // An open port is never collected.
    channel?.port1.close();
    for (const { resume } of waiting) resume();
  });
  return () =>
    new Promise((resume) => {
      if (lifetime.aborted) return resume();
      if (!waiting.length) askForTask();
      // A task that was asked for earlier is ahead of this call's render, and does not count.
      waiting.push({ tasks: TASKS_PER_RENDER + Math.min(waiting.length, 1), resume });
    });
}
