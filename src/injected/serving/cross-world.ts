// The way between a page's own world and the extension's. The page can use it too, and reaches only its own tools by it.

/** Packets of `Channels`. An empty one going `in` ends all channels, and one coming `out` says that the reader is ready. */
type Direction = 'in' | 'out' | 'knock';

// Unlike the window, this keeps its listeners through document.open(). The page may replace the globals later.
const eventTarget = performance;
const dispatch = eventTarget.dispatchEvent.bind(eventTarget);
const Message = CustomEvent;

/** Says whether somebody has taken it. */
export function sendAcrossWorlds(direction: Direction, packet = ''): boolean {
  return !dispatch(new Message(`pagewire-extension-${direction}`, { detail: packet, cancelable: true }));
}

export function onCrossWorldPacket(
  direction: Direction,
  listener: (packet: string) => void,
  signal?: AbortSignal,
): void {
  function take(event: Event): void {
    const { detail } = event as CustomEvent;
    event.preventDefault();
    if (typeof detail === 'string') listener(detail);
  }
  eventTarget.addEventListener(`pagewire-extension-${direction}`, take, { signal });
}
