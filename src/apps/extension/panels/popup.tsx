/** @jsxImportSource preact */
// The entry of the popup.
import { render, type VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { webOriginOf } from '../../../util/origin.js';
import { ignoreRepeats } from '../../shared/repeats.js';
import { Connection } from './connection.js';
import { LatestCalls } from './latest-calls.js';
import { Site } from './site.js';
import { ThisTab } from './this-tab.js';
import { useWorker } from './use-worker.js';

function Popup({ tab }: { tab: chrome.tabs.Tab | undefined }): VNode | null {
  const [overview, send] = useWorker({ tabId: tab?.id });
  // A site that is removed keeps its row while the popup is open, so that the slip can be undone.
  const seen = useRef(new Set<string>()).current;
  if (!overview) return null;
  const { isPaused, sites, calls } = overview;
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
      <Connection {...overview} />
      <ThisTab tab={tab} overview={overview} send={send} />
      <LatestCalls calls={calls} />
      {seen.size > 0 && (
        <section aria-label="Other allowed sites">
          <details open={!webOriginOf(tab?.url)}>
            <summary>Other allowed sites ({[...seen].filter((origin) => sites.includes(origin)).length})</summary>
            {[...seen].map((origin) => (
              <Site key={origin} origin={origin} isAllowed={sites.includes(origin)} send={send} />
            ))}
          </details>
        </section>
      )}
    </main>
  );
}

ignoreRepeats(document.body);
// Pressing the extension's button is what lets it see this one tab's address.
void chrome.tabs
  .query({ active: true, currentWindow: true })
  .then(([tab]) => render(<Popup tab={tab} />, document.body));
