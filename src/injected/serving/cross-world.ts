// Passes packets between the page's main world and the extension's isolated world as DOM events. The page can send them
// too, but reaches only its own tools that way.

/**
 * `in` and `out` carry `ChannelMultiplexer` packets to and from the main world. An empty `in` closes all channels, and
 * an empty `out` says that the main world is ready. `knock` asks whether a copy of the script is already running.
 */
type Direction = 'in' | 'out' | 'knock';

// Unlike the window, `performance` keeps its listeners across `document.open()`. The globals are saved because the page
// may replace them.
const eventTarget = performance;
const dispatch = eventTarget.dispatchEvent.bind(eventTarget);
const Message = CustomEvent;

/**
 * Sends a packet between the page's main world and the extension's isolated world. Returns whether a listener received
 * it.
 */
export function sendAcrossWorlds(direction: Direction, packet = ''): boolean {
  return !dispatch(new Message(`pagewire-extension-${direction}`, { detail: packet, cancelable: true }));
}

/** Listens for the packets that `sendAcrossWorlds` sends in one direction. */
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
