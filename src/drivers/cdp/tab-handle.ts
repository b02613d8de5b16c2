import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { ActiveCall } from './active-calls.js';
import type { CdpConnection, CdpSession } from './connection.js';
import type { FocusEmulation } from './focus-emulation.js';
import type { FrameManager } from './frame-manager.js';
import type { LifecycleWatcher } from './lifecycle-watcher.js';
import type { PendingNavigations } from './pending-navigations.js';

export interface PopUp {
  id: string;
  session: CdpSession;
  close(): Promise<void>;
}

export interface LeasableTab {
  /** Of its target. */
  readonly id: string;
  /** For a call of another tab. No other call of page access may use this one meanwhile. */
  lease(progress: Progress, work: (tab: CdpTabHandle) => Promise<Outcome>): Promise<Outcome>;
}

/** The browser around a tab. */
export interface BrowserTabs {
  /** The tab that is, or holds, this frame. */
  tabOf(frameId: string): LeasableTab | undefined;
  /** Gives the id of a new, empty tab. */
  openTab(): Promise<string>;
  closeTab(targetId: string): Promise<void>;
  downloadFolder(): Promise<string>;
}

/** What a tab lends to one call of page access. */
export interface CdpTabHandle {
  /** Of its target, and of its top frame. */
  id: string;
  session: CdpSession;
  connection: CdpConnection;
  surroundings: BrowserTabs;
  frames: FrameManager;
  loading: LifecycleWatcher;
  navigations: PendingNavigations;
  foreground: FocusEmulation;
  errand: ActiveCall;
  /** It is lent by the extension, whose debugger has one session of a tab, and none of the browser. */
  isBorrowed: boolean;
  isOwned: boolean;
  isHeadless: boolean;
  /** Whether a dialog holds the page up. */
  isBlocked(): boolean;
  onPopUp(listener: (popUp: PopUp) => void): () => void;
  navigate(url: URL): Promise<void>;
}

/** The `raw` part of a CDP driver. */
export interface CdpRawAccess {
  readonly protocol: 'cdp';
  readonly tab: CdpTabHandle;
}
