/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { evalsOf } from '../../check/evals/from-log.js';
import type { Inspection } from '../../check/inspection.js';
import { MAX_LOGGED_CALLS } from '../../core/limits.js';
import { type CallRecord, isFailure } from '../../hub/call-log.js';
import { CALL_COLUMNS, download, STATS_COLUMNS, toCsv, toFile, toJson } from './export.js';

type Log = Pick<Inspection, 'calls' | 'stats'>;

const NO_CALLS = <p class="empty">No tool has been called yet.</p>;
export const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });

export function Calls({ calls, stats, pages }: Log & Pick<Inspection, 'pages'>): VNode {
  const [exported, setExported] = useState('');
  if (!calls.length) return NO_CALLS;
  function exportEvals(): void {
    const cases = evalsOf({ calls, pages });
    const count = cases.flatMap(({ expectedCall }) => expectedCall).length;
    if (count) download('evals.json', toFile(cases));
    setExported(wordsOnExport(count, calls.length));
  }
  const longest = Math.max(1, ...calls.map(({ duration_ms = 0 }) => duration_ms));
  return (
    <>
      <Exports
        caption={`Newest first. The latest ${MAX_LOGGED_CALLS} calls are kept, in memory only.`}
        json={() => toJson(calls, stats)}
        name="calls"
        csv={() => toCsv(calls, CALL_COLUMNS)}
      >
        <button type="button" onClick={exportEvals}>
          Export evals
        </button>
      </Exports>
      <p class="muted" role="status">
        {exported}
      </p>
      <ol class="timeline">{calls.map((call) => callView(call, longest)).reverse()}</ol>
    </>
  );
}

function wordsOnExport(count: number, logged: number): string {
  if (!count) return "Nothing was exported: no call here is a page's own tool with its whole input and an answer.";
  const rest = count < logged ? " The rest can't be replayed: see each case's comment." : '';
  return `Exported ${count} of ${logged} calls for pagewire test.${rest}`;
}

function callView(call: CallRecord, longest: number): VNode {
  const { id, started_at, caller, tool, origin, tab_id, outcome, duration_ms, input, result } = call;
  return (
    <li key={id}>
      <details>
        <summary>
          <time dateTime={started_at}>{TIME.format(new Date(started_at))}</time>
          <code>{tool}</code>
          <span class="caller">{caller}</span>
          <span class="duration">
            <meter value={duration_ms ?? 0} max={longest} aria-hidden />
            {duration_ms !== undefined && duration(duration_ms)}
          </span>
          <span class={`badge ${isFailure(call) ? 'error' : outcome}`}>{outcome.replace('_', ' ')}</span>
        </summary>
        <p class="muted">
          {origin}, tab {tab_id}
        </p>
        {input && <pre>{input}</pre>}
        {result && <pre>{result}</pre>}
      </details>
    </li>
  );
}

export function Stats({ calls, stats }: Log): VNode {
  if (!stats.length) return NO_CALLS;
  const rows = stats.toSorted((a, b) => b.calls - a.calls || a.tool.localeCompare(b.tool));
  return (
    <>
      <Exports
        caption="Counts are of all finished calls. Latency is of each tool's recent ones."
        json={() => toJson(calls, stats)}
        name="statistics"
        csv={() => toCsv(rows, STATS_COLUMNS)}
      />
      <table>
        <thead>
          <tr>
            {['Tool', 'Calls', 'Errors', 'Median', 'p95'].map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ tool, origin, calls, errors, error_rate, median_ms, p95_ms }) => (
            <tr key={`${origin} ${tool}`}>
              <th scope="row">
                <code>{tool}</code>
                <p class="muted">{origin}</p>
              </th>
              <td>{calls}</td>
              <td class={errors ? 'failed' : undefined}>
                {errors ? `${errors} (${Math.round(error_rate * 100)}%)` : 0}
              </td>
              <td>{duration(median_ms)}</td>
              <td>{duration(p95_ms)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}

function Exports({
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

function duration(ms: number): string {
  return ms < 1000 ? `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
