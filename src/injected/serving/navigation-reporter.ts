import type { Outcome } from '../../core/tool.js';
import type { ServeOptions } from '../../protocol/serve.js';
import { attempt } from '../../util/ignore.js';
import { runUnlessAborted, sleep } from '../../util/waiting.js';
import { nativeRegistry, type Untyped } from '../registry/dialects.js';
import type { DocumentSource } from '../registry/document-source.js';

interface RunningCall {
  name: string;
  /** How many navigations without a known cause there had been when it began. Absent once its handler has started. */
  unattributedBefore?: number;
  hasSentForm?: boolean;
}

const STACK_TRACE_LIMIT = 200;

/**
 * Tells of each navigation away from this document, with the call that started it where that is known: its handler was
 * on the stack, also across `await`s, or it sent the form. A timer or a listener could be anybody's.
 * Returns what has to run each call.
 */
export function reportNavigations(
  source: Pick<DocumentSource, 'leaving'>,
  onNavigation: (callId?: number) => void,
  signal: AbortSignal,
): NonNullable<ServeOptions['around']> {
  // A call of another document or another agent can be on the stack too, and is numbered alike.
  const mark = `pagewire_${Math.random().toString(36).slice(2)}_call_`;
  const running = new Map<number, RunningCall>();
  const senders = new WeakMap<object, number>();
  let unattributedCount = 0;
  let isListening = false;
  let ancestorListeners: AbortController | undefined;

  const idOf = (matches: (call: RunningCall) => boolean): number | undefined =>
    [...running].find(([, call]) => matches(call))?.[0];

  function onNavigate({ destination, sourceElement }: Untyped): void {
    if (destination.sameDocument || !running.size) return;
    const id = callOnStack(mark) ?? senders.get(sourceElement?.form ?? sourceElement);
    if (id === undefined) unattributedCount++;
    onNavigation(id);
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
  function onActivated({ toolName, isTrusted }: Untyped): void {
    if (!isTrusted) return;
    const id = idOf(({ name, unattributedBefore }) => name === toolName && unattributedBefore !== undefined);
    const call = id !== undefined && running.get(id);
    if (!call) return;
    if (call.unattributedBefore !== unattributedCount) onNavigation(id);
    call.unattributedBefore = undefined;
  }

  function listen(): void {
    isListening = true;
    addEventListener('formdata', onFormData, { capture: true, signal });
    nativeRegistry()?.addEventListener('toolactivated', onActivated, { signal });
    attempt(() => (window as Untyped).navigation.addEventListener('navigate', onNavigate, { signal }));
  }

  /** A handler may send away any document above its own. A listener that stayed there would keep this one in memory. */
  function listenToAncestors(): void {
    ancestorListeners = new AbortController();
    const options = { signal: ancestorListeners.signal };
    addEventListener('pagehide', stopListeningToAncestors, options);
    for (let ancestor: Untyped = window.parent; ancestor; ancestor = ancestor !== ancestor.parent && ancestor.parent)
      attempt(() => ancestor.navigation.addEventListener('navigate', onNavigate, options));
  }

  function stopListeningToAncestors(): void {
    ancestorListeners?.abort();
    ancestorListeners = undefined;
  }

  return async ({ id, name }, work) => {
    if (!isListening) listen();
    if (!ancestorListeners && window.parent !== window) listenToAncestors();
    const call: RunningCall = { name, unattributedBefore: unattributedCount };
    const unloading = source.leaving();
    running.set(id, call);
    try {
      const outcome = await runWithStackMarker(mark + id, work);
      // A form's navigation begins a task later, and has to be known before the answer is.
      if (call.hasSentForm) await runUnlessAborted(unloading, () => sleep(0));
      return outcome;
    } finally {
      running.delete(id);
      if (!running.size) stopListeningToAncestors();
    }
  };
}

/** Runs `work` below a function whose name holds the call's id. A stack trace also names the functions that await. */
function runWithStackMarker(name: string, work: () => Promise<Outcome>): Promise<Outcome> {
  const mark = async (): Promise<Outcome> => await work();
  return Object.defineProperty(mark, 'name', { value: name })();
}

function callOnStack(mark: string): number | undefined {
  const { stackTraceLimit } = Error;
  Reflect.set(Error, 'stackTraceLimit', STACK_TRACE_LIMIT);
  const id = attempt(() => new RegExp(`${mark}(\\d+)`).exec(new Error().stack ?? '')?.[1]);
  Reflect.set(Error, 'stackTraceLimit', stackTraceLimit);
  return id ? Number(id) : undefined;
}
