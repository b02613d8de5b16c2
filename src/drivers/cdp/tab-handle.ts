import type { ReportOptions } from '../../core/page.js';
import type { Progress } from '../../core/progress.js';
import type { Outcome } from '../../core/tool.js';
import type { ActiveCall } from './active-calls.js';
import type { CdpConnection, CdpSession } from './connection.js';
import type { FocusEmulation } from './focus-emulation.js';
import type { FrameManager } from './frame-manager.js';
import type { LifecycleWatcher } from './lifecycle-watcher.js';
import type { NetworkManager } from './network-manager.js';
import type { RequestRecorder } from './requests/request-recorder.js';
import type { TabSessions } from './tab-sessions.js';

/** A tab that another has just opened, and that is still paused. */
export interface PopUp {
  id: string;
  session: CdpSession;
  close(): Promise<void>;
}

/** A tab that a custom tool of another tab can take over for the length of its call. */
export interface LeasableTab {
  /** Its target id. */
  readonly id: string;
  /** No other automation call may use the tab until `work` ends. */
  lease(progress: Progress, work: (tab: CdpTabHandle) => Promise<Outcome>): Promise<Outcome>;
}

/** What a call can do in the browser beyond its own tab. */
export interface BrowserTabs {
  /** The tab that is, or holds, this frame. */
  tabOf(frameId: string): LeasableTab | undefined;
  /** Gives the id of a new, empty tab. */
  openTab(): Promise<string>;
  closeTab(targetId: string): Promise<void>;
  /** Where pagewire saves the files that it makes itself. */
  downloadFolder(): Promise<string>;
}

/** The parts of a CDP tab that one automation call may use. */
export interface CdpTabHandle {
  /** Its target id, which is also the id of its top frame. */
  id: string;
  session: CdpSession;
  /** The same object for as long as the tab lives. */
  sessions: TabSessions;
  connection: CdpConnection;
  /** Absent in a leased tab, where pagewire has one session of the tab and no say over the browser. */
  browser?: BrowserTabs;
  frames: FrameManager;
  network: NetworkManager;
  /** Absent where agents may not read pages. */
  requests?: RequestRecorder;
  lifecycle: LifecycleWatcher;
  focus: FocusEmulation;
  activeCall: ActiveCall;
  /** Whether pagewire opened the tab or launched its browser. */
  isOwned: boolean;
  isHeadless: boolean;
  isDialogOpen(): boolean;
  describePossibleDialog(): string | undefined;
  /** Takes a note for agents that belongs to no call. It may be used after the call has ended. */
  report(note: string, options?: ReportOptions): void;
  onPopUp(listener: (popUp: PopUp) => void): () => void;
  /** Resolves when the page has loaded and its tools are listed. */
  navigate(url: URL): Promise<void>;
}
