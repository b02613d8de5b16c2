/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { DEBUG_SWITCH_LABEL } from '../../../protocol/extension-link.js';
import type { PanelState } from '../panel-messages.js';
import type { SendPanelCommand } from './use-worker.js';

/** The popup's switch for what `--page-access debug` adds. Scripts and mocks also need the level `act`. */
export function DebugSwitch({ mayDebug, pageAccess, send }: PanelState & { send: SendPanelCommand }): VNode {
  return (
    <section aria-label="Debugging">
      <label class="row">
        <span class="grow">{DEBUG_SWITCH_LABEL}</span>
        <input
          type="checkbox"
          aria-describedby="debug-effect"
          checked={mayDebug}
          onChange={({ currentTarget }) => send({ type: 'debug', mayDebug: currentTarget.checked })}
        />
      </label>
      <p id="debug-effect" class={`small ${mayDebug ? 'warn' : 'muted'}`}>
        {pageAccess === 'act'
          ? 'With this on, they can read requests, fake responses and run any script there, logged in as you.'
          : "With this on, they can read those sites' requests and responses."}
      </p>
    </section>
  );
}
