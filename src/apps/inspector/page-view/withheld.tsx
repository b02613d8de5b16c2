/** @jsxImportSource preact */
import type { VNode } from 'preact';

interface WithheldProps {
  /** What is not there, as the subject of a sentence. */
  what: string;
  flag: string;
  needs: 'read' | 'act';
}

/** Stands where a button or an answer would be, had the policy allowed it. */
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

export function NotConnectedNotice(): VNode {
  return (
    <p class="withheld">
      This tab is connected in a way that carries only its own tools. To see and reload a page, open it under Tools or
      attach to its browser with <code>--cdp</code>. That also needs <code>--page-access read</code>, or{' '}
      <code>act</code> for Reload.
    </p>
  );
}
