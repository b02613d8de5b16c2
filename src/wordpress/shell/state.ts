import { createListeners } from '../../core/listeners.js';
import type { RelayState } from '../../page/entries/library.js';
import type { SiteSummary } from '../sites/sites.js';

export interface AgentCall {
  id: number;
  tool: string;
  /** The argument that says most about the call. */
  subject: string;
  input: string;
  result?: string;
  status: 'running' | 'done' | 'failed';
  durationMs?: number;
}

export interface Notice {
  text: string;
  action?: { label: string; run(): unknown };
}

/** All that the shell draws. */
export interface ShellState {
  sites: SiteSummary[];
  showing?: string;
  path: string;
  /** What the shown site is doing while it starts, and how far it is, from 0 to 1. */
  progress?: { caption: string; share: number };
  isLoading: boolean;
  /** Absent where the URL does not ask for a connection. */
  connection?: RelayState;
  /** Newest first. */
  calls: AgentCall[];
  notice?: Notice;
}

export class Store {
  state: ShellState = { sites: [], path: '/', isLoading: false, calls: [] };
  readonly #changes = createListeners();
  readonly onChange = this.#changes.add;

  set(change: Partial<ShellState>): void {
    this.state = { ...this.state, ...change };
    this.#changes.emit();
  }
}
