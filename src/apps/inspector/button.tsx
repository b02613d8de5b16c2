/** @jsxImportSource preact */
import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { MIN_QUESTION_SHOWN_MS } from '../../core/approval.js';

interface ButtonProps {
  children: ComponentChildren;
  class?: string;
  'aria-label'?: string;
  isBusy?: boolean;
  /** A press that comes just after the button has moved was aimed at something else. With `new`, so was one just after it appeared. */
  inertWhen?: 'moved' | 'new';
  /** Absent where there is nothing to do. The button is not `disabled` then, which would drop the keyboard's focus. */
  run?(): unknown;
}

export function CallButton({ isBusy, inertWhen, run, class: name = '', ...rest }: ButtonProps): VNode {
  const button = useRef<HTMLButtonElement>(null);
  const isInert = useMisclickGuard(button, inertWhen);
  return (
    <button
      {...rest}
      ref={button}
      type="button"
      class={isInert ? `${name} inert` : name}
      aria-busy={isBusy}
      aria-disabled={isInert || !run}
      onClick={() => isInert || run?.()}
    />
  );
}

/** Whatever moves a button renders it too, except the window. Scrolling is the person's own doing, and does not count. */
function useMisclickGuard(button: RefObject<HTMLElement | null>, when: ButtonProps['inertWhen']): boolean {
  const [isInert, setInert] = useState(when === 'new');
  const lastTop = useRef<number | undefined>(undefined);
  const timer = useRef<ReturnType<typeof setTimeout> | undefined>(undefined);

  function restart(): void {
    setInert(true);
    clearTimeout(timer.current);
    timer.current = setTimeout(setInert, MIN_QUESTION_SHOWN_MS, false);
  }

  function checkPosition(): void {
    const top = button.current?.offsetHeight ? button.current.offsetTop : undefined;
    const countsAsMove = lastTop.current === undefined ? when === 'new' : top !== undefined;
    if (top !== lastTop.current && countsAsMove) restart();
    lastTop.current = top;
  }

  useLayoutEffect(() => void (when && checkPosition()));
  useLayoutEffect(() => {
    const life = new AbortController();
    if (when) addEventListener('resize', checkPosition, { signal: life.signal });
    // What came while its tab was behind others is new to the person only now.
    if (when === 'new') document.addEventListener('visibilitychange', restart, { signal: life.signal });
    return () => {
      life.abort();
      clearTimeout(timer.current);
    };
  }, []);
  return isInert;
}
