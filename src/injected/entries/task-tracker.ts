// The entry of the bundle that follows what steps cause in a document. It runs in the page's own world.
import type { TaskTrackerMessage } from '../../core/task-tracker.js';
import { TaskTracker } from '../dom/task-tracker.js';

/** Two trackers would each take the other's tasks for a step's, without end. So a new one stops the last with this event. */
const START_EVENT = 'pagewire-task-tracker';
/** pagewire can't stop a tracker once it has been killed or has lost its debugger. */
const MAX_LIFETIME_MS = 300_000;

/** Messages leave as events of this type, which pagewire's isolated world passes on. An empty one is the last. */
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
