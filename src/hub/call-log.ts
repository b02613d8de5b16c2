import { ERROR_CODES, messageOf, PagewireError } from '../core/errors.js';
import { excerpt } from '../core/json.js';
import { MAX_LOGGED_CALLS, MAX_TOOLS_WITH_STATS } from '../core/limits.js';
import { createListeners } from '../core/listeners.js';
import { isObject, type Outcome } from '../core/tool.js';
import type { PlacedTool } from './directory.js';

const SUCCESSES = ['completed', 'awaiting_submission'] as const;
const FAILURES = ['error', ...ERROR_CODES] as const;
/** `unobserved` is a call that a page saw begin, but whose end only its caller sees. */
export const CALL_STATES = ['running', 'canceled', 'unobserved', ...SUCCESSES, ...FAILURES] as const;
/** Percentiles are taken over this many of a tool's latest calls. */
const SAMPLE_SIZE = 200;

/** One call. The fields are spelled as the REST API and the inspector's exports spell them. */
export interface CallRecord {
  id: string;
  started_at: string;
  caller: string;
  tool: string;
  origin: string;
  tab_id: number;
  outcome: (typeof CALL_STATES)[number];
  duration_ms?: number;
  input: string;
  result?: string;
}

export interface ToolStats {
  tool: string;
  origin: string;
  calls: number;
  errors: number;
  error_rate: number;
  median_ms: number;
  p95_ms: number;
}

type Tally = Pick<ToolStats, 'tool' | 'origin' | 'calls' | 'errors'> & { durations: number[] };

export function isFailure({ outcome }: CallRecord): boolean {
  return FAILURES.some((failure) => failure === outcome);
}

/** The latest calls, and counts for each tool. It lives in memory, and is bounded. */
export class CallLog {
  readonly #records = new Map<string, CallRecord>();
  /** Ordered from the least to the most recently called. */
  readonly #tallies = new Map<string, Tally>();
  readonly #changes = createListeners<CallRecord>();
  #lastId = 0;

  /** Fires when a call begins, and again when it ends. */
  readonly onCall = this.#changes.add;

  /** Oldest first. */
  calls(): CallRecord[] {
    return [...this.#records.values()];
  }

  stats(): ToolStats[] {
    return [...this.#tallies.values()].map(({ durations, ...counts }) => {
      const sorted = durations.toSorted((a, b) => a - b);
      const percentile = (share: number): number => sorted[Math.ceil(share * sorted.length) - 1] ?? 0;
      const errorRate = counts.errors / counts.calls;
      return { ...counts, error_rate: errorRate, median_ms: percentile(0.5), p95_ms: percentile(0.95) };
    });
  }

  /** Logs a call from its beginning to its end, and settles as it does. */
  async track(
    placed: PlacedTool,
    input: unknown,
    { caller = 'unknown', id }: { caller?: string; id?: string },
    call: () => Promise<Outcome>,
  ): Promise<Outcome> {
    const record = this.#begin(placed, {
      caller,
      id,
      outcome: 'running',
      input: placed.ownCall?.shown('log') ?? input,
    });
    const startedAt = performance.now();
    const end = (outcome: CallRecord['outcome'], result: unknown): void => {
      const duration = Math.round((performance.now() - startedAt) * 10) / 10;
      const shown = placed.ownCall && { input: excerpt(placed.ownCall.shown('log')) };
      this.#end({ ...record, ...shown, outcome, duration_ms: duration, result: excerpt(result) }, duration);
    };
    try {
      const outcome = await call();
      const { status, output, errorText } = outcome;
      end(isObject(output) && output.isError === true ? 'error' : status, errorText ?? output);
      return outcome;
    } catch (cause) {
      end(cause instanceof PagewireError ? cause.code : 'error', messageOf(cause));
      throw cause;
    }
  }

  /** Logs a call that did not pass through pagewire. */
  witness(placed: PlacedTool, caller: string): void {
    this.#begin(placed, { caller, outcome: 'unobserved' });
  }

  #begin(
    { tool, frame, page }: PlacedTool,
    call: Pick<CallRecord, 'caller' | 'outcome'> & { id?: string; input?: unknown },
  ): CallRecord {
    const record: CallRecord = {
      id: call.id ?? `${++this.#lastId}`,
      started_at: new Date().toISOString(),
      caller: excerpt(call.caller),
      tool: tool.name,
      origin: frame.origin,
      tab_id: page.id,
      outcome: call.outcome,
      input: excerpt(call.input),
    };
    keepWithin(this.#records.set(record.id, record), MAX_LOGGED_CALLS);
    this.#changes.emit(record);
    return record;
  }

  #end(record: CallRecord, duration: number): void {
    const { id, tool, origin } = record;
    if (this.#records.has(id)) this.#records.set(id, record);
    const key = `${origin} ${tool}`;
    const tally = this.#tallies.get(key) ?? { tool, origin, calls: 0, errors: 0, durations: [] };
    tally.durations[tally.calls++ % SAMPLE_SIZE] = duration;
    if (isFailure(record)) tally.errors++;
    this.#tallies.delete(key);
    keepWithin(this.#tallies.set(key, tally), MAX_TOOLS_WITH_STATS);
    this.#changes.emit(record);
  }
}

/** Drops the oldest entries. */
export function keepWithin(entries: Map<string, unknown>, limit: number): void {
  for (const key of entries.keys()) {
    if (entries.size <= limit) return;
    entries.delete(key);
  }
}
