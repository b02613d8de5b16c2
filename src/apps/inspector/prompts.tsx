/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';

/** Asks for the server's bearer token when the inspector is locked. */
export function TokenForm({ unlock }: { unlock(token: string): void }): VNode {
  const [tries, setTries] = useState(0);
  const submit = async (token: string): Promise<void> => {
    setTries(tries + 1);
    unlock(token);
  };
  return (
    <section class="view padded narrow">
      <h2>This server needs its token</h2>
      <p class="muted">Open the inspector link that pagewire printed when it started, or paste the token here.</p>
      <LineForm label="Token" action="Unlock" isSecret submit={submit} />
      {tries > 0 && <p class="muted">That token has not unlocked it.</p>}
    </section>
  );
}

interface LineFormProps {
  label: string;
  action: string;
  isSecret?: boolean;
  submit(text: string): Promise<unknown>;
}

/** A form with one text field and its submit button. */
export function LineForm({ label, action, isSecret, submit }: LineFormProps): VNode {
  const [text, setText] = useState('');
  const [isBusy, setBusy] = useState(false);
  const onSubmit = async (event: Event): Promise<void> => {
    event.preventDefault();
    if (isBusy) return;
    setBusy(true);
    await submit(text);
    setBusy(false);
  };
  return (
    <form class="line" onSubmit={onSubmit}>
      <input
        {...(isSecret ? { type: 'password' } : { type: 'text' })}
        required
        aria-label={label}
        placeholder={label}
        autocomplete="off"
        autocapitalize="off"
        value={text}
        onInput={({ currentTarget }) => setText(currentTarget.value)}
      />
      <button type="submit" aria-busy={isBusy}>
        {action}
      </button>
    </form>
  );
}
