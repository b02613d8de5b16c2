/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { InspectedPage, InspectedTool } from '../../check/inspection.js';
import type { InspectorBackend } from './backend.js';
import { CallButton } from './button.js';
import { LineForm } from './prompts.js';
import { ToolDetail } from './tool-detail.js';

interface ToolsProps {
  pages: InspectedPage[];
  backend: InspectorBackend;
  /** Shows an action's failure. */
  report(action: Promise<unknown>): Promise<unknown>;
}

/** The inspector's badge for each way in which a page can be connected. */
export const PAGE_KIND_LABELS: Record<InspectedPage['kind'], string> = {
  browser: '',
  relay: 'relayed',
  extension: 'extension',
  'built-in': 'built in',
};

/** The inspector's Tools view: each page's tools, and the details of the chosen one. */
export function ToolsView({ pages, backend, report }: ToolsProps): VNode {
  const [filter, setFilter] = useState('');
  const [chosen, choose] = useState<{ pageId: number; view: InspectedTool }>();
  const { server } = backend;
  // A reload gives the tool a new reference. It is still the one that the person was trying.
  const isChosen = (page: InspectedPage, view: InspectedTool): boolean =>
    page.id === chosen?.pageId && view.listedName === chosen.view.listedName;
  const chosenPage = pages.find(({ id }) => id === chosen?.pageId);
  const current = chosenPage?.frames.flatMap(({ tools }) => tools).find((view) => isChosen(chosenPage, view));
  const matches = ({ tool }: InspectedTool): boolean =>
    `${tool.name} ${tool.description}`.toLowerCase().includes(filter.trim().toLowerCase());

  const toolButton = (page: InspectedPage, view: InspectedTool): VNode => (
    <li key={view.listedName}>
      <button type="button" aria-current={isChosen(page, view)} onClick={() => choose({ pageId: page.id, view })}>
        <code class={view.hiddenBy && 'struck'}>{view.tool.name}</code>
        {view.tool.via && <span class={`badge ${view.tool.via}`}>{view.tool.via}</span>}
        {view.siteTool && <span class="badge">{view.siteTool.kind}</span>}
      </button>
    </li>
  );

  return (
    <div class="split">
      <div class="pages">
        {server && <LineForm label="URL to open" action="Open" submit={(url) => report(server.open(url))} />}
        <input
          type="search"
          aria-label="Filter tools"
          placeholder="Filter tools"
          onInput={({ currentTarget }) => setFilter(currentTarget.value)}
        />
        {!pages.length && <p class="muted">No page is open.</p>}
        {pages.map((page) => (
          <section key={page.id} class="page">
            <div class="heading">
              <h2>{page.title || 'Untitled'}</h2>
              {PAGE_KIND_LABELS[page.kind] && <span class="badge">{PAGE_KIND_LABELS[page.kind]}</span>}
              {server && page.canClose && (
                <CallButton
                  inertWhen="moved"
                  class="quiet"
                  aria-label={`Close ${page.title || page.url}`}
                  run={() => report(server.close(page.id))}
                >
                  Close
                </CallButton>
              )}
            </div>
            <p class="address">{page.url}</p>
            {page.frames.map(({ id, url, blocked, tools }) => (
              <div key={id ?? 0} class={id ? 'frame' : undefined}>
                {id && <p class="address">Frame {url}</p>}
                {!tools.length && <p class="muted">{blocked ? 'Not allowed to offer tools' : 'No tools'}</p>}
                <ul>{tools.filter(matches).map((view) => toolButton(page, view))}</ul>
              </div>
            ))}
          </section>
        ))}
      </div>
      {chosen ? (
        <ToolDetail
          key={`${chosen.pageId} ${chosen.view.listedName}`}
          view={current ?? chosen.view}
          isGone={!current}
          findings={chosenPage?.findings.filter(({ tools }) => tools.includes(chosen.view.tool.name)) ?? []}
          backend={backend}
        />
      ) : (
        <p class="empty">Choose a tool to see what an agent sees, and to try it.</p>
      )}
    </div>
  );
}
