import type { Automation, ConsoleEntry } from '../core/automation.js';
import { consoleNotice, droppedEntryNotices } from '../core/console-buffer.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import { allowsSite, restrictsSites } from '../core/url-policy.js';
import type { CdpSession } from '../drivers/cdp/connection.js';
import { formatLoggedMessage } from '../drivers/cdp/console-text.js';
import type { CdpTarget } from '../drivers/cdp/frame.js';
import { type CollectedMessage, withConsoleCollector } from '../drivers/cdp/page-driver/console-collector.js';
import { recoverDroppedErrors } from '../drivers/cdp/page-driver/dropped-errors.js';
import { functionWithBundle } from '../drivers/cdp/page-driver/isolated-world.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { AutomationContext } from './context.js';

type IsWanted = Parameters<NonNullable<Automation['console']>>[0];

const WATCHED_LATE = consoleNotice(
  'Earlier errors may be missing: the browser had dropped messages before pagewire watched this page. Reload it to see all.',
);
const BUSY_FRAME = consoleNotice('The messages of a frame that is busy or still loading are missing.');

export async function readConsole(context: AutomationContext, isWanted: IsWanted): Promise<ConsoleEntry[]> {
  const top = context.mainFrame().target;
  const targets = new Set(context.tab.frames.all().flatMap((frame) => (context.canReach(frame) ? frame.target : [])));
  const entries = [...targets].map((target) =>
    target === top
      ? context.waitForAnswer(() => entriesOf(context, target, isWanted))
      : withTimeout(MAX_FRAME_BUSY_MS, entriesOf(context, target, isWanted)).catch(ignore()),
  );
  return (await Promise.all(entries))
    .flatMap((some) => some ?? [BUSY_FRAME].filter(isWanted))
    .sort((a, b) => a.time - b.time);
}

async function entriesOf(context: AutomationContext, target: CdpTarget, isWanted: IsWanted): Promise<ConsoleEntry[]> {
  const { frames } = context.tab;
  const { urls } = context.progress.permissions;
  return withConsoleCollector(context.tab, target, async (session, ear) => {
    const heard = ear.buffer.entries();
    const { entries, dropped, mayLackErrors } = target.consoleRecorder
      ? await recoverDroppedErrors(target.consoleRecorder, session, ear)
      : { entries: [], dropped: ear.buffer.dropped, mayLackErrors: ear.mayLackErrors };
    // Some entries name no frame. Where one is not allowed, those go by their address.
    const isMixed = frames.all().some((frame) => frame.target === target && !context.canReach(frame));
    const isAllowed = (contextId: number | undefined, url = ''): boolean => {
      const frameId = ear.frameIds.get(contextId);
      return frameId
        ? context.canReach(frames.get(frameId))
        : !isMixed || (restrictsSites(urls) && allowsSite(urls, url));
    };
    const wanted = heard.filter((each) => isWanted(each) && isAllowed(each.contextId, each.place?.url));
    const words = await wordsForObjects(session, wanted);
    const recovered = entries.filter(({ contextId, url }) => isAllowed(contextId, url));
    return [
      ...[...droppedEntryNotices(dropped), ...(mayLackErrors ? [WATCHED_LATE] : []), ...recovered].filter(isWanted),
      ...wanted.map((each) => ({ ...each, text: formatLoggedMessage(each, words) })),
    ].map(({ level, time, text }) => ({ level, time, text }));
  });
}

async function wordsForObjects(
  session: CdpSession,
  heard: CollectedMessage[],
): Promise<Map<unknown, string | undefined>> {
  const words = new Map<unknown, string | undefined>();
  const functionDeclaration = functionWithBundle('logged-values', 'return bundle.describe([...arguments]);');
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
