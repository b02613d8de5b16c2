import { Worker } from 'node:worker_threads';
import type { CustomToolContext } from '../../../core/site-tools.js';
import { errorMessage } from '../../../util/error-message.js';
import { packageFilePath } from '../../../util/node/package-file.js';
import { runUnlessAborted } from '../../../util/waiting.js';
import {
  MAX_SANDBOX_MEMORY,
  type MessageFromWorker,
  type MessageToWorker,
  type SandboxJob,
  type SandboxReply,
  type SandboxResult,
  stoppedFailure,
  unboxValues,
} from './protocol.js';

const IDLE_MS = 30_000;
/**
 * The worker's own heap holds only messages. Its stack has to be larger than that of QuickJS, whose overflow is an
 * ordinary error.
 */
const RESOURCE_LIMITS = { maxOldGenerationSizeMb: 512, stackSizeMb: 32 };
const CLOSED: SandboxResult = { error: 'pagewire has been closed.' };
const UNREAD = stoppedFailure(`over ${MAX_SANDBOX_MEMORY} characters of its helpers' results are waiting for it`);

/**
 * The worker threads that run custom tools. Each runs one job at a time, so terminating it stops any code and harms no
 * other job.
 */
export class SandboxPool {
  readonly #workers = new Set<Worker>();
  #spare?: { worker: Worker; timer: NodeJS.Timeout };
  #isClosed = false;

  /** Resolves to undefined as soon as the signal aborts. From then on no helper call is forwarded. */
  async run(
    job: SandboxJob,
    signal: AbortSignal,
    context?: Pick<CustomToolContext, 'callHelper'>,
  ): Promise<SandboxResult | undefined> {
    if (this.#isClosed) return CLOSED;
    const worker = this.#takeSpare() ?? this.#start();
    const send = (message: MessageToWorker): void => worker.postMessage(message);
    let isOver = false;
    let isFree = false;
    let sentSize = 0;
    let readSize = 0;
    let end: (result: SandboxResult) => void;
    const onError = (cause: unknown): void => end({ error: `The sandbox failed: ${errorMessage(cause)}` });
    const onExit = (): void => end(CLOSED);
    const onMessage = async (message: MessageFromWorker): Promise<void> => {
      if ('result' in message) {
        isFree = message.isFree;
        return end(message.result);
      }
      if (!context || signal.aborted) return;
      readSize = message.readSize;
      const reply = await replyOf(() => context.callHelper(message.helper, unboxValues(message.args)));
      sentSize += reply.length;
      // Replies that a busy worker does not read would pile up in the main thread's memory.
      if (sentSize - readSize > MAX_SANDBOX_MEMORY) end(UNREAD);
      else if (!isOver) send({ id: message.id, reply });
    };
    worker.on('message', onMessage).on('error', onError).on('exit', onExit).ref();
    try {
      return await runUnlessAborted(signal, () => {
        send({ job });
        return new Promise<SandboxResult>((resolve) => (end = resolve));
      });
    } finally {
      isOver = true;
      worker.off('message', onMessage).off('error', onError).off('exit', onExit).unref();
      if (isFree && !this.#spare && !this.#isClosed) this.#keep(worker);
      else void worker.terminate();
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#takeSpare();
    for (const worker of this.#workers) void worker.terminate();
  }

  #start(): Worker {
    const options = { env: {}, execArgv: [], resourceLimits: RESOURCE_LIMITS };
    const worker = new Worker(packageFilePath('dist/sandbox/worker.js'), options);
    this.#workers.add(worker);
    const forget = (): void => {
      this.#workers.delete(worker);
      if (this.#spare?.worker === worker) this.#takeSpare();
    };
    return worker.on('error', forget).on('exit', forget);
  }

  #keep(worker: Worker): void {
    this.#spare = { worker, timer: setTimeout(() => this.#takeSpare()?.terminate(), IDLE_MS).unref() };
  }

  #takeSpare(): Worker | undefined {
    const { worker, timer } = this.#spare ?? {};
    clearTimeout(timer);
    this.#spare = undefined;
    return worker;
  }
}

async function replyOf(work: () => Promise<unknown>): Promise<string> {
  try {
    return JSON.stringify({ value: await work() } satisfies SandboxReply);
  } catch (thrown) {
    return JSON.stringify({ error: { name: 'Error', message: errorMessage(thrown) } } satisfies SandboxReply);
  }
}
