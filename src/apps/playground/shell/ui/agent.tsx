/** @jsxImportSource preact */
import type { JSX } from 'preact';
import { PLAYGROUND_TOOL_PREFIX } from '../../../../protocol/playground/tools.js';
import type { AgentCall, ShellState } from '../state.js';

const CONNECTIONS = {
  connected: { label: 'Connected', help: 'The agent’s calls appear here as it makes them.' },
  disconnected: { label: 'Reconnecting', help: 'This tab connects by itself as soon as pagewire runs.' },
  off: { label: 'Not connected', help: 'To let an agent work here, open the link that pagewire printed.' },
};

/** The sidebar's panel with the connection's state and the agent's calls. */
export function AgentPanel({ state: { connection, calls } }: { state: ShellState }): JSX.Element {
  const { label, help } = CONNECTIONS[connection ?? 'off'];
  return (
    <section class="agent" aria-label="Agent">
      <h2>
        Agent
        <span role="status" class={`connection ${connection ?? 'off'}`}>
          {label}
        </span>
      </h2>
      {!calls.length && <p>{help}</p>}
      <ol aria-label="Calls">{calls.map(rowOf)}</ol>
    </section>
  );
}

/** Preact skips an element that it has rendered before, so caching the rows keeps a long list cheap. */
const rows = new WeakMap<AgentCall, JSX.Element>();

function rowOf(call: AgentCall): JSX.Element {
  const row = rows.get(call) ?? <Call key={call.id} call={call} />;
  rows.set(call, row);
  return row;
}

function Call({
  call: { tool, subject, input, result, status, failure, durationMs },
}: {
  call: AgentCall;
}): JSX.Element {
  return (
    <li>
      <details>
        <summary class={status}>
          <code>{tool.startsWith(PLAYGROUND_TOOL_PREFIX) ? tool.slice(PLAYGROUND_TOOL_PREFIX.length) : tool}</code>
          <span>{subject}</span>
          <small>{status === 'done' ? duration(durationMs ?? 0) : [status, failure].filter(Boolean).join(': ')}</small>
        </summary>
        <pre>{input}</pre>
        {result && <pre>{result}</pre>}
      </details>
    </li>
  );
}

function duration(ms: number): string {
  return ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
