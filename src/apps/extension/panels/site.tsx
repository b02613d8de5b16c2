/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { matchPatternForOrigin } from '../../../util/origin.js';
import type { SendPanelCommand } from './use-worker.js';

/** https goes without saying. */
export function formatOrigin(origin: string): string {
  return origin.replace('https://', '');
}

interface SiteProps {
  origin: string;
  isAllowed: boolean;
  /** It is the tab's own site. */
  isMain?: boolean;
  send: SendPanelCommand;
}

/** One button for both jobs, so that it keeps the keyboard's focus. */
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
