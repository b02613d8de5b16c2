import type { Outcome } from '../../core/tool.js';
import type { ServeOptions } from '../../protocol/serve.js';
import { attempt } from '../../util/ignore.js';
import { runUnlessAborted, sleep } from '../../util/waiting.js';
import { nativeRegistry, type Untyped } from '../registry/dialects.js';
import type { DocumentSource } from '../registry/document-source.js';

interface RunningCall {
  name: string;
  /** The count of unattributed navigations when the call began. Undefined once its handler has started. */
  unattributedBefore?: number;
  hasSentForm?: boolean;
}

const STACK_TRACE_LIMIT = 200;

/**
 * Reports each navigation away from this document during a call, with the id of the call that caused it if that is
 * known: the call's handler was on the stack (including across `await`), or the call submitted the form. A navigation
 * from a timer or a listener can't be attributed. Returns the wrapper through which each call must run.
 */
export function reportNavigations(
  source: Pick<DocumentSource, 'unloadSignal'>,
  onNavigation: (callId?: number) => void,
  signal: AbortSignal,
): NonNullable<ServeOptions['around']> {
  // The marker is random, because a call of another document or agent can be on the stack too, with the same id.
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

  /**
   * The native registry runs a handler on a new stack, and fires this right after. So a navigation since the call began
   * is this call's.
   */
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

  /**
   * A handler may navigate any ancestor. The listeners are removed after the calls, or they would keep this document in
   * memory.
   */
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
    const unloading = source.unloadSignal();
    running.set(id, call);
    try {
      const outcome = await runWithStackMarker(mark + id, work);
      // A form's navigation starts one task later, and must be reported before the result.
      if (call.hasSentForm) await runUnlessAborted(unloading, () => sleep(0));
      return outcome;
    } finally {
      running.delete(id);
      if (!running.size) stopListeningToAncestors();
    }
  };
}

/** Runs `work` under a function whose name contains the call's id. Async stack traces include awaiting functions. */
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
