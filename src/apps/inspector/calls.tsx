/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { evalCasesFromLog } from '../../check/evals/from-log.js';
import type { Inspection } from '../../check/inspection.js';
import { type CallRecord, isFailedCall, MAX_LOGGED_CALLS } from '../../hub/call-log.js';
import { CALL_COLUMNS, downloadTextFile, logToJson, toCsv, toJsonFile } from './export.js';
import { type CallLogProps, ExportButtons, formatDuration, NO_CALLS, TIME_FORMAT } from './log-parts.js';
import { TextBox } from './text-box.js';

interface Filter {
  text: string;
  onlyFailed: boolean;
}

interface CallsProps extends CallLogProps, Pick<Inspection, 'pages'> {
  /** Held by the parent, so that it survives a switch to another view. */
  filter: Filter;
  onFilter(filter: Filter): void;
}

/** The filter of the inspector's Calls view that shows every call. */
export const NO_FILTER: Filter = { text: '', onlyFailed: false };
/** A shorter wait before a tool runs is pagewire's own checking, and is not mentioned. */
const NOTABLE_WAIT_MS = 100;

/** The inspector's Calls view: the call log, with a filter and exports. */
export function CallsView({ calls, stats, pages, filter, onFilter }: CallsProps): VNode {
  const [exported, setExported] = useState('');
  if (!calls.length) return NO_CALLS;
  function exportEvals(): void {
    const cases = evalCasesFromLog({ calls, pages });
    const count = cases.flatMap(({ expectedCall }) => expectedCall).length;
    if (count) downloadTextFile('evals.json', toJsonFile(cases));
    setExported(describeExport(count, calls.length));
  }
  const found = filtered(calls, filter);
  const longest = Math.max(1, ...found.map(({ run_ms = 0 }) => run_ms));
  return (
    <>
      <ExportButtons
        caption={`Newest first. The latest ${MAX_LOGGED_CALLS} calls are kept, in memory only. An export has them all.`}
        json={() => logToJson(calls, stats)}
        name="calls"
        csv={() => toCsv(calls, CALL_COLUMNS)}
      >
        <button type="button" onClick={exportEvals}>
          Export evals
        </button>
      </ExportButtons>
      <div class="actions filter">
        <input
          type="search"
          aria-label="Filter calls"
          placeholder="Filter by tool, caller, outcome or text"
          value={filter.text}
          onInput={({ currentTarget }) => onFilter({ ...filter, text: currentTarget.value })}
        />
        <label>
          <input
            type="checkbox"
            checked={filter.onlyFailed}
            onChange={() => onFilter({ ...filter, onlyFailed: !filter.onlyFailed })}
          />{' '}
          Failed only
        </label>
        <p class="muted" role="status">
          {found.length < calls.length && `${found.length} of ${calls.length} calls. `}
          {exported}
        </p>
      </div>
      <ol class="timeline">{found.map((call) => callView(call, longest)).reverse()}</ol>
    </>
  );
}

/** Each word has to be somewhere in the call. */
function filtered(calls: CallRecord[], { text, onlyFailed }: Filter): CallRecord[] {
  const words = text.toLowerCase().match(/\S+/g) ?? [];
  const hasWords = ({ tool, caller, origin, outcome, input, result }: CallRecord): boolean => {
    const all = [tool, caller, origin, outcome, input, result].join(' ').toLowerCase();
    return words.every((word) => all.includes(word));
  };
  return calls.filter((call) => (!onlyFailed || isFailedCall(call)) && (!words.length || hasWords(call)));
}

function describeExport(count: number, logged: number): string {
  if (!count) return "Nothing was exported: no call here is a page's own tool with its whole input and an answer.";
  const rest = count < logged ? " The rest can't be replayed: see each case's comment." : '';
  return `Exported ${count} of ${logged} calls for pagewire test.${rest}`;
}

function callView(call: CallRecord, longest: number): VNode {
  const { id, started_at, caller, tool, origin, tab_id, outcome, duration_ms = 0, run_ms, input, result } = call;
  const waitedMs = duration_ms - (run_ms ?? 0);
  return (
    <li key={id}>
      <details>
        <summary>
          <time dateTime={started_at}>{TIME_FORMAT.format(new Date(started_at))}</time>
          <code class="clamped">{tool}</code>
          <span class="caller">{caller}</span>
          <span class="duration">
            {run_ms !== undefined && <meter value={run_ms} max={longest} aria-hidden />}
            {run_ms !== undefined && formatDuration(run_ms)}
          </span>
          <span class={`badge ${isFailedCall(call) ? 'error' : outcome}`}>{outcome.replace('_', ' ')}</span>
        </summary>
        <p class="muted">
          {tab_id ? `${origin}, tab ${tab_id}.` : 'It reached no page.'}
          {waitedMs >= NOTABLE_WAIT_MS && ` It waited ${formatDuration(waitedMs)} for an answer.`}
        </p>
        {input && <TextBox text={input} />}
        {result && <TextBox text={result} />}
      </details>
    </li>
  );
}
