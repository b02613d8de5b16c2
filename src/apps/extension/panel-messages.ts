// What the worker and the extension's own pages say on their port.

import type { PendingApproval } from '../../core/approval.js';
import type { Outcome } from '../../core/tool.js';
import type { ExtensionSettings } from '../../protocol/extension-link.js';

export const PANEL_PORT = 'panel';

/** Why no agent is connected: nothing is on the port, no pagewire is, another's is, or one side has to be updated. */
export type ConnectionProblem = 'absent' | 'stranger' | 'unpaired' | 'old-extension' | 'old-pagewire' | 'no-pairing';

export interface PopupTool {
  name: string;
  description: string;
  origin: string;
}

export interface CallLogEntry {
  /** A tool's name, or what the agent did without one. */
  what: { tool: string } | { deed: 'open' | 'read' | 'act' };
  origin: string;
  at: number;
  status: Outcome['status'] | 'running' | 'unknown';
}

export interface PanelState extends ExtensionSettings {
  port: number;
  agents: number;
  connectionProblem: ConnectionProblem;
  /** The folder is newer than what runs. */
  needsReload: boolean;
  /** Of the watched tab. */
  tools: PopupTool[];
  /** Its page ran before it had a registry. */
  isLate: boolean;
  /** The latest first. */
  calls: CallLogEntry[];
  questions: PendingApproval[];
}

export type PanelCommand =
  | { type: 'watch'; tabId: number }
  | { type: 'allow' | 'remove'; origin: string }
  | { type: 'pause'; isPaused: boolean }
  | { type: 'answer'; id: string; allow: boolean };
