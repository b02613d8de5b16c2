// Lets a document's injected script send messages without being asked. They come through a CDP binding, so they are in
// order with the browser's events for that document, and still arrive once no command reaches it any more.
import { randomUUID } from 'node:crypto';
import type { BindingAddress } from '../../../core/live-region-script.js';
import { attempt } from '../../../util/ignore.js';
import type { CdpFrame } from '../frame.js';
import { IsolatedWorld, WORLD_NAME } from './isolated-world.js';

/** Only the isolated world gets the binding, so the page gets no global. */
const BINDING = 'pagewireMessage';

/** Passes on, as parsed JSON, what is sent to the address that `start` gets. `start` runs ahead of any later call. */
export function listenToDocument<Result>(
  frame: CdpFrame,
  onMessage: (message: unknown) => void,
  start: (world: IsolatedWorld, address: BindingAddress) => Promise<Result>,
): { started: Promise<Result>; stop(): void } {
  const { session } = frame.target;
  const key = randomUUID();
  const stop = session.on('Runtime.bindingCalled', ({ name, payload }) => {
    if (name === BINDING && payload.startsWith(key)) onMessage(attempt(() => JSON.parse(payload.slice(key.length))));
  });
  const started = IsolatedWorld.use(frame, (world) => {
    void session.sendMayFail('Runtime.addBinding', { name: BINDING, executionContextName: WORLD_NAME });
    return start(world, { binding: BINDING, key });
  });
  return { started, stop };
}
