// Distinguishes the event-loop tasks that a step caused from those that the page runs by itself. The browser does not
// report this, and timing can't: steps follow each other so closely that one of the page's own timers nearly always
// fires during one. So while steps run, the scheduling functions are wrapped, and pass each task's cause on to the
// next.

import { MAX_NOTE_LENGTH } from '../../core/outcome.js';
import { MAX_TARGET_WAIT_MS } from '../../core/step.js';
import type { TaskCauseKind, TaskTrackerMessage } from '../../core/task-tracker.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import { splitWords } from '../../util/text.js';
import type { Untyped } from '../registry/dialects.js';
import { proxyMethod } from '../registry/proxy-method.js';
import { watchFormValidation } from './invalid-form.js';
import { CurrentTaskCause } from './task-cause.js';
import { normalizeWhitespace } from './text.js';

type Wrapper = (call: (args: unknown[]) => Untyped, args: unknown[], self: Untyped) => unknown;

const INPUT_EVENTS =
  splitWords(`pointerdown mousedown pointerup mouseup click auxclick keydown keypress keyup beforeinput
  focusin focusout blur dragstart drop dragend`);
/** pagewire's own script dispatches these for dates and some lists, so they count although they are not trusted. */
const VALUE_EVENTS = splitWords('input change');
const RELATED_EVENTS = splitWords(
  'pointerover pointermove mouseover mousemove dragenter dragover transitionend animationend',
);
const XHR_EVENTS = splitWords('readystatechange load error timeout abort loadend');

/** Scheduling functions whose first argument is a callback. */
const SCHEDULERS = splitWords(
  'requestAnimationFrame requestIdleCallback Scheduler.postTask Document.startViewTransition',
);
/** Methods that return a promise. */
const PROMISES = splitWords(`Response.json Response.text Response.blob Response.arrayBuffer Response.formData
  ReadableStreamDefaultReader.read Blob.text Blob.arrayBuffer Clipboard.writeText SubtleCrypto.digest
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

  constructor(send: (message: TaskTrackerMessage) => void) {
    this.#send = send;
    this.#cause = new CurrentTaskCause((cause) => send({ type: 'task', cause }));
    this.#followInput();
    this.#followCallbacks();
    this.#followRequests();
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
    this.#listen(window, INPUT_EVENTS, ({ isTrusted }) => isTrusted && cause.raise('step'));
    this.#listen(window, VALUE_EVENTS, () => cause.raise('step'));
    this.#listen(window, RELATED_EVENTS, ({ isTrusted }) => isTrusted && cause.raise('related'));
    this.#listen(window, ['click'], (event) => {
      const link = event.composedPath().find((node: unknown) => node instanceof HTMLAnchorElement);
      if (!link || cause.current === 'page') return;
      if (link.protocol === 'javascript:') cause.hold();
      else this.#send({ type: 'destination', url: link.href });
    });
  }

  #followCallbacks(): void {
    const schedule = (call: Parameters<Wrapper>[0], [callback, ...rest]: unknown[], cause: TaskCauseKind): unknown => {
      if (typeof callback !== 'function') return call([callback, ...rest]);
      const enter = (): void => this.#cause.enter(cause);
      const wrapped = function (this: unknown, ...given: unknown[]): unknown {
        enter();
        return callback.apply(this, given);
      };
      return call([wrapped, ...rest]);
    };
    for (const name of SCHEDULERS) this.#wrap(name, (call, args) => schedule(call, args, this.#cause.current));
    this.#wrap('setTimeout', (call, args) => {
      const delayMs = Number(args[1]) || 0;
      // A timer that is longer than a step's wait counts as the page's own, such as an idle timeout that each click
      // restarts.
      const cause = delayMs > MAX_TARGET_WAIT_MS ? 'page' : this.#cause.current;
      if (cause === 'step') this.#send({ type: 'timer', delayMs });
      return schedule(call, args, cause);
    });
    this.#wrap('setInterval', (call, args) => {
      const isOwn = this.#cause.current === 'page' || Number(args[1]) > MAX_TARGET_WAIT_MS;
      return schedule(call, args, isOwn ? 'page' : 'related');
    });
    for (const name of PROMISES) this.#wrapInStep(name, (call, args) => this.#follow(call(args)));
    for (const name of UNFOLLOWED)
      this.#wrapInStep(name, (call, args) => {
        this.#send({ type: 'unfollowed' });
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
      const followed = this.#follow(response, (error) => this.#requestErrors.add(Object(error)));
      if (followed !== response) this.#send({ type: 'followed' });
      return followed;
    });
    this.#wrapInStep('XMLHttpRequest.send', (call, args, request) => {
      const { current } = this.#cause;
      this.#listen(request, XHR_EVENTS, () => this.#cause.raise(current));
      call(args);
      this.#send({ type: 'followed' });
    });
  }

  /**
   * Returns a promise whose callbacks run with the current cause. A promise that a library has added members to is left
   * alone.
   */
  #follow(promise: Untyped, onError?: (error: unknown) => void): unknown {
    if (!(promise instanceof Promise) || Object.keys(promise).some((key) => !key.startsWith('_'))) return promise;
    const { current } = this.#cause;
    return promise.then(
      (value) => {
        this.#cause.raise(current);
        return value;
      },
      (error) => {
        this.#cause.raise(current);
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
    for (const type of types) target?.addEventListener(type, (event) => void attempt(() => listener(event)), options);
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
      if (event?.isTrusted && event.type === 'keydown') this.#cause.raise('step');
      return wrapper(call, args, self);
    });
    signal.addEventListener('abort', restore);
  }
}

/** A URL's path, including a fragment such as `#/orders` that a hash router uses as a path. */
function routeOf(url: string): string {
  const { pathname, hash } = new URL(url);
  return pathname + (/^#!?\/[^?]*/.exec(hash)?.[0] ?? '');
}
