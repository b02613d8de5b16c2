/**
 * Calls `onEnd` when the page's listeners have had an event, while its default can still be prevented. `preventedAt` is
 * where the page did so itself. Call it from a capturing listener of the window. Preventing the default there would not
 * do, since libraries pass over such events. `onEnd` is not called if the page uses `stopImmediatePropagation`.
 */
export function afterPageListeners(
  event: Event,
  signal: AbortSignal,
  onEnd: (preventedAt: EventTarget | undefined) => void,
): void {
  const ended = new AbortController();
  let preventedAt: EventTarget | undefined;
  const listenerFor = (node: EventTarget, capture: boolean) => (seen: Event) => {
    if (seen !== event) return;
    if (event.defaultPrevented) preventedAt ??= node;
    if (!event.cancelBubble && (capture || node !== window)) return;
    ended.abort();
    onEnd(preventedAt);
  };
  const lifetime = AbortSignal.any([signal, ended.signal]);
  // A listener that is added now runs after those that the page has on the same node.
  for (const node of event.composedPath())
    for (const capture of [true, false])
      EventTarget.prototype.addEventListener.call(node, event.type, listenerFor(node, capture), {
        capture,
        signal: lifetime,
      });
}
