// Measures how far a task is from the input that caused it. A step's work can go on for ever, as when a click starts an
// animation or polling, so only its beginning is waited for.
import { MAX_AWAITED_TIMER_MS, MAX_STEP_WORK_MS } from '../../core/step-effects.js';

/** The callbacks that lead from an input event to a task. */
export interface TaskChain {
  /** When the input came. */
  readonly beganAt: number;
  /** The sum of their delays. Each counts for a least amount, so that a quick loop ends too. */
  readonly costMs: number;
  /** The latest of them that was a timer, unless a response has come since. */
  readonly timer?: { callback: unknown; delayMs: number };
}

/** Enough for the longest awaited timer, and for the responses and short timers around it. */
const MAX_COST_MS = 1.5 * MAX_AWAITED_TIMER_MS;
const CALLBACK_COST_MS = 20;
const RESPONSE_COST_MS = 50;
/** A timer with a real delay counts for at least this. */
const TIMER_COST_MS = 100;
const IMMEDIATE_MS = 4;

export function startChain(): TaskChain {
  return { beganAt: performance.now(), costMs: 0 };
}

export function afterCallback(chain: TaskChain): TaskChain {
  return { ...chain, costMs: chain.costMs + CALLBACK_COST_MS };
}

export function afterResponse({ beganAt, costMs }: TaskChain): TaskChain {
  return { beganAt, costMs: costMs + RESPONSE_COST_MS };
}

export function afterTimer({ beganAt, costMs }: TaskChain, callback: unknown, delayMs: number): TaskChain {
  const addedMs = delayMs > IMMEDIATE_MS ? Math.max(delayMs, TIMER_COST_MS) : CALLBACK_COST_MS;
  return { beganAt, costMs: costMs + addedMs, timer: { callback, delayMs } };
}

/** Whether a timer's callback sets itself again unchanged, as a clock's does. A debounce sets what remains of its delay. */
export function isRepeatedTimer({ timer }: TaskChain, callback: unknown, delayMs: number): boolean {
  return delayMs > IMMEDIATE_MS && timer?.callback === callback && timer?.delayMs === delayMs;
}

/** Whether a chain has gone on for so long that it may be a loop. */
export function isLongChain({ beganAt, costMs }: TaskChain): boolean {
  return costMs > MAX_COST_MS || performance.now() - beganAt > MAX_STEP_WORK_MS;
}
