/** @jsxImportSource preact */
// The entry of the window in which the person is asked about calls.
import { render, type VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { ConsentPrompt } from '../../ui/inspector/consent.js';
import { useWorker } from './use-worker.js';

/** The window comes unasked, so a click or a key that was meant for another must not say yes. */
const GUARD_MS = 600;

function Asking(): VNode | null {
  // The next worker opens a window of its own, whose closing it can hear.
  const [overview, send] = useWorker({ onLost: () => close() });
  const [request, ...others] = overview?.questions ?? [];
  const heading = useRef<HTMLHeadingElement>(null);
  const shownAt = useRef(Infinity);

  useEffect(() => {
    const restart = (): void => {
      shownAt.current = performance.now();
    };
    const onKey = ({ key, repeat }: KeyboardEvent): unknown =>
      key === 'Escape' && !repeat && request && send({ type: 'answer', id: request.id, allow: false });
    const life = new AbortController();
    addEventListener('keydown', onKey, life);
    restart();
    heading.current?.focus();
    return () => {
      shownAt.current = Infinity;
      life.abort();
    };
  }, [request?.id]);

  if (!request) return null;
  const answer = (allow: boolean): void => {
    if (!allow || performance.now() - shownAt.current > GUARD_MS) send({ type: 'answer', id: request.id, allow });
  };
  return (
    <main>
      <header>
        <img src="icon-128.png" alt="" />
        <h1 tabIndex={-1} ref={heading}>
          An agent needs your yes
        </h1>
        {others.length > 0 && <span class="muted">{others.length} more waiting</span>}
      </header>
      <ConsentPrompt key={request.id} request={request} answer={answer} />
      <p class="muted small">Closing this window refuses {others.length ? 'them all' : 'it'}.</p>
    </main>
  );
}

render(<Asking />, document.body);
