/** @jsxImportSource preact */
import type { VNode } from 'preact';

interface WithheldProps {
  /** What is not there, as the subject of a sentence. */
  what: string;
  flag: string;
  needs: 'read' | 'act';
}

/** Shown in the inspector in place of a button or a pane that a policy flag forbids. */
export function WithheldNotice({ what, flag, needs }: WithheldProps): VNode {
  return (
    <p class="withheld">
      {what} is withheld by <code>{flag}</code>, from agents and from the inspector.
      {flag === '--page-access' && (
        <>
          {' '}
          Start pagewire with <code>--page-access {needs}</code> to allow it.
        </>
      )}
    </p>
  );
}

/** Shown in the Page view for a tab whose connection does not support automation. */
export function NotConnectedNotice(): VNode {
  return (
    <p class="withheld">
      This tab is connected in a way that carries only its own tools. To see and reload a page, open it under Tools or
      attach to its browser with <code>--cdp</code>. That also needs <code>--page-access read</code>, or{' '}
      <code>act</code> for Reload.
    </p>
  );
}
