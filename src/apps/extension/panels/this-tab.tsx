/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { escapeControlCharacters } from '../../../util/control-characters.js';
import { webOriginOf } from '../../../util/origin.js';
import type { PanelState } from '../panel-messages.js';
import { formatOrigin, SiteRow } from './site.js';
import type { SendPanelCommand } from './use-worker.js';

const MAX_FRAME_SITES = 20;

interface TabProps {
  tab: chrome.tabs.Tab | undefined;
  panelState: PanelState;
  send: SendPanelCommand;
}

/** The popup's section for the current tab: its site, its tools and the sites of its frames. */
export function CurrentTabSection({ tab, panelState, send }: TabProps): VNode {
  const { sites, pageAccess, mayDebug } = panelState;
  const origin = webOriginOf(tab?.url);
  const isAllowed = sites.includes(origin);
  const frames = useFrameSites(isAllowed ? tab?.id : undefined).filter((each) => each !== origin);
  const abilities = {
    none: 'call its tools',
    read: `call its tools and read its pages${mayDebug ? ' and requests' : ''}`,
    act: mayDebug ? 'read it, click, type and run scripts in it' : 'read it, click and type in it',
  };
  return (
    <section aria-labelledby="this-tab">
      <h2 id="this-tab">This tab</h2>
      {origin ? (
        <SiteRow isMain origin={origin} isAllowed={isAllowed} send={send} />
      ) : (
        <p class="muted">It shows no web site.</p>
      )}
      {origin && !isAllowed && (
        <p class="muted">Agents can't see it. If you allow it, they can {abilities[pageAccess]}, logged in as you.</p>
      )}
      {isAllowed && <Tools {...panelState} origin={origin} tabId={tab?.id as number} />}
      {isAllowed && frames.length > 0 && (
        <details>
          <summary>Frames of other sites ({frames.length})</summary>
          {frames.map((each) => (
            <SiteRow key={each} origin={each} isAllowed={sites.includes(each)} send={send} />
          ))}
        </details>
      )}
    </section>
  );
}

function Tools({ tools, isLate, origin, tabId }: PanelState & { origin: string; tabId: number }): VNode {
  return (
    <>
      {tools.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
        <ul class="list" aria-label="Tools" tabIndex={0}>
          {tools.map((tool, index) => (
            <li key={index}>
              <p class="row">
                <code class="grow">{escapeControlCharacters(tool.name)}</code>
                {tool.origin !== origin && <span class="muted small">{formatOrigin(tool.origin)}</span>}
              </p>
              <p class="muted small clamped">{escapeControlCharacters(tool.description)}</p>
            </li>
          ))}
        </ul>
      )}
      {!tools.length && !isLate && <p class="muted">This page offers no tools.</p>}
      {isLate && (
        <p class="row">
          <span class="grow muted">The page may offer more once it has loaded again.</span>
          <button type="button" onClick={() => void chrome.tabs.reload(tabId)}>
            Reload page
          </button>
        </p>
      )}
    </>
  );
}

/** The origins of the tab's iframes. They come from the page's DOM, so they serve only as suggestions for the user. */
function useFrameSites(tabId: number | undefined): string[] {
  const [origins, setOrigins] = useState<string[]>([]);
  useEffect(() => {
    if (tabId === undefined) return;
    const func = (): string[] => Array.from(document.querySelectorAll('iframe'), ({ src }) => src);
    chrome.scripting.executeScript({ target: { tabId }, func, injectImmediately: true }).then(
      ([top]) => setOrigins([...new Set(top?.result?.map(webOriginOf))].filter(Boolean).slice(0, MAX_FRAME_SITES)),
      () => {},
    );
  }, [tabId]);
  return origins;
}
