// The entry of the bundle that follows what steps cause in a document. It runs in the page's own world.
import { TaskTracker } from '../access/task-tracker.js';

/** Messages leave as events of this type, which pagewire's isolated world passes on. An empty one is the last. */
export function track(eventType: string): { stop(): void } {
  const dispatch = (detail: string): void => void dispatchEvent(new CustomEvent(eventType, { detail }));
  const tracker = new TaskTracker((message) => dispatch(JSON.stringify(message)));
  return {
    stop() {
      tracker.stop();
      dispatch('');
    },
  };
}
