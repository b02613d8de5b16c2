// Passes on the messages that a document shows (injected/dom/message-watcher.ts). They come through a CDP binding,
// because no command reaches a document once it has begun to navigate.
import { randomUUID } from 'node:crypto';
import type { PageMessage } from '../../../core/live-region-script.js';
import { ignore } from '../../../util/ignore.js';
import type { CdpFrame } from '../frame.js';
import { IsolatedWorld } from './isolated-world.js';

const BINDING = 'pagewireMessages';
/** The name under which `IsolatedWorld` creates its world. */
const WORLD_NAME = 'pagewire';

/** Starts the message watcher of a document, ahead of any later call to it. Returns the function that stops it. */
export function watchMessages(
  frame: CdpFrame,
  includesPresent: boolean,
  onMessage: (message: PageMessage) => void,
): () => void {
  const { session } = frame.target;
  const key = randomUUID();
  const stopListening = session.on('Runtime.bindingCalled', ({ name, payload }) => {
    if (name === BINDING && payload.startsWith(key)) onMessage(JSON.parse(payload.slice(key.length)));
  });
  void IsolatedWorld.use(frame, (world) => {
    void session.sendMayFail('Runtime.addBinding', { name: BINDING, executionContextName: WORLD_NAME });
    return world.call('watchMessages', BINDING, key, includesPresent);
  }).catch(ignore());
  return stopListening;
}
