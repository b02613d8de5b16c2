// The browser keeps a document's latest 1,000 messages by itself, and tells them to whoever begins to listen. So nothing
// listens until somebody asks, and then only for a moment.
import type { ConsoleEntry } from '../../../core/access.js';
import type { Session } from '../cdp.js';
import { type Logged, loggedException } from '../console-text.js';
import type { Target } from '../frame.js';
import type { TabParts } from './tab-parts.js';

export interface Heard extends Logged, Omit<ConsoleEntry, 'text'> {
  contextId?: number;
  exceptionId?: number;
}

export interface Ear {
  heard: Heard[];
  /** By context. */
  frameIds: Map<unknown, string>;
}

const LEVELS: Record<string, ConsoleEntry['level']> = { error: 'error', assert: 'error', warning: 'warning' };
const MOST_VALUES = 20;
/** The browser keeps as many of a page's messages, and of its own. */
const MOST_KEPT = 2000;

const lastingEars = new WeakMap<Session, Ear>();

/** Ending `Runtime` would end every handle of its session. So it gets a session of its own, or where there is none, stays on. */
export async function withConsole<Result>(
  { connection, isBorrowed }: TabParts,
  target: Target,
  read: (session: Session, ear: Ear) => Promise<Result>,
): Promise<Result> {
  async function catchUp(session: Session, ear: Ear): Promise<Result> {
    await Promise.all([session.send('Runtime.enable'), session.send('Log.enable')]);
    return read(session, ear);
  }
  if (isBorrowed) {
    const ear = lastingEars.get(target.session) ?? listen(target.session);
    lastingEars.set(target.session, ear);
    return catchUp(target.session, ear);
  }
  const { root } = connection;
  const { sessionId } = await root.send('Target.attachToTarget', { targetId: target.frameId, flatten: true });
  const session = connection.adopt(sessionId, root);
  return catchUp(session, listen(session)).finally(() => void root.tell('Target.detachFromTarget', { sessionId }));
}

function listen(session: Session): Ear {
  const ear: Ear = { heard: [], frameIds: new Map() };
  function keep(entry: Heard): void {
    if (ear.heard.push(entry) > MOST_KEPT) ear.heard.shift();
  }
  session.on('Runtime.executionContextsCleared', () => Object.assign(ear, { heard: [], frameIds: new Map() }));
  session.on('Runtime.executionContextCreated', ({ context }) =>
    ear.frameIds.set(context.id, context.auxData?.frameId),
  );
  session.on(
    'Runtime.consoleAPICalled',
    ({ type, args, timestamp: time, stackTrace, executionContextId: contextId }) => {
      if (type === 'endGroup') return;
      const lead = type === 'assert' ? 'Assertion failed:' : undefined;
      const [values, place] = [args.slice(0, MOST_VALUES), stackTrace?.callFrames[0]];
      keep({ level: LEVELS[type] ?? 'log', time, lead, values, place, contextId });
    },
  );
  session.on('Runtime.exceptionThrown', ({ timestamp: time, exceptionDetails: details }) => {
    const { exceptionId, executionContextId: contextId } = details;
    keep({ ...loggedException(details), level: 'error', time, contextId, exceptionId });
  });
  session.on('Runtime.exceptionRevoked', ({ exceptionId }) => {
    ear.heard = ear.heard.filter((each) => each.exceptionId !== exceptionId);
  });
  session.on('Log.entryAdded', ({ entry: { level, timestamp: time, text: lead, source, ...place } }) => {
    // The browser asks for this by itself.
    if (level === 'verbose' || (source === 'network' && place.url?.endsWith('/favicon.ico'))) return;
    keep({ level: LEVELS[level] ?? 'log', time, lead, values: [], place });
  });
  return ear;
}
