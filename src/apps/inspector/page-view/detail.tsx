/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { AccessView, PageView } from '../../../check/inspection.js';
import type { PageViewProps } from '../app.js';
import { CallButton } from '../button.js';
import { TIME } from '../log-parts.js';
import { textsOf } from './answers.js';
import { ConsolePane, ReadingPane, ScreenshotPane } from './panes.js';
import { changeSince } from './staleness.js';
import { SIGHTS, useLooks } from './use-looks.js';
import { NotConnected, Withheld } from './withheld.js';

interface PageDetailProps extends Pick<PageViewProps, 'calls' | 'server'> {
  page: PageView;
  access: AccessView;
  takesFocus?: boolean;
}

export function PageDetail({ page, access, calls, server, takesFocus }: PageDetailProps): VNode {
  const { isConnected, hiddenBy } = access;
  const looks = useLooks(server, page.id, access);
  const heading = useRef<HTMLHeadingElement>(null);
  // Saves a keyboard the way past every other tab, and brings the page into view on a phone.
  useEffect(() => void (takesFocus && heading.current?.focus()), [takesFocus]);

  const canLook = isConnected && SIGHTS.some((sight) => !hiddenBy[sight]);
  const canReload = isConnected && !hiddenBy.reload;
  const ruleForAll = SIGHTS.every((sight) => hiddenBy[sight] === hiddenBy.reading) && hiddenBy.reading;
  const { isBusy: isReloading, result: reloaded } = looks.reload ?? {};
  const isLooking = SIGHTS.some((sight) => looks[sight]?.isBusy);
  const askedAt = Math.min(...SIGHTS.map((sight) => looks[sight]?.askedAt ?? Infinity));
  const ownCalls = calls.filter(({ tab_id }) => tab_id === page.id);
  const change = !isReloading && !isLooking && changeSince(askedAt, access, ownCalls);
  // Every answer has the same warning, which is shown once.
  const notes = new Set(
    [looks.reload, ...SIGHTS.map((sight) => looks[sight])].flatMap((look) =>
      look?.result ? textsOf(look.result).slice(1) : [],
    ),
  );

  function status(): string {
    if (isReloading) return 'Reloading…';
    if (isLooking) return 'Looking…';
    if (askedAt === Infinity) return '';
    return `As of ${TIME.format(askedAt)}.${change ? ` ${change} Refresh to see it as it is now.` : ''}`;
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
        {canLook && (
          <CallButton isBusy={isLooking || isReloading} run={looks.refresh}>
            Refresh
          </CallButton>
        )}
        {canReload && (
          <CallButton inertWhen="moved" isBusy={isReloading} run={looks.reloadPage}>
            Reload page
          </CallButton>
        )}
      </div>
      {(canLook || canReload) && (
        <p class={change ? 'freshness stale' : 'freshness'} role="status">
          {status()}
        </p>
      )}
      {!isReloading && reloaded?.isError && (
        <p class="problem" role="alert">
          Reload: {textsOf(reloaded)[0]}
        </p>
      )}
      {!isConnected && <NotConnected />}
      {isConnected && ruleForAll && <Withheld what="Looking at pages" flag={ruleForAll} needs="read" />}
      {isConnected && hiddenBy.reload && <Withheld what="Reload" flag={hiddenBy.reload} needs="act" />}
      {isConnected && !ruleForAll && (
        <div class="panes">
          <ScreenshotPane look={looks.screenshot} hiddenBy={hiddenBy.screenshot} />
          <ConsolePane look={looks.console} hiddenBy={hiddenBy.console} />
          <ReadingPane look={looks.reading} hiddenBy={hiddenBy.reading} readFrom={looks.readFrom} />
        </div>
      )}
      {notes.size > 0 && <p class="notes muted">Agents are also told: {[...notes].join('\n')}</p>}
    </section>
  );
}
