/** @jsxImportSource preact */
// What the Calls and Statistics views share.
import type { ComponentChildren, VNode } from 'preact';
import type { Inspection } from '../../check/inspection.js';
import { download } from './export.js';

export type Log = Pick<Inspection, 'calls' | 'stats'>;

export const NO_CALLS = <p class="empty">No tool has been called yet.</p>;
export const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export function Exports({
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
      <button type="button" onClick={() => download('pagewire-log.json', json())}>
        Export JSON
      </button>
      <button type="button" onClick={() => download(`pagewire-${name}.csv`, csv())}>
        Export CSV
      </button>
      {children}
    </div>
  );
}

export function duration(ms: number): string {
  return ms < 1000 ? `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
