import type { Access, ConsoleEntry } from '../core/access.js';
import { consoleNotice, droppedEntryNotices } from '../core/console-buffer.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import type { CdpSession } from '../drivers/cdp/connection.js';
import { textOf } from '../drivers/cdp/console-text.js';
import type { CdpTarget } from '../drivers/cdp/frame.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { type Heard, withConsole } from './console-ear.js';
import { recover } from './forgotten-errors.js';
import type { View } from './view.js';
import { withBundle } from './world.js';

type IsWanted = Parameters<NonNullable<Access['console']>>[0];

const WATCHED_LATE = consoleNotice(
  'Earlier errors may be missing: the browser had dropped messages before pagewire watched this page. Reload it to see all.',
);
const BUSY_FRAME = consoleNotice('The messages of a frame that is busy or still loading are missing.');

export async function readConsole(view: View, isWanted: IsWanted): Promise<ConsoleEntry[]> {
  const top = view.topFrame().target;
  const targets = new Set(view.tab.frames.all().flatMap((frame) => (view.reaches(frame) ? frame.target : [])));
  const entries = [...targets].map((target) =>
    target === top
      ? view.answerTo(() => entriesOf(view, target, isWanted))
      : withTimeout(MAX_FRAME_BUSY_MS, entriesOf(view, target, isWanted)).catch(ignore()),
  );
  return (await Promise.all(entries))
    .flatMap((some) => some ?? [BUSY_FRAME].filter(isWanted))
    .sort((a, b) => a.time - b.time);
}

async function entriesOf(view: View, target: CdpTarget, isWanted: IsWanted): Promise<ConsoleEntry[]> {
  const { frames } = view.tab;
  return withConsole(view.tab, target, async (session, ear) => {
    const heard = ear.buffer.entries();
    const { entries, dropped, mayLackErrors } = target.consoleRecorder
      ? await recover(target.consoleRecorder, session, ear)
      : { entries: [], dropped: ear.buffer.dropped, mayLackErrors: ear.mayLackErrors };
    // Some entries name no frame. Where one is not allowed, those go by their address.
    const isMixed = frames.all().some((frame) => frame.target === target && !view.reaches(frame));
    const isAllowed = (contextId: number | undefined, url = ''): boolean => {
      const frameId = ear.frameIds.get(contextId);
      return frameId
        ? view.reaches(frames.get(frameId))
        : !isMixed || Boolean(view.progress.permissions.allowsUrl?.(url));
    };
    const wanted = heard.filter((each) => isWanted(each) && isAllowed(each.contextId, each.place?.url));
    const words = await wordsForObjects(session, wanted);
    const recovered = entries.filter(({ contextId, url }) => isAllowed(contextId, url));
    return [
      ...[...droppedEntryNotices(dropped), ...(mayLackErrors ? [WATCHED_LATE] : []), ...recovered].filter(isWanted),
      ...wanted.map((each) => ({ ...each, text: textOf(each, words) })),
    ].map(({ level, time, text }) => ({ level, time, text }));
  });
}

async function wordsForObjects(session: CdpSession, heard: Heard[]): Promise<Map<unknown, string | undefined>> {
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
    const texts = (await session.sendMayFail('Runtime.callFunctionOn', command))?.result.value;
    for (const [index, { objectId }] of objects.entries())
      if (typeof texts?.[index] === 'string') words.set(objectId, texts[index]);
  }
  return words;
}
