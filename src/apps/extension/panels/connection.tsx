/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { DEFAULT_PORT } from '../../../protocol/default-ports.js';
import type { ConnectionProblem, PanelState } from '../panel-messages.js';

type StatusText = [state: string, fix: string, command?: string];

function describeConnectionProblem(problem: ConnectionProblem, port: number): StatusText {
  const texts: Record<ConnectionProblem, StatusText> = {
    absent: [
      'No agent is connected',
      'Have your MCP client run:',
      `pagewire mcp --extension${port === DEFAULT_PORT ? '' : ` --port ${port}`}`,
    ],
    stranger: [
      `Port ${port} is taken`,
      'Another program, or an older pagewire, holds it. End or update that, or choose another port:',
      'pagewire extension --port <n>',
    ],
    unpaired: [
      'Not paired',
      `What holds port ${port} can't prove the pairing. If it is your pagewire, run:`,
      'pagewire extension',
    ],
    'no-pairing': ['Not paired', "The extension's folder has no pairing that it can read. Run:", 'pagewire extension'],
    'old-extension': [
      'The extension is older than pagewire',
      'Run this, and then press Reload here:',
      'pagewire extension',
    ],
    'old-pagewire': ['pagewire is older than the extension', 'Update pagewire, and start your agent again.'],
  };
  return texts[problem];
}

/** The popup's section that says whether an agent is connected, and how to fix it if none is. */
export function ConnectionStatus({ agents, connectionProblem, port, isPaused, needsReload }: PanelState): VNode {
  const isFaulty = connectionProblem !== 'absent';
  const connected: StatusText = [agents > 1 ? `${agents} agents are connected` : 'An agent is connected', ''];
  const paused: StatusText = ['Paused', 'Agents see none of your tabs.'];
  const [state, fix, command] = isPaused
    ? paused
    : agents
      ? connected
      : describeConnectionProblem(connectionProblem, port);
  const tone = isPaused ? 'warn' : agents ? 'good' : isFaulty ? 'bad' : '';
  return (
    <section class="connection" aria-label="Connection">
      <p class="row" role="status">
        <span class={`dot ${tone}`} />
        <strong class="grow">{state}</strong>
        <span class="muted small">port {port}</span>
      </p>
      {fix && <p class="muted">{fix}</p>}
      {command && <code class="command">{command}</code>}
      {needsReload && (
        <p class="row">
          <span class="grow">The extension has been updated.</span>
          <button type="button" onClick={() => chrome.runtime.reload()}>
            Reload
          </button>
        </p>
      )}
    </section>
  );
}
