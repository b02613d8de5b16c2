/** @jsxImportSource preact */
// Entry of the window that asks the user to approve calls.
import { render, type VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { ConsentList } from '../../inspector/consent.js';
import { useConsentSlots } from '../../inspector/use-consent-slots.js';
import { ignoreRepeatedPresses } from '../../shared/repeated-presses.js';
import { usePanelState } from './use-worker.js';

function ConsentWindow(): VNode | null {
  // Close if the service worker stops. The next one opens its own window, so that it can detect that window's closing.
  const [panelState, send] = usePanelState({ onLost: () => close() });
  const waiting = panelState?.questions ?? [];
  const [first, ...others] = waiting;
  const questions = useConsentSlots(waiting);
  const isEmpty = !questions.slots.length;
  const heading = useRef<HTMLHeadingElement>(null);

  async function answer(id: string, allow: boolean): Promise<boolean> {
    send({ type: 'answer', id, allow });
    return true;
  }

  // The window opens unprompted, so focus the heading: a key meant for another window must not press a button.
  useEffect(() => heading.current?.focus(), [isEmpty]);
  useLayoutEffect(() => {
    const onKey = ({ key, repeat }: KeyboardEvent): unknown =>
      key === 'Escape' && !repeat && first && answer(first.id, false);
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [first?.id]);

  if (isEmpty) return null;
  return (
    <main>
      <header>
        <img src="icon-128.png" alt="" />
        <h1 tabIndex={-1} ref={heading}>
          An agent needs your yes
        </h1>
        {others.length > 0 && <span class="muted">{others.length} more waiting</span>}
      </header>
      <ConsentList {...questions} answer={answer} />
      <p class="muted small">Closing this window refuses {others.length ? 'them all' : 'it'}.</p>
    </main>
  );
}

ignoreRepeatedPresses(document.body);
render(<ConsentWindow />, document.body);
