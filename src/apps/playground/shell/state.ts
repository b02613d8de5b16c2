import type { RelayState } from '../../../page/entries/library.js';
import { createListeners } from '../../../util/listeners.js';
import type { SiteSummary } from '../sites/site-manager.js';

export interface AgentCall {
  id: number;
  tool: string;
  /** The argument that says most about the call. */
  subject: string;
  input: string;
  result?: string;
  status: 'running' | 'done' | 'failed';
  /** In a word or two, where the call itself went well. */
  failure?: string;
  durationMs?: number;
}

export interface Notice {
  topic: string;
  text: string;
  /** It goes with that site, and is shown only with it, unless it is urgent. */
  siteId?: string;
  isUrgent?: boolean;
  /** It holds until it is withdrawn or dismissed, whatever the person does next. */
  isPersistent?: boolean;
  isForAgent?: boolean;
  action?: { label: string; run(): unknown };
}

/** All that the shell draws. */
export interface ShellState {
  sites: SiteSummary[];
  showing?: string;
  /** Empty while the frame shows another website. */
  path: string;
  /** What the shown site is doing while it starts, and how far it is, from 0 to 1. */
  progress?: { caption: string; share: number };
  isLoading: boolean;
  /** Absent where the URL does not ask for a connection. */
  connection?: RelayState;
  /** Newest first. */
  calls: AgentCall[];
  notices: Notice[];
}

export class ShellStore {
  state: ShellState = { sites: [], path: '/', isLoading: false, calls: [], notices: [] };
  readonly #changes = createListeners();
  readonly onChange = this.#changes.add;

  set(change: Partial<ShellState>): void {
    this.state = { ...this.state, ...change };
    this.#changes.emit();
  }
}
