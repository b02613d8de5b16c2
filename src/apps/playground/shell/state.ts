import type { RelayState } from '../../../page/entries/library.js';
import { createListeners } from '../../../util/listeners.js';
import type { SiteSummary } from '../sites/site-manager.js';

/** One row of the shell's list of agent calls. */
export interface AgentCall {
  id: number;
  tool: string;
  /** The argument that says most about the call. */
  subject: string;
  input: string;
  result?: string;
  status: 'running' | 'done' | 'failed';
  /** A short label such as "HTTP 404", where the call succeeded but what it reports is a failure. */
  failure?: string;
  durationMs?: number;
}

/** A message that the shell shows in a bar above the site, with an optional button. */
export interface Notice {
  topic: string;
  text: string;
  /** The site that it is about. It is removed with that site and, unless it is urgent, shown only with it. */
  siteId?: string;
  isUrgent?: boolean;
  /** It stays until it is withdrawn or dismissed, whatever the person does next. */
  isPersistent?: boolean;
  isForAgent?: boolean;
  action?: { label: string; run(): unknown };
}

/** All the state that the shell renders. */
export interface ShellState {
  sites: SiteSummary[];
  showing?: string;
  /** The shown page's path within its site. Empty while the frame shows another website. */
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

/** Holds the shell's state, and tells listeners when it changes. */
export class ShellStore {
  state: ShellState = { sites: [], path: '/', isLoading: false, calls: [], notices: [] };
  readonly #changes = createListeners();
  readonly onChange = this.#changes.add;

  set(change: Partial<ShellState>): void {
    this.state = { ...this.state, ...change };
    this.#changes.emit();
  }
}
