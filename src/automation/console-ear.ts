// The browser keeps a document's latest 1,000 messages by itself, and replays them to whoever enables `Runtime`. So that
// is on only for a moment, when somebody asks. `ConsoleRecorder` has the errors from before those.
import type { ConsoleEntry } from '../core/access.js';
import { ConsoleBuffer } from '../core/console-buffer.js';
import type { CdpSession } from '../drivers/cdp/connection.js';
import { type Logged, levelOf, loggedByBrowser, loggedException } from '../drivers/cdp/console-text.js';
import type { CdpTarget } from '../drivers/cdp/frame.js';
import type { TabParts } from './tab-parts.js';

export interface Heard extends Logged, Omit<ConsoleEntry, 'text'> {
  contextId?: number;
  exceptionId?: number;
}

export interface Ear {
  buffer: ConsoleBuffer<Heard>;
  /** By context. */
  frameIds: Map<unknown, string>;
  /** The contexts of the pages' own scripts. */
  pageContexts: Set<number>;
  /** How many calls of `console` and uncaught errors it has heard of, and whether one was `console.clear()`. */
  calls: number;
  exceptions: number;
  wasCleared: boolean;
  /** Of one that stays on: whether its first replay may have lacked its start. */
  mayLackErrors?: boolean;
}

const MOST_VALUES = 20;
const REPLAYED_BY_BROWSER = 1000;

const lastingEars = new WeakMap<CdpSession, Ear>();

/** Whether the browser may have forgotten messages from before those that it has just replayed. */
export function isReplayCut({ calls, exceptions, wasCleared }: Ear): boolean {
  return wasCleared || calls + exceptions >= REPLAYED_BY_BROWSER;
}

/** Ending `Runtime` would end every handle of its session. So it gets a session of its own, or where there is none, stays on. */
export async function withConsole<Result>(
  { connection, isBorrowed }: TabParts,
  target: CdpTarget,
  read: (session: CdpSession, ear: Ear) => Promise<Result>,
): Promise<Result> {
  if (isBorrowed) {
    const { session } = target;
    const isFirst = !lastingEars.has(session);
    const ear = lastingEars.get(session) ?? listen(session);
    lastingEars.set(session, ear);
    await Promise.all([session.send('Runtime.enable'), session.send('Log.enable')]);
    if (isFirst) ear.mayLackErrors = isReplayCut(ear);
    return read(session, ear);
  }
  const { root } = connection;
  const { sessionId } = await root.send('Target.attachToTarget', { targetId: target.frameId, flatten: true });
  const session = connection.createSession(sessionId, root);
  const ear = listen(session);
  try {
    await Promise.all([session.send('Runtime.enable'), target.consoleRecorder?.enable()]);
    return await read(session, ear);
  } finally {
    void root.sendMayFail('Target.detachFromTarget', { sessionId });
  }
}

function emptyEar(): Ear {
  const counts = { calls: 0, exceptions: 0, wasCleared: false, mayLackErrors: false };
  return { buffer: new ConsoleBuffer(), frameIds: new Map(), pageContexts: new Set(), ...counts };
}

function listen(session: CdpSession): Ear {
  const ear = emptyEar();
  session.on('Runtime.executionContextsCleared', () => Object.assign(ear, emptyEar()));
  session.on('Runtime.executionContextCreated', ({ context: { id, auxData } }) => {
    ear.frameIds.set(id, auxData?.frameId);
    if (auxData?.isDefault) ear.pageContexts.add(id);
  });
  session.on(
    'Runtime.consoleAPICalled',
    ({ type, args, timestamp: time, stackTrace, executionContextId: contextId }) => {
      ear.calls++;
      ear.wasCleared ||= type === 'clear';
      if (type === 'endGroup') return;
      const lead = type === 'assert' ? 'Assertion failed:' : undefined;
      const [values, place] = [args.slice(0, MOST_VALUES), stackTrace?.callFrames[0]];
      ear.buffer.add({ level: levelOf(type), time, lead, values, place, contextId });
    },
  );
  session.on('Runtime.exceptionThrown', ({ timestamp: time, exceptionDetails: details }) => {
    const { exceptionId, executionContextId: contextId } = details;
    ear.exceptions++;
    ear.buffer.add({ ...loggedException(details), level: 'error', time, contextId, exceptionId });
  });
  session.on('Runtime.exceptionRevoked', ({ exceptionId }) => {
    ear.exceptions++;
    ear.buffer.removeError((each) => each.exceptionId === exceptionId);
  });
  session.on('Log.entryAdded', ({ entry }) => {
    const logged = loggedByBrowser(entry);
    if (logged) ear.buffer.add(logged);
  });
  return ear;
}
