/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { logToJson, STATS_COLUMNS, toCsv } from './export.js';
import { type CallLogProps, ExportButtons, formatDuration, NO_CALLS } from './log-parts.js';

/** The inspector's Statistics view: each tool's calls, errors and times. */
export function StatsView({ calls, stats }: CallLogProps): VNode {
  if (!stats.length) return NO_CALLS;
  const rows = stats.toSorted((a, b) => b.calls - a.calls || a.tool.localeCompare(b.tool));
  return (
    <>
      <ExportButtons
        caption="Counts are of all finished calls. Times are of each tool's recent runs, without any wait for a yes."
        json={() => logToJson(calls, stats)}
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
              <td>{p95_ms ? formatDuration(median_ms) : '–'}</td>
              <td>{p95_ms ? formatDuration(p95_ms) : '–'}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </>
  );
}
