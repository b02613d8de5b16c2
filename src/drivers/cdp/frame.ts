import type { Frame } from '../../core/frame.js';
import type { CdpSession } from './connection.js';
import type { ConsoleRecorder } from './console-recorder.js';

/** A CDP target that belongs to a tab: the tab itself, or an out-of-process frame in it. */
export interface CdpTarget {
  session: CdpSession;
  /** The id of its root frame, which is also its target id. */
  frameId: string;
  /** Absent in a leased tab. */
  consoleRecorder?: ConsoleRecorder;
}

/** A frame for as long as it shows one document. A navigation replaces the object, and keeps the `frameId`. */
export interface CdpFrame {
  readonly frameId: string;
  readonly parentId?: string;
  readonly target: CdpTarget;
  readonly facts: Frame;
  /**
   * `empty` is `about:blank` and its like, and `error` the browser's page for an address that it could not load.
   * `pdf-viewer` is the browser's viewer, which is a child of the frame that shows a PDF, or the plugin inside it.
   */
  readonly content: 'document' | 'empty' | 'error' | 'pdf-viewer';
  readonly isPdf: boolean;
  /** Whether the `tools` permissions policy allows this document to offer tools. */
  readonly allowsTools: Promise<boolean>;
}
