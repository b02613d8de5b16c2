import { APP } from '../../../protocol/playground/paths.js';
import { ignore } from '../../../util/ignore.js';
import { Requests } from '../../../util/requests.js';
import type { BootOptions, Effects, Job, JobInput, JobName, JobOutput, WorkerMessage } from '../worker/protocol.js';

/** One request or script of the playground's PHP. */
export const MAX_PHP_MS = 30_000;
/** A site's start, and its Blueprint. */
export const MAX_SITE_START_MS = 300_000;

export interface EngineOwner {
  /** The site as the last finished job left it. */
  bootOptions(): Promise<BootOptions>;
  /** Why what a job has done can't be kept, if it can't. */
  refusalOf(effects: Effects): string | undefined;
  /** A job ends only when this has. */
  keep(job: Job, effects: Effects): Promise<void> | undefined;
  /** A job has cost the worker. */
  onBreak(job: Job, reason: string): void;
  onProgress(caption: string): void;
}

const UNDONE = 'PHP was stopped, and what this run had changed is undone. The site is as it was before.';

/**
 * Runs one site's PHP in a worker, a job at a time. Nothing can interrupt PHP, so a job that will not end costs
 * the worker, and the next job starts another.
 */
export class Engine {
  readonly #owner: EngineOwner;
  #worker: Worker | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  readonly #closed = new AbortController();
  readonly #jobs = new Requests<WorkerMessage & { type: 'done' }>();

  constructor(owner: EngineOwner) {
    this.#owner = owner;
  }

  do<Name extends JobName>(name: Name, input: JobInput<Name>, signal?: AbortSignal): Promise<JobOutput<Name>> {
    return this.inTurn(async () => {
      signal?.throwIfAborted();
      if (!this.#worker) await this.#start();
      return (await this.#send({ name, input } as Job, signal)) as JobOutput<Name>;
    });
  }

  /** Does `work` between two jobs, when the site is whole. */
  inTurn<Result>(work: () => Result | Promise<Result>): Promise<Result> {
    const turn = this.#queue.then(() => {
      this.#closed.signal.throwIfAborted();
      return work();
    });
    this.#queue = turn.catch(ignore());
    return turn;
  }

  /** Frees the worker's memory until the next job. */
  rest(): void {
    this.inTurn(() => this.#stop()).catch(ignore());
  }

  close(reason: Error): void {
    this.#closed.abort(reason);
    this.#stop(reason);
  }

  async #start(): Promise<void> {
    const input = await this.#owner.bootOptions();
    this.#worker = new Worker(`${APP}/worker.js`, { type: 'module' });
    try {
      await this.#send({ name: 'boot', input });
    } catch (cause) {
      this.#stop();
      throw cause;
    }
  }

  /** Fails the job that is under way, if there is one. */
  #stop(cause?: unknown): void {
    this.#jobs.failAll(() => cause);
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  async #send(job: Job, signal?: AbortSignal): Promise<unknown> {
    const worker = this.#worker as Worker;
    this.#closed.signal.throwIfAborted();
    const isLong = job.name === 'boot' || job.name === 'blueprint' || (job.name === 'run' && job.input.isLong);
    const limitMs = isLong ? MAX_SITE_START_MS : MAX_PHP_MS;
    const breakOff = (reason: string): void => {
      this.#owner.onBreak(job, `${reason}. ${UNDONE}`);
      this.#stop(new Error(`${reason}. ${UNDONE}`));
    };
    const send = (id: number): void => {
      worker.onerror = ({ message }) =>
        message
          ? breakOff(`PHP crashed (${message})`)
          : this.#stop(new Error('PHP did not load. Is pagewire running?'));
      worker.onmessage = ({ data }: MessageEvent<WorkerMessage>) => {
        if (data.type === 'progress') this.#owner.onProgress(data.caption);
        else if (data.type === 'broken') breakOff(data.reason);
        else {
          const refusal = job.name !== 'boot' && this.#owner.refusalOf(data.effects);
          if (refusal) breakOff(refusal);
          else this.#jobs.answer(id, data);
        }
      };
      worker.postMessage(job);
    };
    const timer = setTimeout(() => breakOff(`The time limit of ${limitMs / 1000} s was reached`), limitMs);
    const { value, error, effects } = await this.#jobs
      .ask({ send, read: (done) => done, signal, cancel: () => this.#stop() })
      .catch((cause) =>
        Promise.reject(cause === signal?.reason ? new Error(`The call was canceled. ${UNDONE}`) : cause),
      )
      .finally(() => clearTimeout(timer));
    await this.#owner.keep(job, effects);
    if (error !== undefined) throw new Error(error);
    return value;
  }
}
