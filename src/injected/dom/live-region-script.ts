import type { BindingAddress, LiveRegionScript } from '../../core/live-region-script.js';
import { MessageWatcher } from './message-watcher.js';

const ACTIVE_CONTENT =
  'script, iframe, frame, object, embed, meta[http-equiv=refresh i], [onload], [onerror], [onpageshow]';

/** Creates the methods that observe this document while steps run. */
export function createLiveRegionScript(): LiveRegionScript {
  let watcher: MessageWatcher | undefined;
  return {
    forwardEvents(address) {
      addEventListener(address.key, function forward(event) {
        const { detail } = event as CustomEvent<string>;
        if (detail) send(address, detail);
        else removeEventListener(address.key, forward);
      });
    },
    watchMessages(address, includesPresent) {
      watcher?.stop();
      watcher = new MessageWatcher((message) => send(address, JSON.stringify(message)), includesPresent);
    },
    shownMessageIds: () => watcher?.shownIds() ?? [],
    stopWatchingMessages() {
      watcher?.stop();
      watcher = undefined;
    },
    isStatic: () => !document.querySelector(ACTIVE_CONTENT),
  };
}

function send({ binding, key }: BindingAddress, text: string): void {
  Reflect.get(globalThis, binding)(key + text);
}
