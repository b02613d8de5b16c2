// Distinguishes the event-loop tasks that a step caused from those that the page runs by itself. The browser does not
// report this, and timing can't: steps follow each other so closely that one of the page's own timers nearly always
// fires during one. So while steps run, the scheduling functions are wrapped, and pass each task's cause on to the
// next.

import { MAX_NOTE_LENGTH } from '../../core/outcome.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import { MAX_AWAITED_TIMER_MS } from '../../core/step-effects.js';
import { SCRIPT_START_EVENT, type TaskCauseKind, type TaskTrackerMessage } from '../../core/task-tracker.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import { splitWords } from '../../util/text.js';
import type { Untyped } from '../registry/dialects.js';
import { proxyMethod } from '../registry/proxy-method.js';
import { watchFormValidation } from './invalid-form.js';
import { CurrentTaskCause } from './task-cause.js';
import {
  afterCallback,
  afterResponse,
  afterTimer,
  isLongChain,
  isRepeatedTimer,
  startChain,
  type TaskChain,
} from './task-chain.js';
import { hasResponseHandler, isEventStream, isKeptAlive, onBodyAccess, onPromiseUse } from './task-responses.js';
import { normalizeWhitespace } from './text.js';

type Wrapper = (call: (args: unknown[]) => Untyped, args: unknown[], self: Untyped) => unknown;

const INPUT_EVENTS =
  splitWords(`pointerdown mousedown pointerup mouseup click auxclick keydown keypress keyup beforeinput
  focusin focusout blur dragstart drop dragend touchstart touchend`);
/** pagewire's own script dispatches these for dates and some lists, so they count although they are not trusted. */
const VALUE_EVENTS = splitWords('input change');
const RELATED_EVENTS = splitWords(
  'pointerover pointermove mouseover mousemove dragenter dragover transitionend animationend',
);
const XHR_EVENTS = splitWords('readystatechange load error timeout abort loadend');
const BODY_METHODS = splitWords('json text blob arrayBuffer bytes formData');

/** Scheduling functions whose first argument is a callback. */
const SCHEDULERS = splitWords(
  'requestAnimationFrame requestIdleCallback Scheduler.postTask Document.startViewTransition',
);
/** Methods that return a promise. */
const PROMISES =
  splitWords(`ReadableStreamDefaultReader.read Blob.text Blob.arrayBuffer Clipboard.writeText SubtleCrypto.digest
  SubtleCrypto.encrypt SubtleCrypto.sign SubtleCrypto.importKey CookieStore.set CookieStore.get`);
/** Methods whose results arrive as events on objects that the tracker does not know. */
const UNFOLLOWED = splitWords(`postMessage History.back History.forward History.go Navigation.back Navigation.forward
  Navigation.traverseTo WebSocket.send Worker.postMessage BroadcastChannel.postMessage IDBFactory.open
  IDBDatabase.transaction FileReader.readAsDataURL FileReader.readAsText FileReader.readAsArrayBuffer Element.animate`);

/**
 * Runs in the page's main world while steps run, and reports which navigations, requests and errors the steps caused.
 */
export class TaskTracker {
  readonly #send: (message: TaskTrackerMessage) => void;
  readonly #cause: CurrentTaskCause;
  readonly #lifetime = new AbortController();
  /**
   * Rejections of `fetch`. They are not reported as errors even if unhandled: a failed request is judged by its method
   * and site.
   */
  readonly #requestErrors = new WeakSet<object>();
  /** The timers that steps have set, and that have neither run nor been cleared. */
  readonly #timers = new Set<unknown>();
  /** The callbacks of the page's own timers. One that a step merely sets again is still the page's own work. */
  readonly #pageCallbacks = new WeakSet<object>();
  /** How the running task follows from an input. It means nothing while the cause is `page`. */
  #chain = startChain();
  #isLoop = false;
  #lastRequestId = 0;
  #hasHadInput = navigator.userActivation?.isActive ?? true;

  constructor(send: (message: TaskTrackerMessage) => void) {
    this.#send = send;
    this.#cause = new CurrentTaskCause((cause) => send({ type: 'task', cause }));
    this.#followInput();
    this.#followCallbacks();
    this.#followTimers();
    this.#followRequests();
    this.#reportBodies();
    this.#excludeFirstFrame();
    this.#reportRoutes();
    this.#reportErrors();
    this.#reportRefusals();
    // The document may live on in the back/forward cache, where pagewire can't reach it.
    this.#listen(window, ['pagehide'], () => this.stop());
  }

  stop(): void {
    this.#cause.stop();
    this.#lifetime.abort();
  }

  #followInput(): void {
    const cause = this.#cause;
    this.#listen(window, INPUT_EVENTS, ({ isTrusted }) => isTrusted && this.#onInput());
    this.#listen(window, [...VALUE_EVENTS, SCRIPT_START_EVENT], () => this.#onInput());
    this.#listen(window, RELATED_EVENTS, ({ isTrusted }) => isTrusted && cause.raise('related'));
    // Input in a frame activates this document too, and takes the focus from it.
    this.#listen(window, ['blur'], ({ target }) => {
      this.#hasHadInput ||= target === window;
    });
    this.#listen(window, ['click'], (event) => {
      const link = event.composedPath().find((node: unknown) => node instanceof HTMLAnchorElement);
      if (!link || cause.current === 'page') return;
      if (link.protocol === 'javascript:') cause.hold();
      else this.#send({ type: 'destination', url: link.href });
    });
  }

  #onInput(): void {
    this.#hasHadInput = true;
    this.#cause.raise('step');
    this.#setChain(startChain());
  }

  #setChain(chain: TaskChain): void {
    this.#chain = chain;
    if (isLongChain(chain) === this.#isLoop || this.#lifetime.signal.aborted) return;
    this.#isLoop = !this.#isLoop;
    this.#send({ type: 'loop', isLoop: this.#isLoop });
  }

  /** Returns a callback that runs as a task with this cause. */
  #withCause(callback: unknown, cause: TaskCauseKind, chain: TaskChain, onRun?: () => void): unknown {
    if (typeof callback !== 'function') return callback;
    const enter = (): void => {
      this.#cause.enter(cause);
      if (cause === 'step') this.#setChain(chain);
      onRun?.();
    };
    return function (this: unknown, ...given: unknown[]): unknown {
      enter();
      return callback.apply(this, given);
    };
  }

  /** Returns a function that gives the current cause to the task in which a result arrives. */
  #resumer(advance: (chain: TaskChain) => TaskChain): () => void {
    const [{ current }, chain] = [this.#cause, advance(this.#chain)];
    return () => {
      this.#cause.raise(current);
      if (current === 'step') this.#setChain(chain);
    };
  }

  #followTimers(): void {
    const end = (id: Untyped): void => {
      if (this.#timers.delete(id) && !this.#lifetime.signal.aborted) this.#send({ type: 'timer-end', id });
    };
    this.#wrap('setTimeout', (call, [callback, ...rest]) => {
      const delayMs = Number(rest[0]) || 0;
      // A timer that is longer than a step's wait counts as the page's own, such as an idle timeout that each click
      // restarts.
      const cause = delayMs > MAX_TARGET_WAIT_MS ? 'page' : this.#cause.current;
      const chain = afterTimer(this.#chain, callback, delayMs);
      const id: Untyped = call([this.#withCause(callback, cause, chain, () => end(id)), ...rest]);
      if (cause === 'page' && typeof callback === 'function') this.#pageCallbacks.add(callback);
      const isRoutine = this.#pageCallbacks.has(Object(callback)) || isRepeatedTimer(this.#chain, callback, delayMs);
      if (cause !== 'step' || isRoutine || this.#isLoop || typeof id !== 'number') return id;
      this.#timers.add(id);
      this.#send({ type: 'timer', id, delayMs, isAwaited: delayMs <= MAX_AWAITED_TIMER_MS && !isLongChain(chain) });
      return id;
    });
    this.#wrap('clearTimeout', (call, args) => {
      end(args[0]);
      return call(args);
    });
    this.#wrap('setInterval', (call, [callback, ...rest]) => {
      const isOwn = this.#cause.current === 'page' || Number(rest[0]) > MAX_TARGET_WAIT_MS;
      return call([this.#withCause(callback, isOwn ? 'page' : 'related', this.#chain), ...rest]);
    });
  }

  #followCallbacks(): void {
    for (const name of SCHEDULERS)
      this.#wrap(name, (call, [callback, ...rest]) =>
        call([this.#withCause(callback, this.#cause.current, afterCallback(this.#chain)), ...rest]),
      );
    for (const name of PROMISES) this.#wrapInStep(name, (call, args) => this.#follow(call(args)));
    for (const name of UNFOLLOWED)
      this.#wrapInStep(name, (call, args) => {
        this.#send({ type: 'unfollowed', isSocket: name === 'WebSocket.send' });
        return call(args);
      });
    // React schedules its rendering with MessagePort messages.
    this.#wrapInStep('MessagePort.postMessage', (call, args) => {
      this.#cause.hold();
      return call(args);
    });
  }

  /**
   * Animation frame callbacks requested before the tracker started are not wrapped, and the browser may run them right
   * after an input event, while the cause is still `step`. An animation's `finish` event fires earlier in that frame,
   * so it is used to reset the cause.
   */
  #excludeFirstFrame(): void {
    // `new Animation()` is avoided, because pages define their own globals with that name.
    const animation = document.createElement('p').animate(null);
    this.#listen(animation, ['finish'], () => this.#cause.enter('page'));
    animation.finish();
  }

  #followRequests(): void {
    this.#wrapInStep('fetch', (call, args) => {
      const response = call(args);
      const followed = this.#follow(response, afterResponse, (error) => this.#requestErrors.add(Object(error)));
      if (followed === response) return response;
      const id = ++this.#lastRequestId;
      this.#send({ type: 'followed', id, isKeptAlive: attempt(() => isKeptAlive(args)), stack: currentStack() });
      return onPromiseUse(followed, () => this.#reportUse(id));
    });
    const listenedTo = new WeakSet<object>();
    this.#wrap('XMLHttpRequest.addEventListener', (call, args, request) => {
      if (request instanceof XMLHttpRequest && !/^(error|abort|timeout)$/.test(`${args[0]}`)) listenedTo.add(request);
      return call(args);
    });
    this.#wrapInStep('XMLHttpRequest.send', (call, args, request) => {
      this.#listen(request, XHR_EVENTS, this.#resumer(afterResponse));
      call(args);
      const id = ++this.#lastRequestId;
      this.#send({ type: 'followed', id, readsBody: true, stack: currentStack() });
      // A page may add its handlers after `send`.
      queueMicrotask(() => (listenedTo.has(request) || hasResponseHandler(request)) && this.#reportUse(id));
    });
  }

  #reportUse(id: number): void {
    if (!this.#lifetime.signal.aborted) this.#send({ type: 'used', id });
  }

  /** Reports reads of any cause, since a page that has kept a reference to `fetch` gets its response in a task of its own. */
  #reportBodies(): void {
    const report = (response: Response): void =>
      attempt(() =>
        this.#send({ type: 'body', url: response.url.slice(0, MAX_NOTE_LENGTH), isStream: isEventStream(response) }),
      );
    onBodyAccess(this.#lifetime.signal, report);
    for (const name of BODY_METHODS)
      this.#wrap(`Response.${name}`, (call, args, response) => {
        report(response);
        return this.#cause.current === 'page' ? call(args) : this.#follow(call(args));
      });
  }

  /**
   * Returns a promise whose callbacks run with the current cause. A promise that a library has added members to is left
   * alone.
   */
  #follow(promise: Untyped, advance = (chain: TaskChain) => chain, onError?: (error: unknown) => void): Untyped {
    if (!(promise instanceof Promise) || Object.keys(promise).some((key) => !key.startsWith('_'))) return promise;
    const resume = this.#resumer(advance);
    return promise.then(
      (value) => {
        resume();
        return value;
      },
      (error) => {
        resume();
        onError?.(error);
        throw error;
      },
    );
  }

  #reportRoutes(): void {
    const { navigation } = window as Untyped;
    let latest: { url: string; at: number } | undefined;
    this.#listen(navigation, ['navigate'], ({ destination, timeStamp }) => {
      latest = { url: destination.url, at: timeStamp };
      // A message that is sent later in this task is lost if the next page commits first. The user activation shows a
      // document's first input at once.
      const isFocusHere = document.hasFocus() && !(document.activeElement && 'contentWindow' in document.activeElement);
      if (!this.#hasHadInput && navigator.userActivation?.isActive && isFocusHere) this.#onInput();
    });
    // The page's own window listeners get these events before the tracker does, and may already have started a
    // navigation.
    const destinationSince = ({ timeStamp }: Event): string | undefined =>
      latest && latest.at >= timeStamp ? latest.url : undefined;
    this.#listen(window, ['keydown'], (event) => {
      const url = destinationSince(event);
      if (url && event.isTrusted) this.#send({ type: 'destination', url });
    });
    this.#listen(window, ['message'], (event) => {
      if (event.source !== window) this.#send({ type: 'message', url: destinationSince(event) });
    });
    this.#listen(navigation, ['currententrychange'], ({ from, navigationType }) => {
      const [before, now] = [from.url ?? location.href, location.href];
      // Replacing only the query or fragment, as pages do to record a filter or scroll position, is not a route change.
      const isSame = navigationType === 'replace' ? routeOf(before) === routeOf(now) : before === now;
      if (!isSame) this.#send({ type: 'route', url: now });
    });
  }

  #reportErrors(): void {
    const report = (thrown: unknown): void => {
      if (this.#requestErrors.has(Object(thrown))) return;
      this.#send({ type: 'error', text: errorMessage(thrown).slice(0, MAX_NOTE_LENGTH) });
    };
    // An error of another origin's script, such as an analytics listener, comes without its value and is left out.
    this.#listen(window, ['error'], (event) => {
      if (event instanceof ErrorEvent && event.error != null && this.#cause.current === 'step') report(event.error);
    });
    this.#listen(window, ['unhandledrejection'], ({ reason }) => this.#cause.wasQueuedByStep && report(reason));
  }

  #reportRefusals(): void {
    this.#listen(window, ['click'], (event) => {
      if (this.#cause.current !== 'step') return;
      watchFormValidation(
        event,
        this.#lifetime.signal,
        ({ labels, ariaLabel, placeholder, name, validationMessage }) => {
          const field = normalizeWhitespace(ariaLabel || labels?.[0]?.textContent || placeholder || name);
          const text = validationMessage.slice(0, MAX_NOTE_LENGTH);
          this.#send({ type: 'invalid', field: field.slice(0, MAX_NOTE_LENGTH), text });
        },
      );
    });
    for (const name of ['confirm', 'prompt'])
      this.#wrapInStep(name, (call, args) => {
        const answer = call(args);
        if ((answer === false || answer === null) && this.#cause.current === 'step') this.#send({ type: 'canceled' });
        return answer;
      });
  }

  #listen(target: EventTarget | undefined, types: string[], listener: (event: Untyped) => unknown): void {
    const options = { capture: true, passive: true, signal: this.#lifetime.signal };
    // The prototype's method is used, because that of an XMLHttpRequest is wrapped in order to see the page's listeners.
    const add = target instanceof XMLHttpRequest ? EventTarget.prototype.addEventListener : target?.addEventListener;
    for (const type of types) add?.call(target, type, (event) => void attempt(() => listener(event)), options);
  }

  /** Like `#wrap`, but calls from the page's own tasks pass through unchanged. */
  #wrapInStep(path: string, wrapper: Wrapper): void {
    this.#wrap(path, (call, args, self) => (this.#cause.current === 'page' ? call(args) : wrapper(call, args, self)));
  }

  /** Wraps a global function, or a method as in `Response.json`, until the tracker stops. */
  #wrap(path: string, wrapper: Wrapper): void {
    const [name = '', className] = path.split('.').reverse();
    const owner = className ? (window as Untyped)[className]?.prototype : window;
    const { signal } = this.#lifetime;
    const restore = proxyMethod(owner, name, (original, self, args) => {
      const call = (given: unknown[]): unknown => Reflect.apply(original, self, given);
      if (signal.aborted) return call(args);
      const { event } = window as Untyped;
      if (event?.isTrusted && event.type === 'keydown') this.#onInput();
      return wrapper(call, args, self);
    });
    signal.addEventListener('abort', restore);
  }
}

/** The page can replace `Error`, and the form of its stack traces. */
function currentStack(): string | undefined {
  return attempt(() => new Error().stack?.slice(0, MAX_NOTE_LENGTH));
}

/** A URL's path, including a fragment such as `#/orders` that a hash router uses as a path. */
function routeOf(url: string): string {
  const { pathname, hash } = new URL(url);
  return pathname + (/^#!?\/[^?]*/.exec(hash)?.[0] ?? '');
}
