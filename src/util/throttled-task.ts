export interface ThrottledTask {
  request(): void;
  stop(): void;
}

const GAP_MS = 100;

/** Does `work` soon after it is requested, but never twice at once, and with a gap in between. */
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
