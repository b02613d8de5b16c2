/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { matchPatternForOrigin } from '../../../util/origin.js';
import type { SendPanelCommand } from './use-worker.js';

/** Formats an origin for display, without `https://`. */
export function formatOrigin(origin: string): string {
  return origin.replace('https://', '');
}

interface SiteProps {
  origin: string;
  isAllowed: boolean;
  /** Whether this is the current tab's own site. */
  isMain?: boolean;
  send: SendPanelCommand;
}

/**
 * A site in the popup, with its Allow or Remove button. Both are the same element, so that it keeps the keyboard focus.
 */
export function SiteRow({ origin, isAllowed, isMain, send }: SiteProps): VNode {
  function press(): void {
    send({ type: isAllowed ? 'remove' : 'allow', origin });
    if (!isAllowed) void chrome.permissions.request({ origins: [matchPatternForOrigin(origin)] });
  }
  const label = isAllowed ? 'Remove' : isMain ? 'Allow this site' : 'Allow';
  return (
    <p class="row">
      <span class={`grow origin${isMain ? ' main' : ''}`}>{formatOrigin(origin)}</span>
      <button
        type="button"
        class={isMain ? (isAllowed ? '' : 'primary') : 'slim'}
        aria-label={isMain ? undefined : `${label} ${formatOrigin(origin)}`}
        onClick={press}
      >
        {label}
      </button>
    </p>
  );
}
