// Entry of the bundle that tracks what steps cause in a document. It runs in the page's main world.
import type { TaskTrackerMessage } from '../../core/task-tracker.js';
import { TaskTracker } from '../dom/task-tracker.js';

/** A new tracker stops the previous one with this event. Two would endlessly attribute each other's tasks to a step. */
const START_EVENT = 'pagewire-task-tracker';
/** A tracker stops by itself after this long, in case pagewire was killed or lost its debugger. */
const MAX_LIFETIME_MS = 300_000;

/**
 * Starts the task tracker. Its messages are dispatched as DOM events of type `eventType`, which pagewire's isolated
 * world forwards. An empty message is the last.
 */
export function track(eventType: string): { stop(): void } {
  const dispatch = (detail: string): void => void dispatchEvent(new CustomEvent(eventType, { detail }));
  const send = (message: TaskTrackerMessage): void => dispatch(JSON.stringify(message));
  dispatchEvent(new CustomEvent(START_EVENT));
  const tracker = new TaskTracker(send);
  addEventListener(START_EVENT, stopEarly);
  const timer = setTimeout(stopEarly, MAX_LIFETIME_MS);

  function stopEarly(): void {
    send({ type: 'stopped' });
    stop();
  }

  function stop(): void {
    removeEventListener(START_EVENT, stopEarly);
    clearTimeout(timer);
    tracker.stop();
    dispatch('');
  }
  return { stop };
}
