import { randomBytes } from 'node:crypto';
import { PagewireError } from '../../core/errors.js';
import { completedOutcome, errorOutcome, runUnlessCanceled } from '../../core/outcome.js';
import type { CustomTool, CustomToolContext } from '../../core/site-tools.js';
import { MAX_CUSTOM_SOURCE_SIZE } from '../../core/site-tools.js';
import type { Outcome } from '../../core/tool.js';
import { errorMessage } from '../../util/error-message.js';
import { truncate } from '../../util/text.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { type CustomToolDefinition, parseCustomToolDefinitions } from './definitions.js';
import type { SandboxJob } from './protocol.js';
import { SandboxPool } from './sandbox-pool.js';

/** In ms to evaluate it. */
export const MAX_EVALUATION_MS = 5000;
/** Calls of `cdp` tools at one time. Each has a thread. */
export const MAX_SANDBOXES = 32;

/** `size` is what the tools keep in memory, in characters. */
export type SourceEvaluation = { tools: CustomTool[]; size: number } | { fault: string };

/** Evaluations take turns, to share one thread. After this long the next no longer waits for a slow one. */
const QUEUE_WAIT_MS = 1000;
const MAX_FAULT_LENGTH = 600;

/** Makes tools of sources, and runs them. */
export class Runtime {
  readonly #sandboxes = new SandboxPool();
  #queue: Promise<unknown> = Promise.resolve();
  #calls = 0;

  /** Never rejects. */
  evaluate(namespace: string, source: string): Promise<SourceEvaluation> {
    const before = this.#queue;
    const evaluation = before
      .then(() => this.#evaluate(namespace, source))
      .catch((cause) => ({ fault: truncate(errorMessage(cause), MAX_FAULT_LENGTH) }));
    this.#queue = before.then(() => runUnlessAborted(AbortSignal.timeout(QUEUE_WAIT_MS), () => evaluation));
    return evaluation;
  }

  close(): void {
    this.#sandboxes.close();
  }

  async #evaluate(namespace: string, source: string): Promise<SourceEvaluation> {
    if (Buffer.byteLength(source) > MAX_CUSTOM_SOURCE_SIZE)
      throw new RangeError(`The source is over the limit of ${MAX_CUSTOM_SOURCE_SIZE} bytes.`);
    const ending = await this.#sandboxes.run({ source }, AbortSignal.timeout(MAX_EVALUATION_MS));
    if (!ending) throw new RangeError(`The source takes over ${MAX_EVALUATION_MS} ms to evaluate.`);
    if ('error' in ending) throw new Error(ending.line ? `Line ${ending.line}: ${ending.error}` : ending.error);
    const tools = parseCustomToolDefinitions(ending.json).map((definition) =>
      this.#toolOf(definition, namespace, source),
    );
    return { tools, size: source.length + ending.json.length };
  }

  #toolOf({ pageSource, ...definition }: CustomToolDefinition, namespace: string, source: string): CustomTool {
    const { name, outputSchema } = definition.tool;
    const work: CustomTool['run'] = async (controls, input, signal) => {
      if (pageSource) return controls.runInPage(pageSource, input);
      const matches = (await controls.frames()).filter(({ url }) => definition.matches(url));
      return this.#call({ source, call: { name, input, matches }, outputSchema }, controls, signal);
    };
    return {
      ...definition,
      kind: 'custom',
      // Kernel's ids have a letter and 23 more characters.
      id: `ct_c${randomBytes(12).toString('hex').slice(1)}`,
      namespace,
      run: (controls, input, signal) => runUnlessCanceled(signal, () => work(controls, input, signal)),
    };
  }

  async #call(job: SandboxJob, controls: CustomToolContext, signal: AbortSignal): Promise<Outcome> {
    if (this.#calls >= MAX_SANDBOXES) {
      const cause = `${MAX_SANDBOXES} cdp tools are running, which is the limit`;
      throw new PagewireError('over_limit', `The tool was not called: ${cause}. Let some finish first.`);
    }
    this.#calls++;
    const ending = await this.#sandboxes.run(job, signal, controls).finally(() => this.#calls--);
    if (!ending) return { status: 'canceled' };
    return 'error' in ending ? errorOutcome(ending.error) : completedOutcome(JSON.parse(ending.json));
  }
}
