/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { InspectedPage, PageAccessState } from '../../../check/inspection.js';
import type { PageViewProps } from '../app.js';
import { CallButton } from '../button.js';
import { TIME_FORMAT } from '../log-parts.js';
import { resultTexts } from './answers.js';
import { FormTools } from './form-tools.js';
import { ConsolePane, ReadingPane, ScreenshotPane } from './panes.js';
import { describeChangeSince } from './staleness.js';
import { PANES, usePanes } from './use-panes.js';
import { NotConnectedNotice, WithheldNotice } from './withheld.js';

interface PageDetailProps extends Pick<PageViewProps, 'calls' | 'formTools' | 'server'> {
  page: InspectedPage;
  access: PageAccessState;
  takesFocus?: boolean;
}

/** One tab in the inspector's Page view: its screenshot, console and snapshot, with buttons to refresh and reload. */
export function PageDetail({ page, access, calls, formTools, server, takesFocus }: PageDetailProps): VNode {
  const { isConnected, hiddenBy } = access;
  const panes = usePanes(server, page.id, access);
  const heading = useRef<HTMLHeadingElement>(null);
  // Spares a keyboard user from tabbing past every other page, and scrolls this one into view on a phone.
  useEffect(() => void (takesFocus && heading.current?.focus()), [takesFocus]);

  const canRead = isConnected && PANES.some((pane) => !hiddenBy[pane]);
  const canReload = isConnected && !hiddenBy.reload;
  const ruleForAll = PANES.every((pane) => hiddenBy[pane] === hiddenBy.reading) && hiddenBy.reading;
  const { isBusy: isReloading, result: reloaded } = panes.reload ?? {};
  const isLoading = PANES.some((pane) => panes[pane]?.isBusy);
  const askedAt = Math.min(...PANES.map((pane) => panes[pane]?.askedAt ?? Infinity));
  const ownCalls = calls.filter(({ tab_id }) => tab_id === page.id);
  const change = !isReloading && !isLoading && describeChangeSince(askedAt, access, ownCalls);
  // Every answer has the same warning, which is shown once.
  const notes = new Set(
    [panes.reload, ...PANES.map((pane) => panes[pane])].flatMap((state) =>
      state?.result ? resultTexts(state.result).slice(1) : [],
    ),
  );

  function status(): string {
    if (isReloading) return 'Reloading…';
    if (isLoading) return 'Looking…';
    if (askedAt === Infinity) return '';
    return `As of ${TIME_FORMAT.format(askedAt)}.${change ? ` ${change} Refresh to see it as it is now.` : ''}`;
  }

  return (
    <section class="detail" aria-label="Page">
      <div class="heading">
        <div class="title">
          <h2 ref={heading} tabIndex={-1} class="clamped">
            {page.title || 'Untitled'}
          </h2>
          <p class="address">{page.url}</p>
        </div>
        {canRead && (
          <CallButton isBusy={isLoading || isReloading} run={panes.refresh}>
            Refresh
          </CallButton>
        )}
        {canReload && (
          <CallButton inertWhen="moved" isBusy={isReloading} run={panes.reloadPage}>
            Reload page
          </CallButton>
        )}
      </div>
      {(canRead || canReload) && (
        <p class={change ? 'freshness stale' : 'freshness'} role="status">
          {status()}
        </p>
      )}
      {!isReloading && reloaded?.isError && (
        <p class="problem" role="alert">
          Reload: {resultTexts(reloaded)[0]}
        </p>
      )}
      {!isConnected && <NotConnectedNotice />}
      {isConnected && ruleForAll && <WithheldNotice what="Looking at pages" flag={ruleForAll} needs="read" />}
      {isConnected && hiddenBy.reload && <WithheldNotice what="Reload" flag={hiddenBy.reload} needs="act" />}
      {isConnected && !ruleForAll && (
        <div class="panes">
          <ScreenshotPane state={panes.screenshot} hiddenBy={hiddenBy.screenshot} />
          <ConsolePane state={panes.console} hiddenBy={hiddenBy.console} />
          <ReadingPane state={panes.reading} hiddenBy={hiddenBy.reading} readFrom={panes.readFrom} />
        </div>
      )}
      {notes.size > 0 && <p class="notes muted">Agents are also told: {[...notes].join('\n')}</p>}
      {isConnected && !ruleForAll && (
        <FormTools tools={formTools} page={page.id} refusals={access.refusals} server={server} />
      )}
    </section>
  );
}
