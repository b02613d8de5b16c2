// What the two halves of drivers/dom say to each other. It is JSON, so any channel can carry it.
import type { InjectedScript } from '../core/injected-script.js';

/** The `frameId` of the frame that stands for the page. */
export const MAIN_FRAME_ID = 'main';

/** A request of the DOM driver to the page. A document that has gone gets an error, and never its successor's answer. */
export type DomRequest =
  | { type: 'frames' }
  | { type: 'call'; documentId: string; method: keyof InjectedScript; args: unknown[] }
  | { type: 'contentFrame'; documentId: string; elementId: number };

/** A frame as the page reports it. */
export interface DomFrameInfo {
  /** Stays the same when the frame navigates. */
  frameId: string;
  parentId?: string;
  /** Absent where the document is of another origin, which no script of the page can look into. */
  document?: { id: string; url: string; contentType: string };
}

/** The page's answer to a `DomRequest`. */
export interface DomReply {
  /** The frames as they are after the request: the main frame first, and each parent before its children. */
  frames: DomFrameInfo[];
  value?: unknown;
  error?: string;
}

/** Sends a request to the page's `DomFrameHost`. What comes back is the page's word, and is checked. */
export type DomChannel = (request: DomRequest) => Promise<unknown>;
