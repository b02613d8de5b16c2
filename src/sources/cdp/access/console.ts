// The browser keeps a document's latest 1,000 messages by itself, and tells them to whoever begins to listen. So nothing
// listens until somebody asks, and then only for a moment.
import type { Access, ConsoleEntry } from '../../../core/access.js';
import { MAX_FRAME_BUSY_MS } from '../../../core/limits.js';
import type { Session } from '../cdp.js';
import { type Logged, loggedException, textOf } from '../console-text.js';
import { atMost } from '../deadline.js';
import type { Target } from '../frame.js';
import type { View } from './view.js';
import { withBundle } from './world.js';

type IsWanted = Parameters<NonNullable<Access['console']>>[0];

interface Heard extends Logged, Omit<ConsoleEntry, 'text'> {
  contextId?: number;
  exceptionId?: number;
}

const LEVELS: Record<string, ConsoleEntry['level']> = { error: 'error', assert: 'error', warning: 'warning' };
const MOST_VALUES = 20;

export async function readConsole(view: View, isWanted: IsWanted): Promise<ConsoleEntry[]> {
  const top = view.topFrame().target;
  const targets = new Set(view.tab.frames.all().flatMap((frame) => (view.reaches(frame) ? frame.target : [])));
  const entries = [...targets].map((target) =>
    target === top
      ? view.answerTo(() => entriesOf(view, target, isWanted))
      : atMost(MAX_FRAME_BUSY_MS, entriesOf(view, target, isWanted)).catch(() => undefined),
  );
  return (await Promise.all(entries)).flatMap((some) => some ?? []).sort((a, b) => a.time - b.time);
}

/** Through a session of its own, because ending `Runtime` in the tab's would end every handle there. */
async function entriesOf(view: View, target: Target, isWanted: IsWanted): Promise<ConsoleEntry[]> {
  const { connection, frames } = view.tab;
  const { root } = connection;
  const { sessionId } = await root.send('Target.attachToTarget', { targetId: target.frameId, flatten: true });
  const session = connection.adopt(sessionId, root);
  const detach = (): void => void root.tell('Target.detachFromTarget', { sessionId });
  try {
    const { heard, frameIds } = await listen(session);
    // Some entries name no frame. Where one is not allowed, those go by their address.
    const isMixed = frames.all().some((frame) => frame.target === target && !view.reaches(frame));
    const isAllowed = ({ contextId, place }: Heard): boolean => {
      const frameId = frameIds.get(contextId);
      return frameId ? view.reaches(frames.get(frameId)) : !isMixed || Boolean(view.reach.allows?.(place?.url ?? ''));
    };
    const wanted = heard.filter((each) => isWanted(each) && isAllowed(each));
    const words = await wordsForObjects(session, wanted);
    return wanted.map((each) => ({ level: each.level, time: each.time, text: textOf(each, words) }));
  } finally {
    detach();
  }
}

async function listen(session: Session): Promise<{ heard: Heard[]; frameIds: Map<unknown, string> }> {
  let heard: Heard[] = [];
  const frameIds = new Map<unknown, string>();
  const stops = [
    session.on('Runtime.executionContextCreated', ({ context }) => frameIds.set(context.id, context.auxData?.frameId)),
    session.on(
      'Runtime.consoleAPICalled',
      ({ type, args, timestamp: time, stackTrace, executionContextId: contextId }) => {
        if (type === 'endGroup') return;
        const lead = type === 'assert' ? 'Assertion failed:' : undefined;
        const [values, place] = [args.slice(0, MOST_VALUES), stackTrace?.callFrames[0]];
        heard.push({ level: LEVELS[type] ?? 'log', time, lead, values, place, contextId });
      },
    ),
    session.on('Runtime.exceptionThrown', ({ timestamp: time, exceptionDetails: details }) => {
      const { exceptionId, executionContextId: contextId } = details;
      heard.push({ ...loggedException(details), level: 'error', time, contextId, exceptionId });
    }),
    session.on('Runtime.exceptionRevoked', ({ exceptionId }) => {
      heard = heard.filter((each) => each.exceptionId !== exceptionId);
    }),
    session.on('Log.entryAdded', ({ entry: { level, timestamp: time, text: lead, source, ...place } }) => {
      // The browser asks for this by itself.
      if (level === 'verbose' || (source === 'network' && place.url?.endsWith('/favicon.ico'))) return;
      heard.push({ level: LEVELS[level] ?? 'log', time, lead, values: [], place });
    }),
  ];
  await Promise.all([session.send('Runtime.enable'), session.send('Log.enable')]);
  for (const stop of stops) stop();
  return { heard, frameIds };
}

async function wordsForObjects(session: Session, heard: Heard[]): Promise<Map<unknown, string | undefined>> {
  const words = new Map<unknown, string | undefined>();
  const functionDeclaration = withBundle('logged-values', 'return bundle.describe([...arguments]);');
  for (const executionContextId of new Set(heard.map(({ contextId }) => contextId))) {
    const objects = heard
      .flatMap(({ contextId, values }) => (contextId === executionContextId ? values : []))
      .filter(
        ({ type, subtype, objectId }) => objectId && type === 'object' && subtype !== 'error' && subtype !== 'node',
      )
      .map(({ objectId }) => ({ objectId }));
    if (!objects.length) continue;
    const command = { executionContextId, functionDeclaration, arguments: objects, returnByValue: true };
    const texts = (await session.tell('Runtime.callFunctionOn', command))?.result.value;
    for (const [index, { objectId }] of objects.entries())
      if (typeof texts?.[index] === 'string') words.set(objectId, texts[index]);
  }
  return words;
}
