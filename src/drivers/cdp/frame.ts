import type { Frame } from '../../core/page.js';
import type { ToolSource } from '../../core/tool-source.js';
import type { FilteredFrame } from '../../protocol/cdp-events.js';
import type { FrameDocument } from '../../sources/browser/frame-document.js';
import type { NativeCallObserver } from '../../sources/browser/native-call-observer.js';
import type { CdpSession } from './connection.js';
import type { ConsoleRecorder } from './console-recorder.js';

/** A tab's own session, or that of an out-of-process frame in it. */
export interface CdpTarget {
  session: CdpSession;
  /** The frame at its root. */
  frameId: string;
  native: NativeCallObserver;
  /** Absent in a borrowed tab. */
  consoleRecorder?: ConsoleRecorder;
  /** Whether every document of it has the interceptor from its start, and so needs no word from the WebMCP domain. */
  isIntercepted: boolean;
}

/** A frame for as long as it shows one document. */
export interface CdpFrame {
  readonly frameId: string;
  readonly parentId?: string;
  readonly target: CdpTarget;
  readonly facts: Frame;
  readonly allowed: Promise<boolean>;
  /** Resolves once it is known whether an empty document is to be read. */
  probing?: Promise<void>;
  /** Resolves once the document is being read, or can't be. Absent until reading begins. */
  reading?: Promise<void>;
  document?: FrameDocument;
  detach?(): void;
  /** Counts the native registry's changes. */
  changes: number;
  /** Whether a native tool has been withdrawn, after which `changes` no longer tells how many there are. */
  hasWithdrawn?: boolean;
}

export const ERROR_PAGE_HINT = 'The browser could not load this address, and shows its error page.';

/** Stands for a document that can have no tools, and may say why. */
export function emptyToolSource(text?: string): ToolSource {
  return {
    tools: () => [],
    onChange: () => () => {},
    call: async () => ({ status: 'canceled' }),
    faults: () => (text ? [{ kind: 'document', text }] : []),
  };
}

export async function refreshFrame(frame: CdpFrame): Promise<void> {
  await frame.probing;
  await frame.reading;
  const nativeCount = frame.hasWithdrawn ? -1 : frame.changes;
  await frame.document?.refresh(frame.target.isIntercepted ? undefined : nativeCount);
}

export function urlOfFrame(frame: FilteredFrame): string {
  return frame.unreachableUrl ?? frame.url + (frame.urlFragment ?? '');
}

/** A document without an address of its own, such as a `srcdoc` one, goes by its parent's origin. */
export function originOfFrame(frame: FilteredFrame, parent: CdpFrame | undefined): string {
  if (frame.url.startsWith('about:') && parent) return parent.facts.origin;
  return frame.securityOrigin && frame.securityOrigin !== '://' ? frame.securityOrigin : `${frame.url.split(':')[0]}:`;
}
