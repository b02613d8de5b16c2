import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { errorMessage } from '../../../../util/error-message.js';
import { isDeeperThan, MAX_VALUE_DEPTH } from '../../../../util/json.js';
import { SET_TIMEOUT_LIMIT_MS } from '../../../../util/waiting.js';
import {
  type BoxedValue,
  MAX_SANDBOX_MEMORY,
  MAX_SANDBOX_WAITS,
  type MessageFromWorker,
  type SandboxJob,
  type SandboxReply,
  type SandboxResult,
  stoppedFailure,
  unboxValues,
} from '../protocol.js';
import { callNodeService } from './node-services.js';
import { createQuickJsContext, SANDBOX_RUNTIME_SOURCE } from './quickjs.js';
import { checkOutput, TOOL_FILE_NAME, toFailure, toSyntaxFailure } from './results.js';

/** The size, in characters, of one message from a sandbox together with all its pending helper calls. */
export const MAX_SANDBOX_MESSAGE_SIZE = 16_777_216;

const MESSAGES_TOO_LARGE = `it sent over ${MAX_SANDBOX_MESSAGE_SIZE} characters out of its sandbox at one time`;

/**
 * Runs one sandbox job in a new QuickJS instance. The code inside gets a single function to call out with, from text to
 * text.
 */
export class JobRunner {
  readonly #job: SandboxJob;
  readonly #send: (message: MessageFromWorker) => void;
  readonly #waits = new Map<number, { size: number; timer?: NodeJS.Timeout }>();
  #waitingSize = 0;
  #readSize = 0;
  #context!: QuickJSContext;
  #exports!: QuickJSHandle;
  #result?: SandboxResult;
  #isStopped = false;
  #readsEnvironment = false;

  constructor(job: SandboxJob, send: (message: MessageFromWorker) => void) {
    this.#job = job;
    this.#send = send;
  }

  async start(): Promise<void> {
    const context = await createQuickJsContext(() =>
      this.#stop(`it has reached the limit of ${MAX_SANDBOX_MEMORY} bytes of memory`),
    );
    this.#context = context;
    const { source, call } = this.#job;
    this.#enter(() => {
      this.#exports = context.evalCode(SANDBOX_RUNTIME_SOURCE, 'pagewire', { type: 'global' }).unwrap();
      const file = context.evalCode(wrapSource(source), TOOL_FILE_NAME, { type: 'global' });
      if (file.error) this.#result = toSyntaxFailure(context.dump(file.error), source);
      else {
        const host = context.newFunction('host', (request) => context.newString(this.#serve(request)));
        const given = call ? context.newString(JSON.stringify(call)) : context.undefined;
        context.callMethod(this.#exports, 'start', [host, file.value, given]);
      }
    });
  }

  answer(id: number, reply: string): void {
    this.#readSize += reply.length;
    if (!this.#endWait(id)) return;
    this.#enter(() => {
      const args = [this.#context.newNumber(id), this.#context.newString(reply)];
      const answer = this.#context.getProp(this.#exports, 'answer');
      const result = this.#context.callFunction(answer, this.#context.undefined, args);
      for (const handle of [...args, answer, result]) handle.dispose();
    });
  }

  /**
   * Runs code in QuickJS until it is idle. A normal result is sent from here, when the thread is free for another job.
   */
  #enter(enter: () => void): void {
    const { runtime } = this.#context;
    try {
      enter();
      while (!this.#result && runtime.hasPendingJob()) runtime.executePendingJobs(1).dispose();
    } catch (thrown) {
      this.#stop(errorMessage(thrown));
    }
    if (!this.#result || this.#isStopped) return;
    for (const id of this.#waits.keys()) this.#endWait(id);
    this.#send({ result: this.#result, isFree: true });
  }

  /**
   * Has the main thread terminate this worker. QuickJS's own interrupt is not enough, since an async function swallows
   * it.
   */
  #stop(cause: string): void {
    if (this.#isStopped) return;
    this.#isStopped = true;
    this.#result = stoppedFailure(cause);
    this.#send({ result: this.#result, isFree: false });
  }

  /** Answers one request from inside QuickJS. An error goes back as its name and message, never as an object. */
  #serve(request: QuickJSHandle): string {
    try {
      const text = this.#context.getString(request);
      if (text.length + this.#waitingSize > MAX_SANDBOX_MESSAGE_SIZE) this.#stop(MESSAGES_TOO_LARGE);
      if (this.#result) throw new Error('The call has ended.');
      const [name, boxes] = JSON.parse(text) as [string, BoxedValue[]];
      if (isDeeperThan(boxes, MAX_VALUE_DEPTH)) throw new RangeError(`A value is over ${MAX_VALUE_DEPTH} levels deep.`);
      return JSON.stringify({ value: this.#dispatch(name, unboxValues(boxes), text.length) } satisfies SandboxReply);
    } catch (thrown) {
      return JSON.stringify({
        error: { name: (thrown as Error).name, message: errorMessage(thrown) },
      } satisfies SandboxReply);
    }
  }

  #dispatch(name: string, args: unknown[], size: number): unknown {
    const [first, second, third] = args;
    const id = Number(first);
    if (name === 'return')
      this.#result = { ...checkOutput(String(first), this.#job), readsEnvironment: this.#readsEnvironment };
    else if (name === 'readEnvironment') this.#readsEnvironment = true;
    else if (name === 'throw') this.#result = toFailure(String(first), String(second));
    else if (name === 'clearTimer') {
      if (this.#waits.get(id)?.timer) this.#endWait(id);
    } else if (name === 'setTimer') {
      const ms = Math.min(Math.max(Number(second) || 0, 0), SET_TIMEOUT_LIMIT_MS);
      this.#beginWait(id, 0).timer = setTimeout(() => this.answer(id, ''), ms);
    } else if (name === 'use') {
      this.#beginWait(id, size);
      this.#send({ id, helper: String(second), args: Array.isArray(third) ? third : [], readSize: this.#readSize });
    } else return callNodeService(name, args);
    return undefined;
  }

  #beginWait(id: number, size: number): { timer?: NodeJS.Timeout } {
    if (this.#waits.size >= MAX_SANDBOX_WAITS)
      this.#stop(`it has over ${MAX_SANDBOX_WAITS} helper calls and timers under way. Await them`);
    if (this.#result || this.#waits.has(id)) throw new Error('The call has ended.');
    const wait = { size, timer: undefined };
    this.#waits.set(id, wait);
    this.#waitingSize += size;
    return wait;
  }

  #endWait(id: number): boolean {
    const wait = this.#waits.get(id);
    clearTimeout(wait?.timer);
    this.#waitingSize -= wait?.size ?? 0;
    return this.#waits.delete(id);
  }
}

/**
 * Wraps a source in a function that returns its value, and keeps its line numbers. Between `if` and `else` there is
 * room for exactly one expression, with or without a semicolon and comments after it.
 */
function wrapSource(source: string): string {
  return `(async () => { if (true) return 0, ${source.replaceAll('\r\n', '\n')}\nelse; })`;
}
