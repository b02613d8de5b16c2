/** Work that runs on request, at a limited rate. See `createThrottledTask`. */
export interface ThrottledTask {
  request(): void;
  stop(): void;
}

const GAP_MS = 100;

/** Runs `work` soon after each request, but never twice at once, and at least `gapMs` apart. Requests are merged. */
export function createThrottledTask(work: () => unknown, gapMs: number = GAP_MS): ThrottledTask {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let isRequested = false;

  async function run(): Promise<void> {
    if (isRequested) {
      isRequested = false;
      await work();
      timer = setTimeout(run, gapMs);
    } else timer = undefined;
  }

  return {
    request() {
      isRequested = true;
      timer ??= setTimeout(run);
    },
    stop() {
      isRequested = false;
      clearTimeout(timer);
    },
  };
}
