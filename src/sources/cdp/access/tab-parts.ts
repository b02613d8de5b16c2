import type { Connection, Session } from '../cdp.js';
import type { Errand } from '../errands.js';
import type { Foreground } from '../foreground.js';
import type { Frames } from '../frames.js';
import type { Loading } from '../loading.js';

export interface PopUp {
  id: string;
  session: Session;
  close(): Promise<void>;
}

/** What a tab lends to one call of page access. */
export interface TabParts {
  /** Of its target, and of its top frame. */
  id: string;
  session: Session;
  connection: Connection;
  frames: Frames;
  loading: Loading;
  foreground: Foreground;
  errand: Errand;
  isOwned: boolean;
  isHeadless: boolean;
  /** Whether a dialog holds the page up. */
  isBlocked(): boolean;
  onPopUp(listener: (popUp: PopUp) => void): () => void;
  navigate(url: URL): Promise<void>;
}
