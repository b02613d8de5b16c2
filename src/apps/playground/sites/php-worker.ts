import pLimit from 'p-limit';
import { PLAYGROUND_PATH } from '../../../protocol/playground/paths.js';
import { ignore } from '../../../util/ignore.js';
import { PendingRequests } from '../../../util/requests.js';
import type { BootOptions, Job, JobEffects, JobInput, JobName, JobOutput, WorkerMessage } from '../worker/protocol.js';

/** The time limit of one request or script of the playground's PHP. */
export const MAX_PHP_MS = 30_000;
/** The time limit of a site's start, and of its Blueprint. */
export const MAX_SITE_START_MS = 300_000;

/** What a `PhpWorker` needs from its site: the files to start with, and a place for each job's effects. */
export interface PhpWorkerDelegate {
  /** The options for a new worker, with the files as the last finished job left them. */
  bootOptions(): Promise<BootOptions>;
  /** Gives the reason if a job's effects can't be kept. */
  checkLimits(effects: JobEffects): string | undefined;
  /** Keeps a job's effects. The job resolves only after this has. */
  commit(job: Job, effects: JobEffects): Promise<void> | undefined;
  /** A job crashed, timed out or passed a limit, and the worker was terminated. */
  onCrash(job: Job, reason: string): void;
  onProgress(caption: string): void;
}

const UNDONE = 'PHP was stopped, and what this run had changed is undone. The site is as it was before.';

/**
 * Runs one site's PHP in a Web Worker, one job at a time. PHP can't be interrupted, so a job that does not end is
 * stopped by terminating the worker, and the next job starts another.
 */
export class PhpWorker {
  readonly #delegate: PhpWorkerDelegate;
  #worker: Worker | undefined;
  readonly #queue = pLimit(1);
  readonly #closed = new AbortController();
  readonly #jobs = new PendingRequests<WorkerMessage & { type: 'done' }>();

  constructor(delegate: PhpWorkerDelegate) {
    this.#delegate = delegate;
  }

  runJob<Name extends JobName>(name: Name, input: JobInput<Name>, signal?: AbortSignal): Promise<JobOutput<Name>> {
    return this.enqueue(async () => {
      signal?.throwIfAborted();
      if (!this.#worker) await this.#start();
      return (await this.#send({ name, input } as Job, signal)) as JobOutput<Name>;
    });
  }

  /** Runs `work` between two jobs, when the site's files are consistent. */
  enqueue<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    return this.#queue(() => {
      this.#closed.signal.throwIfAborted();
      return work();
    });
  }

  /** Frees the worker's memory until the next job. */
  suspend(): void {
    this.enqueue(() => this.#stop()).catch(ignore());
  }

  close(reason: Error): void {
    this.#closed.abort(reason);
    this.#stop(reason);
  }

  async #start(): Promise<void> {
    const input = await this.#delegate.bootOptions();
    this.#worker = new Worker(`${PLAYGROUND_PATH}/worker.js`, { type: 'module' });
    try {
      await this.#send({ name: 'boot', input });
    } catch (cause) {
      this.#stop();
      throw cause;
    }
  }

  /** Terminates the worker, and fails the running job if there is one. */
  #stop(cause?: unknown): void {
    this.#jobs.rejectAll(() => cause);
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #send(job: Job, signal?: AbortSignal): Promise<unknown> {
    const worker = this.#worker as Worker;
    this.#closed.signal.throwIfAborted();
    const isLong = job.name === 'boot' || job.name === 'blueprint' || (job.name === 'run' && job.input.isLong);
    const limitMs = isLong ? MAX_SITE_START_MS : MAX_PHP_MS;
    const abortJob = (reason: string): void => {
      this.#delegate.onCrash(job, `${reason}. ${UNDONE}`);
      this.#stop(new Error(`${reason}. ${UNDONE}`));
    };
    const send = (id: number): void => {
      worker.onerror = ({ message }) =>
        message
          ? abortJob(`PHP crashed (${message})`)
          : this.#stop(new Error('PHP did not load. Is pagewire running?'));
      worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
        if (data.type === 'progress') this.#delegate.onProgress(data.caption);
        else if (data.type === 'broken') abortJob(data.reason);
        else {
          const refusal = job.name !== 'boot' && this.#delegate.checkLimits(data.effects);
          if (refusal) abortJob(refusal);
          else this.#jobs.resolve(id, data);
        }
      };
      worker.postMessage(job);
    };
    const timer = setTimeout(() => abortJob(`The time limit of ${limitMs / 1000} s was reached`), limitMs);
    const { value, error, effects } = await this.#jobs
      .send({ send, read: (done) => done, signal, cancel: () => this.#stop() })
      .catch((cause) =>
        Promise.reject(cause === signal?.reason ? new Error(`The call was canceled. ${UNDONE}`) : cause),
      )
      .finally(() => clearTimeout(timer));
    await this.#delegate.commit(job, effects);
    if (error !== undefined) throw new Error(error);
    return value;
  }
}
