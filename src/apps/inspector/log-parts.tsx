/** @jsxImportSource preact */
// What the Calls and Statistics views share.
import type { ComponentChildren, VNode } from 'preact';
import type { Inspection } from '../../check/inspection.js';
import { downloadTextFile } from './export.js';

/** The props of the inspector's views of the call log. */
export type CallLogProps = Pick<Inspection, 'calls' | 'stats'>;

/** What the inspector shows while the call log is empty. */
export const NO_CALLS = <p class="empty">No tool has been called yet.</p>;
/** Formats a time of day for the inspector, on a 24-hour clock. */
export const TIME_FORMAT = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

/** A caption with buttons that download the inspector's data as JSON or CSV. */
export function ExportButtons({
  caption,
  name,
  json,
  csv,
  children,
}: {
  caption: string;
  name: string;
  json(): string;
  csv(): string;
  children?: ComponentChildren;
}): VNode {
  return (
    <div class="actions exports">
      <p class="muted">{caption}</p>
      <button type="button" onClick={() => downloadTextFile('pagewire-log.json', json())}>
        Export JSON
      </button>
      <button type="button" onClick={() => downloadTextFile(`pagewire-${name}.csv`, csv())}>
        Export CSV
      </button>
      {children}
    </div>
  );
}

export function formatDuration(ms: number): string {
  return ms < 1000 ? `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
