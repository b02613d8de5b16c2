// The browser keeps a document's latest 1,000 console messages, and replays them to a session that enables `Runtime`.
// A page can detect that domain, so it is enabled only while the console is read. `ConsoleRecorder` has older errors.
import type { ConsoleEntry } from '../../../core/automation.js';
import { ConsoleBuffer } from '../../../core/console-buffer.js';
import type { CdpSession } from '../connection.js';
import { fromExceptionDetails, fromLogEntry, type LoggedMessage, toConsoleLevel } from '../console-text.js';
import type { CdpTarget } from '../frame.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { withBriefSession } from './brief-session.js';

/** A console message as `Runtime` or `Log` reports it, before its values are formatted. */
export interface CollectedMessage extends LoggedMessage, Omit<ConsoleEntry, 'text'> {
  contextId?: number;
  exceptionId?: number;
}

/** The console messages that one session has received, and the counts that show whether any are missing. */
export interface ConsoleCollector {
  buffer: ConsoleBuffer<CollectedMessage>;
  /** The frame of each execution context. */
  frameIds: Map<unknown, string>;
  /** The main-world contexts. */
  pageContexts: Set<number>;
  /** How many calls of `console` and uncaught errors it has received, and whether one was `console.clear()`. */
  calls: number;
  exceptions: number;
  wasCleared: boolean;
  /** For a collector that stays enabled: whether its first replay may have been truncated. */
  mayLackErrors?: boolean;
}

const MAX_LOGGED_VALUES = 20;
const REPLAYED_BY_BROWSER = 1000;

const lastingCollectors = new WeakMap<CdpSession, ConsoleCollector>();

/** Whether the browser may have dropped messages from before those that it has just replayed. */
export function isReplayTruncated({ calls, exceptions, wasCleared }: ConsoleCollector): boolean {
  return wasCleared || calls + exceptions >= REPLAYED_BY_BROWSER;
}

/**
 * Runs `read` once a target's console has been replayed. Disabling `Runtime` would release every handle of its session,
 * so it is enabled in a brief session of its own. A leased tab has only one session, where it stays enabled.
 */
export async function withConsoleCollector<Result>(
  tab: CdpTabHandle,
  target: CdpTarget,
  read: (session: CdpSession, collector: ConsoleCollector) => Promise<Result>,
): Promise<Result> {
  if (!tab.browser) {
    const { session } = target;
    const isFirst = !lastingCollectors.has(session);
    const collector = lastingCollectors.get(session) ?? startCollector(session);
    lastingCollectors.set(session, collector);
    await Promise.all([session.send('Runtime.enable'), session.send('Log.enable')]);
    if (isFirst) collector.mayLackErrors = isReplayTruncated(collector);
    return read(session, collector);
  }
  return withBriefSession(tab, target, async (session) => {
    const collector = startCollector(session);
    await Promise.all([session.send('Runtime.enable'), target.consoleRecorder?.enable()]);
    return read(session, collector);
  });
}

function emptyCollector(): ConsoleCollector {
  const counts = { calls: 0, exceptions: 0, wasCleared: false, mayLackErrors: false };
  return { buffer: new ConsoleBuffer(), frameIds: new Map(), pageContexts: new Set(), ...counts };
}

function startCollector(session: CdpSession): ConsoleCollector {
  const collector = emptyCollector();
  session.on('Runtime.executionContextsCleared', () => Object.assign(collector, emptyCollector()));
  session.on('Runtime.executionContextCreated', ({ context: { id, auxData } }) => {
    collector.frameIds.set(id, auxData?.frameId);
    if (auxData?.isDefault) collector.pageContexts.add(id);
  });
  session.on(
    'Runtime.consoleAPICalled',
    ({ type, args, timestamp: time, stackTrace, executionContextId: contextId }) => {
      collector.calls++;
      collector.wasCleared ||= type === 'clear';
      if (type === 'endGroup') return;
      const lead = type === 'assert' ? 'Assertion failed:' : undefined;
      const [values, place] = [args.slice(0, MAX_LOGGED_VALUES), stackTrace?.callFrames[0]];
      collector.buffer.add({ level: toConsoleLevel(type), time, lead, values, place, contextId });
    },
  );
  session.on('Runtime.exceptionThrown', ({ timestamp: time, exceptionDetails: details }) => {
    const { exceptionId, executionContextId: contextId } = details;
    collector.exceptions++;
    collector.buffer.add({ ...fromExceptionDetails(details), level: 'error', time, contextId, exceptionId });
  });
  session.on('Runtime.exceptionRevoked', ({ exceptionId }) => {
    collector.exceptions++;
    collector.buffer.removeError((each) => each.exceptionId === exceptionId);
  });
  session.on('Log.entryAdded', ({ entry }) => {
    const logged = fromLogEntry(entry);
    if (logged) collector.buffer.add(logged);
  });
  return collector;
}
