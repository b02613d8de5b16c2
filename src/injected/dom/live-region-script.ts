import type { LiveRegionScript } from '../../core/live-region-script.js';
import { MessageWatcher } from './message-watcher.js';

const ACTIVE_CONTENT =
  'script, iframe, frame, object, embed, meta[http-equiv=refresh i], [onload], [onerror], [onpageshow]';

/** Creates the methods that observe this document while steps run. */
export function createLiveRegionScript(): LiveRegionScript {
  let watcher: MessageWatcher | undefined;
  return {
    watchMessages(binding, key, includesPresent) {
      watcher?.stop();
      const send = Reflect.get(globalThis, binding) as (payload: string) => void;
      watcher = new MessageWatcher((message) => send(key + JSON.stringify(message)), includesPresent);
    },
    shownMessageIds: () => watcher?.shownIds() ?? [],
    stopWatchingMessages() {
      watcher?.stop();
      watcher = undefined;
    },
    isStatic: () => !document.querySelector(ACTIVE_CONTENT),
  };
}
