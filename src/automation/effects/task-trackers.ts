// Runs the task tracker (injected/dom/task-tracker.ts) in the documents that steps work in, and hears what it reports.
// Its messages come through a CDP binding, and so in order with the browser's events for the same document.
import { randomUUID } from 'node:crypto';
import {
  strongestCause,
  type TaskCauseKind,
  type TaskTrackerMessage,
  TRACKER_SOURCE_URL,
} from '../../core/task-tracker.js';
import type { CdpSession } from '../../drivers/cdp/connection.js';
import type { CdpFrame } from '../../drivers/cdp/frame.js';
import type { FrameManager } from '../../drivers/cdp/frame-manager.js';
import { callInMainWorld } from '../../drivers/cdp/main-world.js';
import { functionWithBundle } from '../../drivers/cdp/page-driver/isolated-world.js';
import { attempt, ignore } from '../../util/ignore.js';
import { isObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';

interface Tracker {
  eventType: string;
  /** Resolves to the tracker's handle, or to nothing if the page has kept it from starting. */
  started: Promise<string | undefined>;
  /** Absent until it has seen any input, which it never does where scripts are off. */
  cause?: TaskCauseKind;
  hasStopped?: boolean;
}

/** The name of the binding, and of the isolated world that has it, so that the page gets no global. */
const NAME = 'pagewireTasks';
const FORWARD = `function (type) {
  addEventListener(type, function forward({ detail }) {
    if (detail) ${NAME}(type + detail);
    else removeEventListener(type, forward);
  });
}`;

export class TaskTrackers {
  /** The page can forge a message, so none of its fields can be trusted. */
  readonly messages = createListeners<{ frame: CdpFrame; message: TaskTrackerMessage }>();
  readonly #frames: FrameManager;
  readonly #trackers = new Map<CdpFrame, Tracker>();

  constructor(frames: FrameManager) {
    this.#frames = frames;
  }

  /** Returns the function that stops listening. */
  watch(session: CdpSession): () => void {
    return session.on('Runtime.bindingCalled', ({ name, payload }) => {
      const [frame, tracker] = [...this.#trackers].find(([, { eventType }]) => payload.startsWith(eventType)) ?? [];
      if (name !== NAME || !frame || !tracker) return;
      const parsed: unknown = attempt(() => JSON.parse(payload.slice(tracker.eventType.length)));
      if (!isObject(parsed)) return;
      const message = parsed as TaskTrackerMessage;
      if (message.type === 'task') tracker.cause = message.cause;
      else if (message.type === 'stopped') Object.assign(tracker, { cause: 'related', hasStopped: true });
      else this.messages.emit({ frame, message });
    });
  }

  async start(frame: CdpFrame): Promise<void> {
    const known = this.#trackers.get(frame);
    if (known && !known.hasStopped) return void (await known.started);
    if (known) void release(frame, known);
    const eventType = randomUUID();
    const tracker: Tracker = { eventType, started: inject(frame, eventType).catch(ignore()) };
    this.#trackers.set(frame, tracker);
    // Without a tracker, whatever this document does may be a step's doing.
    if (!(await tracker.started)) tracker.cause = 'related';
  }

  /** The cause of the task that this session's process is running, as of its latest event. */
  causeIn(session: CdpSession): TaskCauseKind {
    const shown = [...this.#trackers].filter(
      ([frame]) => frame.target.session === session && this.#frames.get(frame.frameId) === frame,
    );
    return strongestCause(shown.map(([, { cause = 'page' }]) => cause));
  }

  hasSeenInput(frame: CdpFrame): boolean {
    return this.#trackers.get(frame)?.cause !== undefined;
  }

  stop(): void {
    for (const [frame, tracker] of this.#trackers) void release(frame, tracker);
  }
}

async function release({ target: { session } }: CdpFrame, { started }: Tracker): Promise<void> {
  const objectId = await started;
  if (!objectId) return;
  void session.sendMayFail('Runtime.callFunctionOn', { objectId, functionDeclaration: 'function () { this.stop(); }' });
  void session.sendMayFail('Runtime.releaseObject', { objectId });
}

async function inject({ frameId, target }: CdpFrame, eventType: string): Promise<string | undefined> {
  const { session } = target;
  const { executionContextId } = await session.send('Page.createIsolatedWorld', { frameId, worldName: NAME });
  const source = functionWithBundle(
    'task-tracker',
    `return bundle.track('${eventType}');\n//# sourceURL=${TRACKER_SOURCE_URL}\n`,
  );
  const [, , { result, exceptionDetails }] = await Promise.all([
    session.send('Runtime.addBinding', { name: NAME, executionContextName: NAME }),
    session.send('Runtime.callFunctionOn', {
      executionContextId,
      functionDeclaration: FORWARD,
      arguments: [{ value: eventType }],
    }),
    callInMainWorld(session, frameId, frameId === target.frameId, source),
  ]);
  return exceptionDetails ? undefined : result.objectId;
}
