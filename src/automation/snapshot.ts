// Joins the snapshots of a page's documents into one.
import type { SnapshotOptions } from '../core/automation.js';
import type { DriverFrame } from '../core/driver-frame.js';
import { PagewireError } from '../core/errors.js';
import { FRAME_MARK } from '../core/injected-script.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import { MAX_PDF_PARSE_MS } from '../core/pdf.js';
import { MAX_SNAPSHOT_SIZE, markGap } from '../core/snapshot.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import { sleep } from '../util/waiting.js';
import type { AutomationContext } from './context.js';
import { findPart } from './locators/locator.js';
import { snapshotPdf } from './pdf.js';
import { withReferences } from './references.js';

/** Pages remove an element a moment after it has faded out. */
const AFTER_ANIMATION_MS = 50;
const MARKED_FRAME = new RegExp(`${FRAME_MARK}(\\d+)`);

/** What the documents of one snapshot share. */
interface SnapshotState {
  links: boolean;
  /** The PDFs found so far. Until they are read, a frame mark with its index here stands for each. */
  pdfs: DriverFrame[];
}

/** The page and its frames as Markdown, with references and the marks of core/snapshot.ts. It names each frame that it leaves out. */
export async function takeSnapshot(
  context: AutomationContext,
  { target, links = false }: SnapshotOptions = {},
): Promise<string> {
  await context.driver.waitUntilReady?.();
  const state: SnapshotState = { links, pdfs: [] };
  const part = target === undefined ? undefined : await findPart(context, target);
  const text = await (part
    ? context
        .waitForAnswer(() => snapshotDocument(context, part.frame, state, part.id))
        .then((inner) => markOtherOrigin(inner, part.frame, context.mainFrame()))
    : context.inMainFrame((frame) => snapshotDocument(context, frame, state)));
  return state.pdfs.length ? insertPdfs(context, text, state.pdfs) : text;
}

/** PDFs are read last, since they have time limits of their own and would make the page around them count as busy. */
async function insertPdfs(context: AutomationContext, marked: string, pdfs: DriverFrame[]): Promise<string> {
  const deadline = performance.now() + MAX_PDF_PARSE_MS;
  let text = '';
  for (const [index, part] of marked.split(MARKED_FRAME).entries()) {
    const frame = index % 2 ? pdfs[Number(part)] : undefined;
    if (!frame) text += part;
    else if (text.length > MAX_SNAPSHOT_SIZE) text += markGap('A PDF is left out: the page is too long.');
    else if (performance.now() > deadline) text += markGap('A PDF that there was no time for. Read the page again.');
    else text += await snapshotPdf(context, frame);
  }
  return text;
}

async function snapshotDocument(
  context: AutomationContext,
  frame: DriverFrame,
  state: SnapshotState,
  partId?: number,
): Promise<string> {
  if (frame.isPdf) return `${FRAME_MARK}${state.pdfs.push(frame) - 1}`;
  const { driver } = context;
  const { links } = state;
  const [animationMs] = await Promise.all([
    driver.callInjected(frame, 'remainingAnimationMs'),
    driver.inspectDocument?.(frame),
  ]);
  if (animationMs) await sleep(animationMs + AFTER_ANIMATION_MS);
  const marked = await (partId === undefined
    ? driver.callInjected(frame, 'snapshot', links)
    : driver.callInjected(frame, 'snapshotPart', partId, links));
  if (typeof marked !== 'string')
    throw new PagewireError(
      'invalid_input',
      'The target is no longer in the page, or shows another item. Read the page again.',
    );
  // The odd parts are the ids of frame elements.
  const parts = withReferences(frame, marked).split(MARKED_FRAME);
  const texts = await Promise.all(
    parts.map((part, index) => (index % 2 ? snapshotChild(context, frame, Number(part), state) : part)),
  );
  let room = MAX_SNAPSHOT_SIZE;
  const withinLimit = (text: string): string => {
    room -= text.length;
    return room < 0 ? markGap('A frame is left out: the page is too long.') : text;
  };
  return texts.map((text, index) => (index % 2 ? withinLimit(text) : text)).join('');
}

async function snapshotChild(
  context: AutomationContext,
  parent: DriverFrame,
  elementId: number,
  state: SnapshotState,
): Promise<string> {
  const frameId = await context.driver.contentFrameId(parent, elementId).catch(ignore(''));
  if (frameId === undefined)
    return markGap(
      `An embedded object, which can't be read.${context.driver.capture ? ' webmcp_screenshot shows it.' : ''}`,
    );
  const frame = context.driver.frame(frameId);
  if (!frame)
    return markGap(`A frame that ${context.describeServerWait(frameId) ?? 'is empty, or has not loaded yet'}.`);
  if (frame.isUnreadable) return markGap('A frame from another website, which is left out.');
  const { origin } = frame.facts;
  if (!context.allowsFrame(frame)) return markGap(`A frame from ${origin}, which ${context.allowedBy} leaves out.`);
  const text = await withTimeout(MAX_FRAME_BUSY_MS, snapshotDocument(context, frame, state)).catch(ignore());
  const wait = context.describeServerWait(frameId);
  if (!text && wait) return markGap(`A frame that ${wait}.`);
  if (text === undefined) return markGap(`A frame from ${origin}, which is busy or still loading.`);
  return markOtherOrigin(text, frame, parent);
}

function markOtherOrigin(text: string, { facts: { origin } }: DriverFrame, outer: DriverFrame): string {
  return !text || origin === outer.facts.origin ? text : `(A frame from ${origin}:)\n${text}\n(End of the frame.)`;
}
