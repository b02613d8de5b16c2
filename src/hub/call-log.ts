import { ERROR_CODES, PagewireError } from '../core/errors.js';
import type { Outcome } from '../core/tool.js';
import { errorMessage } from '../util/error-message.js';
import { evictOldest } from '../util/evict-oldest.js';
import { excerptForLog, isObject } from '../util/json.js';
import { createListeners } from '../util/listeners.js';
import { SecretMask } from '../util/secret-mask.js';
import { type CallSecrets, findCallSecrets, findUnknownToolSecrets, type LoggedTarget } from './call-secrets.js';
import type { CallTarget, FormerTool, ToolAddress } from './page-registry.js';

/** How many of the latest calls the call log keeps. */
export const MAX_LOGGED_CALLS = 1000;
/** How many tools the call log keeps statistics for. */
export const MAX_TOOLS_WITH_STATS = 2000;

const SUCCESSES = ['completed', 'awaiting_submission'] as const;
const FAILURES = ['error', ...ERROR_CODES] as const;
/**
 * The values of `CallRecord.outcome`. `unobserved` is a call that a page saw begin, but whose end only its caller sees.
 */
export const CALL_STATES = ['running', 'canceled', 'unobserved', ...SUCCESSES, ...FAILURES] as const;
/** The outcomes in the call log which mean that the call never reached its tool. */
export const REFUSED_STATES: readonly CallRecord['outcome'][] = [
  'unknown_tool',
  'unknown_page',
  'invalid_input',
  'repeated_call',
  'denied',
  'unavailable',
];
/** Percentiles are taken over this many of a tool's latest runs. */
const SAMPLE_SIZE = 200;

/** One entry of the call log. The fields are spelled as in the REST API and the inspector's exports. */
export interface CallRecord {
  id: string;
  started_at: string;
  caller: string;
  tool: string;
  /** Empty, and `tab_id` 0, for a call that was for no known page. */
  origin: string;
  tab_id: number;
  outcome: (typeof CALL_STATES)[number];
  /** From the start to the answer. */
  duration_ms?: number;
  /** The part of the duration in which the tool ran, without any wait for a person. Absent if it never ran. */
  run_ms?: number;
  input: string;
  result?: string;
}

/** The call log's statistics for one tool of one origin. */
export interface ToolStats {
  tool: string;
  origin: string;
  calls: number;
  errors: number;
  error_rate: number;
  median_ms: number;
  p95_ms: number;
}

type ToolCounters = Pick<ToolStats, 'tool' | 'origin' | 'calls' | 'errors'> & { runs: number[] };

/** Who makes a call, and the id under which to log it. */
export type Caller = Partial<Pick<CallRecord, 'caller' | 'id'>>;

/** Whether a logged call ended in an error of the tool or of pagewire. A canceled call did not. */
export function isFailedCall({ outcome }: CallRecord): boolean {
  return FAILURES.some((failure) => failure === outcome);
}

/** Returns the hub's call log, and starts it on first use. A hub whose calls nobody looks at keeps none. */
export function ensureCallLog(hub: { log: CallLog | undefined }): CallLog {
  hub.log ??= new CallLog();
  return hub.log;
}

/** The latest calls, and counts for each tool. It lives in memory, is bounded, and has secrets masked. */
export class CallLog {
  readonly #records = new Map<string, CallRecord>();
  /** Ordered from the least to the most recently called. */
  readonly #counters = new Map<string, ToolCounters>();
  readonly #changes = createListeners<CallRecord>();
  /** A later call may show a secret too, in its page's address for example. */
  readonly #earlierSecrets = new SecretMask();
  readonly #secretsFound = createListeners<{ secrets: string[]; hasEnded: boolean }>();
  #lastId = 0;

  /** Fires when a call begins, and again when it ends. */
  readonly onCall = this.#changes.add;

  /** Fires with each call's secrets, for code that prints calls itself. Until a call ends, all that it types counts. */
  readonly onSecrets = this.#secretsFound.add;

  /** Oldest first. */
  calls(): CallRecord[] {
    return [...this.#records.values()];
  }

  stats(): ToolStats[] {
    return [...this.#counters.values()].map(({ runs, ...counts }) => {
      const sorted = runs.toSorted((a, b) => a - b);
      const ranked = (rank: number): number => sorted[Math.ceil(rank) - 1] ?? 0;
      const median = (ranked(runs.length / 2) + ranked((runs.length + 1) / 2)) / 2;
      const errorRate = counts.errors / counts.calls;
      return { ...counts, error_rate: errorRate, median_ms: rounded(median, 100), p95_ms: ranked(0.95 * runs.length) };
    });
  }

  /** Logs a call from its beginning to its end, and settles as it does. Without `runMs`, all its time is the tool's. */
  async track(
    target: LoggedTarget,
    input: unknown,
    caller: Caller,
    call: () => Promise<Outcome>,
    runMs?: () => number | undefined,
  ): Promise<Outcome> {
    const atStart = findCallSecrets(target, input);
    const record = this.#begin(
      toolAddress(target),
      caller,
      'running',
      this.#createMasker(atStart, false)(atStart.masked),
    );
    const startedAt = performance.now();
    const end = (outcome: CallRecord['outcome'], result: unknown): void => {
      const duration = performance.now() - startedAt;
      const ran = runMs ? runMs() : duration;
      const times = { duration_ms: rounded(duration), ...(ran !== undefined && { run_ms: rounded(ran) }) };
      const found = target.displayInput ? findCallSecrets(target, input) : atStart;
      const shown = this.#createMasker(found, true);
      // After a failure, the masked text may be that of a step which never ran. Saving a tool types nothing.
      this.#earlierSecrets.add(found.typed, outcome === 'completed' && record.tab_id ? 'later' : 'address');
      this.#end({ ...record, input: shown(found.masked), outcome, ...times, result: shown(result) });
    };
    try {
      const outcome = await call();
      const { status, output, errorText } = outcome;
      end(isObject(output) && output.isError === true ? 'error' : status, errorText ?? output);
      return outcome;
    } catch (cause) {
      end(errorState(cause), errorMessage(cause));
      throw cause;
    }
  }

  /** Logs a call that did not pass through pagewire. */
  logUnobserved(target: CallTarget, caller: string): void {
    this.#begin(toolAddress(target), { caller }, 'unobserved');
  }

  /** Logs a call of a tool that does not exist. `former` is the tool that once had the name, if any. */
  logUnknownTool(wanted: string, former: FormerTool | undefined, input: unknown, caller: Caller, cause: unknown): void {
    const found = findUnknownToolSecrets(former, input);
    const shown = this.#createMasker(found, true);
    const record = this.#begin(
      former ?? { name: wanted, origin: '', pageId: 0 },
      caller,
      'running',
      shown(found.masked),
    );
    this.#end({ ...record, outcome: errorState(cause), duration_ms: 0, result: shown(errorMessage(cause)) });
  }

  /** Records a call's secrets, and returns the function that makes masked log text of its input or result. */
  #createMasker({ secrets, typed }: CallSecrets, hasEnded: boolean): (value: unknown) => string {
    const all = [...secrets, ...typed];
    this.#earlierSecrets.add(secrets, 'later');
    this.#secretsFound.emit({ secrets: all, hasEnded });
    const mask = new SecretMask(this.#earlierSecrets).add(all);
    return (value) => mask.maskText(excerptForLog(value));
  }

  #begin(
    { name, origin, pageId }: ToolAddress,
    { caller = 'unknown', id = `${++this.#lastId}` }: Caller,
    outcome: CallRecord['outcome'],
    input = '',
  ): CallRecord {
    const record: CallRecord = {
      id,
      started_at: new Date().toISOString(),
      caller: excerptForLog(caller),
      tool: excerptForLog(name),
      origin,
      tab_id: pageId,
      outcome,
      input,
    };
    evictOldest(this.#records.set(id, record), MAX_LOGGED_CALLS);
    this.#changes.emit(record);
    return record;
  }

  #end(record: CallRecord): void {
    if (this.#records.has(record.id)) this.#records.set(record.id, record);
    // Names that a caller makes up must not push the pages' tools out of the statistics.
    if (record.tab_id) this.#count(record);
    this.#changes.emit(record);
  }

  #count(record: CallRecord): void {
    const { tool, origin, run_ms } = record;
    const key = `${origin} ${tool}`;
    const counters = this.#counters.get(key) ?? { tool, origin, calls: 0, errors: 0, runs: [] };
    counters.calls++;
    if (isFailedCall(record)) counters.errors++;
    if (run_ms !== undefined && counters.runs.push(run_ms) > SAMPLE_SIZE) counters.runs.shift();
    this.#counters.delete(key);
    evictOldest(this.#counters.set(key, counters), MAX_TOOLS_WITH_STATS);
  }
}

function toolAddress({ tool, frame, page }: CallTarget): ToolAddress {
  return { name: tool.name, origin: frame.origin, pageId: page.id };
}

function errorState(cause: unknown): CallRecord['outcome'] {
  return cause instanceof PagewireError ? cause.code : 'error';
}

function rounded(ms: number, stepsPerMs = 10): number {
  return Math.round(ms * stepsPerMs) / stepsPerMs;
}
