import type { ConsoleFilter, ConsoleMessages, ConsoleSource } from '../../../core/page-driver.js';
import type { CdpSession } from '../connection.js';
import { formatLoggedMessage } from '../console-text.js';
import type { CdpFrame, CdpTarget } from '../frame.js';
import { isPdfCacheMiss } from '../pdf/viewer.js';
import { isAboutSourceMapRequest } from '../source-maps/requested-maps.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { type CollectedMessage, withConsoleCollector } from './console-collector.js';
import { recoverDroppedErrors } from './dropped-errors.js';
import { functionWithBundle } from './isolated-world.js';

/** A tab's consoles: its own, and one for each out-of-process frame. */
export function listConsoles(tab: CdpTabHandle): ConsoleSource[] {
  const pageFrames = tab.frames.all().filter(({ content }) => content !== 'pdf-viewer');
  return [...new Set(pageFrames.map(({ target }) => target))].map((target) => ({
    // A frame that comes while the console is read can log to it too.
    get frames(): CdpFrame[] {
      return tab.frames.all().filter((frame) => frame.target === target);
    },
    read: (filter) => readMessages(tab, target, filter),
  }));
}

function readMessages(tab: CdpTabHandle, target: CdpTarget, filter: ConsoleFilter): Promise<ConsoleMessages> {
  return withConsoleCollector(tab, target, async (session, collector) => {
    const collected = collector.buffer.entries();
    const { entries, dropped, mayLackErrors } = target.consoleRecorder
      ? await recoverDroppedErrors(target.consoleRecorder, session, collector)
      : { entries: [], dropped: collector.buffer.dropped, mayLackErrors: collector.mayLackErrors };
    const isAllowed = (contextId: number | undefined, url: string | undefined): boolean =>
      filter.isAllowed({ frameId: collector.frameIds.get(contextId), url });
    const wanted = collected.filter((each) => filter.isWanted(each) && isAllowed(each.contextId, each.place?.url));
    const objectTexts = await describeObjects(session, wanted);
    const all = [
      ...entries.filter((each) => filter.isWanted(each) && isAllowed(each.contextId, each.url)),
      ...wanted.map((each) => ({ ...each, text: formatLoggedMessage(each, objectTexts) })),
    ]
      .filter(({ text }) => !isPdfCacheMiss(tab.frames, text))
      .filter(({ text, contextId }) => contextId !== undefined || !isAboutSourceMapRequest(target.session, text))
      .map(({ level, time, text, contextId }) => ({ level, time, text, frameId: collector.frameIds.get(contextId) }));
    return { entries: all, dropped, mayLackErrors };
  });
}

/** The text for each logged object, by its id. The browser's own description is only a class name. */
async function describeObjects(
  session: CdpSession,
  messages: CollectedMessage[],
): Promise<Map<unknown, string | undefined>> {
  const objectTexts = new Map<unknown, string | undefined>();
  const functionDeclaration = functionWithBundle('logged-values', 'return bundle.describe([...arguments]);');
  for (const executionContextId of new Set(messages.map(({ contextId }) => contextId))) {
    const objects = messages
      .flatMap(({ contextId, values }) => (contextId === executionContextId ? values : []))
      .filter(
        ({ type, subtype, objectId }) => objectId && type === 'object' && subtype !== 'error' && subtype !== 'node',
      )
      .map(({ objectId }) => ({ objectId }));
    if (!objects.length) continue;
    const command = { executionContextId, functionDeclaration, arguments: objects, returnByValue: true };
    const texts = (await session.sendMayFail('Runtime.callFunctionOn', command))?.result.value;
    for (const [index, { objectId }] of objects.entries())
      if (typeof texts?.[index] === 'string') objectTexts.set(objectId, texts[index]);
  }
  return objectTexts;
}
