import type { Frame } from './frame.js';

/** A frame for as long as it shows one document. A driver gives the same object for that long, and a new one afterwards. */
export interface DriverFrame {
  /** Stays the same when the frame navigates. */
  readonly frameId: string;
  readonly parentId?: string;
  /** Its address and origin, as the browser reports them. */
  readonly facts: Frame;
  /** It is of another origin, and this driver can't run the injected script there. */
  readonly isUnreadable?: boolean;
  /** It shows a PDF, of which its DOM has nothing. */
  readonly isPdf?: boolean;
}
