// Injects the task tracker (injected/dom/task-tracker.ts). It dispatches its messages as DOM events, which the injected
// script forwards.
import type { TaskTrackerHandle } from '../../../core/events-driver.js';
import { TRACKER_SOURCE_URL } from '../../../core/task-tracker.js';
import { ignore } from '../../../util/ignore.js';
import type { CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import { callInMainWorld } from '../main-world.js';
import { listenToDocument } from './binding.js';
import { functionWithBundle } from './isolated-world.js';

/** Starts a task tracker in a document's main world, and passes on its messages as parsed JSON. */
export function trackTasks(frame: CdpFrame, onMessage: (message: unknown) => void): TaskTrackerHandle {
  const { frameId, target } = frame;
  const { started, stop } = listenToDocument(frame, onMessage, async (world, address) => {
    const body = `return bundle.track('${address.key}');\n//# sourceURL=${TRACKER_SOURCE_URL}\n`;
    const [, { result, exceptionDetails }] = await Promise.all([
      world.call('forwardEvents', address),
      callInMainWorld(target.session, frameId, frameId === target.frameId, functionWithBundle('task-tracker', body)),
    ]);
    // The page can keep the tracker from starting.
    return exceptionDetails ? undefined : result.objectId;
  });
  const objectId = started.catch(ignore());
  return {
    started: objectId.then(Boolean),
    stop() {
      stop();
      void objectId.then((id) => id && release(target.session, id));
    },
  };
}

function release(session: CdpSession, objectId: string): void {
  void session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration: 'function () { this.stop(); }' });
  void session.sendMayFail('Runtime.releaseObject', { objectId });
}
