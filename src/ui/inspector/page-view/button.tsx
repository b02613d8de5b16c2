/** @jsxImportSource preact */
import type { VNode } from 'preact';

interface ButtonProps {
  label: string;
  isBusy?: boolean;
  /** Absent where there is nothing to do. The button is not `disabled` then, which would drop the keyboard's focus. */
  run?(): unknown;
}

/** One call for each click, and also for each double click, however soon the call ends. */
export function CallButton({ label, isBusy, run }: ButtonProps): VNode {
  return (
    <button type="button" aria-busy={isBusy} aria-disabled={!run} onClick={({ detail }) => detail > 1 || run?.()}>
      {label}
    </button>
  );
}
