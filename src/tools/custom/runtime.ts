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
import { SandboxPool } from './sandbox/pool.js';
import type { SandboxJob } from './sandbox/protocol.js';

/** How long the top level of a custom tool's source may run. */
export const MAX_EVALUATION_MS = 5000;
/** How many calls of `cdp` tools may run at one time. Each has a worker thread. */
export const MAX_SANDBOXES = 32;

/**
 * The tools that a source defines, or why it is broken. `size` is what the tools keep in memory, in characters.
 * `isRepeatable` says that the source read no clock, randomness or locale, so it will give the same tools again.
 */
export type SourceEvaluation = { tools: CustomTool[]; size: number; isRepeatable: boolean } | { fault: string };

/**
 * Evaluations are queued in order to share one thread. After this long, the next one no longer waits for a slow one.
 */
const QUEUE_WAIT_MS = 1000;
const MAX_FAULT_LENGTH = 600;

/** Evaluates the source of custom tools in a sandbox, and runs the tools that it defines. */
export class CustomToolRuntime {
  readonly #sandboxes = new SandboxPool();
  #queue: Promise<unknown> = Promise.resolve();
  #calls = 0;

  /** Never rejects: a broken source resolves to a `fault`. */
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
    const result = await this.#sandboxes.run({ source }, AbortSignal.timeout(MAX_EVALUATION_MS));
    if (!result) throw new RangeError(`The source takes over ${MAX_EVALUATION_MS} ms to evaluate.`);
    if ('error' in result) throw new Error(result.line ? `Line ${result.line}: ${result.error}` : result.error);
    const tools = parseCustomToolDefinitions(result.json).map((definition) =>
      this.#toolOf(definition, namespace, source),
    );
    return { tools, size: source.length + result.json.length, isRepeatable: !result.readsEnvironment };
  }

  #toolOf({ pageSource, ...definition }: CustomToolDefinition, namespace: string, source: string): CustomTool {
    const { name, outputSchema } = definition.tool;
    const work: CustomTool['run'] = async (context, input, signal) => {
      if (pageSource) return context.runInPage(pageSource, input);
      const matches = (await context.frames()).filter(({ url }) => definition.matches(url));
      return this.#call({ source, call: { name, input, matches }, outputSchema }, context, signal);
    };
    return {
      ...definition,
      kind: 'custom',
      // Kernel's ids have a letter and 23 more characters.
      id: `ct_c${randomBytes(12).toString('hex').slice(1)}`,
      namespace,
      run: (context, input, signal) => runUnlessCanceled(signal, () => work(context, input, signal)),
    };
  }

  async #call(job: SandboxJob, context: CustomToolContext, signal: AbortSignal): Promise<Outcome> {
    if (this.#calls >= MAX_SANDBOXES) {
      const cause = `${MAX_SANDBOXES} cdp tools are running, which is the limit`;
      throw new PagewireError('over_limit', `The tool was not called: ${cause}. Let some finish first.`);
    }
    this.#calls++;
    const result = await this.#sandboxes.run(job, signal, context).finally(() => this.#calls--);
    if (!result) return { status: 'canceled' };
    return 'error' in result ? errorOutcome(result.error) : completedOutcome(JSON.parse(result.json));
  }
}
