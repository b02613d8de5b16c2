/** @jsxImportSource preact */
import type { ComponentChildren, RefObject, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { MIN_QUESTION_SHOWN_MS } from '../../core/approval.js';

interface ButtonProps {
  children: ComponentChildren;
  class?: string;
  'aria-label'?: string;
  isBusy?: boolean;
  /**
   * Ignores a press just after the button has moved, since it was aimed at something else. `new` also ignores one just
   * after it has appeared.
   */
  inertWhen?: 'moved' | 'new';
  /** Absent where there is nothing to do. The button is not `disabled` then, which would drop the keyboard's focus. */
  run?(): unknown;
}

/** A button of the inspector for an action with consequences. It shows when it is busy, and can ignore misclicks. */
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

/**
 * Whether the button has moved or appeared too recently to be pressed. Its position is checked at each render and
 * window resize, which covers all that moves it. Scrolling is the person's own doing, and does not count.
 */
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
    // A button that appeared while the tab was hidden is new to the person only now.
    if (when === 'new') document.addEventListener('visibilitychange', restart, { signal: life.signal });
    return () => {
      life.abort();
      clearTimeout(timer.current);
    };
  }, []);
  return isInert;
}
