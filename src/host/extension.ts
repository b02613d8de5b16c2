import { findCurrentTarget } from '../hub/prepared-call.js';
import type { ExtensionConnection } from '../sources/extension/connection.js';
import { ExtensionSource } from '../sources/extension/source.js';
import { createThrottledTask } from '../util/throttled-task.js';
import type { HostContext } from './host-context.js';

/** Adds the browser extension to a host: its tabs go to the hub, and the hub's approval requests go to its user. */
export function addExtension({ hub, options, warn, onClose }: HostContext): ExtensionSource {
  const { consents, registry } = hub;
  const onAnswer = (id: string, allow: boolean): void => void consents.answer(id, allow);
  const extension = new ExtensionSource(registry, { warn, onAnswer }, options.navigationTimeoutMs);
  const asked = new WeakMap<ExtensionConnection, Set<string>>();
  let stopWatching: (() => void) | undefined;

  function forwardQuestions(): void {
    const waiting = consents.pending();
    for (const link of extension.links()) {
      const own = waiting.filter(({ id }) => extension.mayAnswer(link, consents.callOf(id)?.page));
      const [earlier = new Set<string>(), ids] = [asked.get(link), new Set(own.map(({ id }) => id))];
      asked.set(link, ids);
      for (const id of earlier) if (!ids.has(id)) link.send({ type: 'question-gone', id });
      for (const request of own) if (!earlier.has(request.id)) link.send({ type: 'question', id: request.id, request });
    }
  }

  function withdrawStaleRequests(): void {
    for (const { id, dialog } of consents.pending()) {
      // The request for a dialog is withdrawn when the dialog closes.
      if (dialog !== undefined) continue;
      const call = consents.callOf(id);
      if (call?.page.kind === 'extension' && !findCurrentTarget(registry, call)) consents.withdraw(id);
    }
  }

  // Not at once, since the registry may be in the middle of a change.
  registry.onChange(createThrottledTask(withdrawStaleRequests).request);
  let wasLinked = false;
  const stopListening = extension.onChange(() => {
    const isLinked = extension.links().length > 0;
    if (isLinked !== wasLinked) warn(`The extension is ${isLinked ? 'connected' : 'disconnected'}.`);
    wasLinked = isLinked;
    stopWatching?.();
    stopWatching = extension.hasBrowser ? consents.watch(forwardQuestions) : undefined;
    forwardQuestions();
  });
  onClose(stopListening);
  onClose(() => extension.close());
  return extension;
}
