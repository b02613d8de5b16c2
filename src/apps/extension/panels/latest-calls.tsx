/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { escapeControlCharacters } from '../../../util/control-characters.js';
import type { CallLogEntry } from '../panel-messages.js';
import { formatOrigin } from './site.js';

const ACTION_LABELS = {
  open: 'Opened a tab',
  read: 'Read the page',
  act: 'Worked the page',
  debug: 'Debugged the page',
};
const STATUSES: Record<CallLogEntry['status'], [words: string, mood: string]> = {
  running: ['running', 'warn'],
  completed: ['done', 'good'],
  error: ['failed', 'bad'],
  canceled: ['canceled', 'muted'],
  awaiting_submission: ['waits for you', 'warn'],
  unknown: ['no answer', 'muted'],
};

/** The component of the extension's popup that lists the agents' latest calls. */
export function LatestCalls({ calls }: { calls: CallLogEntry[] }): VNode {
  return (
    <section aria-labelledby="latest-calls">
      <h2 id="latest-calls">Latest calls</h2>
      {calls.length ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        <ul class="list calls" aria-label="Calls" tabIndex={0}>
          {calls.map(({ what, origin, at, status }, index) => (
            <li key={index}>
              <p class="row">
                {'tool' in what ? (
                  <code class="grow">{escapeControlCharacters(what.tool)}</code>
                ) : (
                  <span class="grow">{ACTION_LABELS[what.action]}</span>
                )}
                <span class={`small ${STATUSES[status][1]}`}>{STATUSES[status][0]}</span>
              </p>
              <p class="row muted small">
                <span class="grow origin">{formatOrigin(origin)}</span>
                <time>{new Date(at).toLocaleTimeString()}</time>
              </p>
            </li>
          ))}
        </ul>
      ) : (
        <p class="muted">None yet.</p>
      )}
    </section>
  );
}
