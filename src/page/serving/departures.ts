import type { Outcome } from '../../core/tool.js';
import { type Loose, nativeRegistry } from '../../injected/registry/dialects.js';
import type { DocumentSource } from '../../injected/registry/document-source.js';
import type { ServeOptions } from '../../protocol/serve.js';
import { attempt } from '../../util/ignore.js';
import { pause, unlessAborted } from '../../util/waiting.js';

interface RunningCall {
  name: string;
  /** How many navigations without a known cause there had been when it began. Absent once its handler has started. */
  straysBefore?: number;
  hasSentForm?: boolean;
}

const DEEP_STACK = 200;

/**
 * Tells of each navigation away from this document, with the call that started it where that is known: its handler was
 * on the stack, also across `await`s, or it sent the form. A timer or a listener could be anybody's.
 * Returns what has to run each call.
 */
export function followDepartures(
  source: Pick<DocumentSource, 'leaving'>,
  onLeave: (callId?: number) => void,
  signal: AbortSignal,
): NonNullable<ServeOptions['around']> {
  // A call of another document or another agent can be on the stack too, and is numbered alike.
  const mark = `pagewire_${Math.random().toString(36).slice(2)}_call_`;
  const running = new Map<number, RunningCall>();
  const senders = new WeakMap<object, number>();
  let strays = 0;
  let isListening = false;
  let above: AbortController | undefined;

  const idOf = (matches: (call: RunningCall) => boolean): number | undefined =>
    [...running].find(([, call]) => matches(call))?.[0];

  function onNavigate({ destination, sourceElement }: Loose): void {
    if (destination.sameDocument || !running.size) return;
    const id = callOnStack(mark) ?? senders.get(sourceElement?.form ?? sourceElement);
    if (id === undefined) strays++;
    onLeave(id);
  }

  function onFormData({ target }: Event): void {
    const form = target as HTMLFormElement;
    const id = callOnStack(mark) ?? idOf(({ name }) => name === attempt(() => form.getAttribute('toolname')));
    const call = id !== undefined && running.get(id);
    if (!call) return;
    call.hasSentForm = true;
    senders.set(form, id);
  }

  /** The browser runs a handler on a stack of its own, and fires this as soon as the handler has started. */
  function onActivated({ toolName, isTrusted }: Loose): void {
    if (!isTrusted) return;
    const id = idOf(({ name, straysBefore }) => name === toolName && straysBefore !== undefined);
    const call = id !== undefined && running.get(id);
    if (!call) return;
    if (call.straysBefore !== strays) onLeave(id);
    call.straysBefore = undefined;
  }

  function listen(): void {
    isListening = true;
    addEventListener('formdata', onFormData, { capture: true, signal });
    nativeRegistry()?.addEventListener('toolactivated', onActivated, { signal });
    attempt(() => (window as Loose).navigation.addEventListener('navigate', onNavigate, { signal }));
  }

  /** A handler may send away any document above its own. A listener that stayed there would keep this one in memory. */
  function listenAbove(): void {
    above = new AbortController();
    const options = { signal: above.signal };
    addEventListener('pagehide', stopListeningAbove, options);
    for (let home: Loose = window.parent; home; home = home !== home.parent && home.parent)
      attempt(() => home.navigation.addEventListener('navigate', onNavigate, options));
  }

  function stopListeningAbove(): void {
    above?.abort();
    above = undefined;
  }

  return async ({ id, name }, work) => {
    if (!isListening) listen();
    if (!above && window.parent !== window) listenAbove();
    const call: RunningCall = { name, straysBefore: strays };
    const left = source.leaving();
    running.set(id, call);
    try {
      const outcome = await marked(mark + id, work);
      // A form's navigation begins a task later, and has to be known before the answer is.
      if (call.hasSentForm) await unlessAborted(left, () => pause(0));
      return outcome;
    } finally {
      running.delete(id);
      if (!running.size) stopListeningAbove();
    }
  };
}

/** Runs `work` below a function whose name holds the call's id. A stack trace also names the functions that await. */
function marked(name: string, work: () => Promise<Outcome>): Promise<Outcome> {
  const mark = async (): Promise<Outcome> => await work();
  return Object.defineProperty(mark, 'name', { value: name })();
}

function callOnStack(mark: string): number | undefined {
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', DEEP_STACK);
  const id = attempt(() => new RegExp(`${mark}(\\d+)`).exec(new Error().stack ?? '')?.[1]);
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  return id ? Number(id) : undefined;
}
