// Injects the task tracker (injected/dom/task-tracker.ts). It dispatches its messages as DOM events, which an isolated
// world forwards through a CDP binding, so that they arrive in order with the browser's events for the same document.
import { randomUUID } from 'node:crypto';
import type { TaskTrackerHandle } from '../../../core/events-driver.js';
import { TRACKER_SOURCE_URL } from '../../../core/task-tracker.js';
import { attempt, ignore } from '../../../util/ignore.js';
import type { CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import { callInMainWorld } from '../main-world.js';
import { functionWithBundle } from './isolated-world.js';

/** The name of the binding, and of the isolated world that has it, so that the page gets no global. */
const BINDING = 'pagewireTasks';
const FORWARD = `function (type) {
  addEventListener(type, function forward({ detail }) {
    if (detail) ${BINDING}(type + detail);
    else removeEventListener(type, forward);
  });
}`;

/** Starts a task tracker in a document's main world, and passes on its messages as parsed JSON. */
export function trackTasks(frame: CdpFrame, onMessage: (message: unknown) => void): TaskTrackerHandle {
  const { session } = frame.target;
  const eventType = randomUUID();
  const stopListening = session.on('Runtime.bindingCalled', ({ name, payload }) => {
    if (name === BINDING && payload.startsWith(eventType))
      onMessage(attempt(() => JSON.parse(payload.slice(eventType.length))));
  });
  const objectId = inject(frame, eventType).catch(ignore());
  return {
    started: objectId.then(Boolean),
    stop() {
      stopListening();
      void objectId.then((id) => id && release(session, id));
    },
  };
}

/** Gives the handle of the tracker's object, or nothing if the page has kept it from starting. */
async function inject({ frameId, target }: CdpFrame, eventType: string): Promise<string | undefined> {
  const { session } = target;
  const { executionContextId } = await session.send('Page.createIsolatedWorld', { frameId, worldName: BINDING });
  const source = functionWithBundle(
    'task-tracker',
    `return bundle.track('${eventType}');\n//# sourceURL=${TRACKER_SOURCE_URL}\n`,
  );
  const [, , { result, exceptionDetails }] = await Promise.all([
    session.send('Runtime.addBinding', { name: BINDING, executionContextName: BINDING }),
    session.send('Runtime.callFunctionOn', {
      executionContextId,
      functionDeclaration: FORWARD,
      arguments: [{ value: eventType }],
    }),
    callInMainWorld(session, frameId, frameId === target.frameId, source),
  ]);
  return exceptionDetails ? undefined : result.objectId;
}

function release(session: CdpSession, objectId: string): void {
  void session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration: 'function () { this.stop(); }' });
  void session.sendMayFail('Runtime.releaseObject', { objectId });
}
