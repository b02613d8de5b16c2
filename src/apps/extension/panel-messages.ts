// The messages between the service worker and the extension's panels: the popup and the approval window.

import type { PendingApproval } from '../../core/approval.js';
import type { Outcome } from '../../core/tool.js';
import type { ExtensionSettings } from '../../protocol/extension-link.js';

/** The name of the `chrome.runtime` port that the popup and the approval window open to the service worker. */
export const PANEL_PORT = 'panel';

/**
 * Why no agent is connected to the extension: nothing listens on the port (`absent`), another program does
 * (`stranger`), a pagewire with another secret does (`unpaired`), one side needs an update, or the pairing file is
 * missing.
 */
export type ConnectionProblem = 'absent' | 'stranger' | 'unpaired' | 'old-extension' | 'old-pagewire' | 'no-pairing';

/** A tool as the extension's popup lists it. */
export interface PopupTool {
  name: string;
  description: string;
  origin: string;
}

/** One entry in the popup's list of the latest calls. */
export interface CallLogEntry {
  /** The tool's name, or the kind of page access that the agent used instead of a tool. */
  what: { tool: string } | { action: 'open' | 'read' | 'act' | 'debug' };
  origin: string;
  at: number;
  status: Outcome['status'] | 'running' | 'unknown';
}

/** Everything that the extension's popup and approval window display. The service worker sends it after each change. */
export interface PanelState extends ExtensionSettings {
  port: number;
  agents: number;
  connectionProblem: ConnectionProblem;
  /** The extension's files on disk are newer than the running version. */
  needsReload: boolean;
  /** The tools of the tab that the popup is showing. */
  tools: PopupTool[];
  /** That tab's scripts ran before it had a registry, so a reload may reveal more tools. */
  isLate: boolean;
  /** The latest first. */
  calls: CallLogEntry[];
  questions: PendingApproval[];
}

/** A user action that the popup or the approval window sends to the service worker. */
export type PanelCommand =
  | { type: 'watch'; tabId: number }
  | { type: 'allow' | 'remove'; origin: string }
  | { type: 'pause'; isPaused: boolean }
  | { type: 'debug'; mayDebug: boolean }
  | { type: 'answer'; id: string; allow: boolean };
