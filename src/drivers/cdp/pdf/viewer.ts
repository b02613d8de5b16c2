// Chromium shows a PDF in three nested frames: an empty document at the PDF's address, the viewer, and the plugin.
import { MAX_PDF_LOAD_MS, MAX_PDF_SIZE, type PdfFile } from '../../../core/pdf.js';
import { ignore } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import { sleep } from '../../../util/waiting.js';
import type { CdpFrame } from '../frame.js';
import type { FrameManager } from '../frame-manager.js';
import { functionWithBundle, WORLD_NAME } from '../page-driver/isolated-world.js';
import type { CdpTabHandle } from '../tab-handle.js';

/** The viewer tells only its own scripts when it has loaded, so it is polled. */
const POLL_INTERVAL_MS = 50;
const UNAVAILABLE: PdfFile = { failure: 'unavailable' };

/** When the wait for each PDF ends. It is shared by all calls, so that a PDF which never loads delays only the first. */
const loadDeadlines = new WeakMap<CdpFrame, number>();

/** The bytes of the PDF that a frame shows. Its server is never asked again, since it may act twice or send another file. */
export async function readPdfFile(tab: CdpTabHandle, frame: CdpFrame, signal: AbortSignal): Promise<PdfFile> {
  // The debugger of a leased tab is an extension's, which may not enter the viewer.
  const file = tab.browser ? await readFromViewer(tab.frames, frame, signal) : UNAVAILABLE;
  return 'failure' in file && file.failure === 'unavailable' ? readFromCache(frame) : file;
}

/** Whether someone has filled in or drawn on the PDF in the viewer. */
export async function isPdfEdited(frames: FrameManager, frame: CdpFrame): Promise<boolean> {
  const viewer = findViewer(frames, frame);
  return Boolean(viewer && (await evaluate<boolean>(viewer, 'isEditedInViewer()')));
}

/** Whether a console message only reports that `readPdfFile` has found no stored copy, which is no error of the page. */
export function isPdfCacheMiss(frames: FrameManager, text: string): boolean {
  if (!/net::ERR_(CACHE_MISS|FILE_NOT_FOUND)/.test(text)) return false;
  return frames.all().some(({ isPdf, facts }) => isPdf && text.includes(facts.url.replace(/#.*/s, '')));
}

function findViewer(frames: FrameManager, { frameId }: CdpFrame): CdpFrame | undefined {
  return frames.all().find(({ parentId, content }) => parentId === frameId && content === 'pdf-viewer');
}

async function readFromViewer(frames: FrameManager, frame: CdpFrame, signal: AbortSignal): Promise<PdfFile> {
  const deadline = loadDeadlines.get(frame) ?? performance.now() + MAX_PDF_LOAD_MS;
  loadDeadlines.set(frame, deadline);
  for (;;) {
    signal.throwIfAborted();
    const viewer = findViewer(frames, frame);
    if (!viewer && (await evaluate<boolean>(frame, 'hasEmbeddedViewer()'))) return UNAVAILABLE;
    const file = viewer && (await evaluate<PdfFile>(viewer, `readFromViewer(${MAX_PDF_SIZE})`));
    if (file && !('failure' in file && file.failure === 'loading')) return file;
    if (performance.now() > deadline || frames.get(frame.frameId) !== frame) return file ?? UNAVAILABLE;
    await sleep(POLL_INTERVAL_MS);
  }
}

async function readFromCache(frame: CdpFrame): Promise<PdfFile> {
  // The cache keeps the documents of inner frames where no script can ask for them.
  if (frame.parentId && !frame.facts.url.startsWith('blob:')) return UNAVAILABLE;
  const command = { frameId: frame.frameId, worldName: WORLD_NAME };
  const world = await withTimeout(
    MAX_PDF_LOAD_MS,
    frame.target.session.sendMayFail('Page.createIsolatedWorld', command),
  );
  const file = world && (await evaluate<PdfFile>(frame, `readFromCache(${MAX_PDF_SIZE})`, world.executionContextId));
  return file ?? UNAVAILABLE;
}

/** Calls an export of injected/entries/pdf-file.ts. Gives nothing if that throws or does not answer. */
async function evaluate<Value>(frame: CdpFrame, call: string, contextId?: number): Promise<Value | undefined> {
  const expression = `(${functionWithBundle('pdf-file', `return bundle.${call};`)})()`;
  const command = { expression, contextId, awaitPromise: true, returnByValue: true };
  const reply = await withTimeout(MAX_PDF_LOAD_MS, frame.target.session.send('Runtime.evaluate', command)).catch(
    ignore(),
  );
  return reply?.exceptionDetails ? undefined : reply?.result.value;
}
