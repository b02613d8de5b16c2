/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { PageViewProps } from '../app.js';
import { PAGE_KIND_LABELS } from '../tools.js';
import { PageDetail } from './detail.js';

/** The inspector's Page view: the list of open tabs, and the details of the chosen one. */
export function PagePicker({ pages, calls, formTools, server, isShown }: PageViewProps): VNode | null {
  const [chosen, choose] = useState<{ id: number; isByHand?: boolean }>();
  const tabs = pages.filter(({ access }) => access);
  const page = tabs.find(({ id }) => id === chosen?.id);
  // Showing a tab makes calls in the person's name. So one is chosen for them only as they open this view.
  useLayoutEffect(() => {
    const first = page ?? tabs.find(({ access }) => access?.isConnected) ?? tabs[0];
    choose(isShown ? first && { id: first.id } : page && { id: page.id });
  }, [isShown]);
  if (!isShown) return null;

  const hint = tabs.length ? 'Choose a page to see it as an agent does.' : 'No page is open. Open one under Tools.';
  return (
    <div class="view">
      <div class="split page-view">
        <ul class="pages" aria-label="Pages">
          {tabs.map(({ id, kind, title, url }) => (
            <li key={id}>
              <button type="button" aria-current={id === page?.id} onClick={() => choose({ id, isByHand: true })}>
                <span>
                  <strong>{title || 'Untitled'}</strong>
                  <span class="address">{url}</span>
                </span>
                {PAGE_KIND_LABELS[kind] && <span class="badge">{PAGE_KIND_LABELS[kind]}</span>}
              </button>
            </li>
          ))}
        </ul>
        {page?.access ? (
          <PageDetail
            key={page.id}
            page={page}
            access={page.access}
            calls={calls}
            formTools={formTools}
            server={server}
            takesFocus={chosen?.isByHand}
          />
        ) : (
          <p class="empty" role="status">
            {chosen && `Page ${chosen.id} has closed, or left the sites that are allowed. `}
            {hint}
          </p>
        )}
      </div>
    </div>
  );
}
