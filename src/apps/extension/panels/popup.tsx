/** @jsxImportSource preact */
// Entry of the extension's popup.
import { render, type VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { webOriginOf } from '../../../util/origin.js';
import { ignoreRepeatedPresses } from '../../shared/repeated-presses.js';
import { ConnectionStatus } from './connection.js';
import { DebugSwitch } from './debug-switch.js';
import { LatestCalls } from './latest-calls.js';
import { SiteRow } from './site.js';
import { CurrentTabSection } from './this-tab.js';
import { usePanelState } from './use-worker.js';

function Popup({ tab }: { tab: chrome.tabs.Tab | undefined }): VNode | null {
  const [panelState, send] = usePanelState({ tabId: tab?.id });
  // A removed site keeps its row while the popup is open, so that a mistaken removal can be undone.
  const seen = useRef(new Set<string>()).current;
  if (!panelState) return null;
  const { isPaused, sites, calls } = panelState;
  for (const origin of sites) if (origin !== webOriginOf(tab?.url)) seen.add(origin);
  return (
    <main>
      <header>
        <img src="icon-128.png" alt="" />
        <h1>pagewire</h1>
        <button type="button" onClick={() => send({ type: 'pause', isPaused: !isPaused })}>
          {isPaused ? 'Resume' : 'Pause'}
        </button>
      </header>
      <ConnectionStatus {...panelState} />
      <CurrentTabSection tab={tab} panelState={panelState} send={send} />
      {panelState.pageAccess !== 'none' && <DebugSwitch {...panelState} send={send} />}
      <LatestCalls calls={calls} />
      {seen.size > 0 && (
        <section aria-label="Other allowed sites">
          <details open={!webOriginOf(tab?.url)}>
            <summary>Other allowed sites ({[...seen].filter((origin) => sites.includes(origin)).length})</summary>
            {[...seen].map((origin) => (
              <SiteRow key={origin} origin={origin} isAllowed={sites.includes(origin)} send={send} />
            ))}
          </details>
        </section>
      )}
    </main>
  );
}

ignoreRepeatedPresses(document.body);
// Clicking the extension's button grants `activeTab`, which lets it read this one tab's URL.
void chrome.tabs
  .query({ active: true, currentWindow: true })
  .then(([tab]) => render(<Popup tab={tab} />, document.body));
