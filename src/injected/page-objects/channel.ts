// Synchronous requests from pagewire's isolated world to its script in the page's own world. They are events on a node
// that is in no tree, so that the page's listeners don't get them.
import { attempt } from '../../util/ignore.js';
import type { EditorCommand } from './editor-model.js';

/** The characters of one reply. The page can tamper with its own world, so a reply may be anything. */
const MAX_REPLY_LENGTH = 16_777_216;

/** What the page's own world can be asked. Arguments and results are JSON. */
export interface MainWorldRequests {
  /** An `EditorContent`. An editor's key is its position among all that `addEditors` was given. */
  readEditor(key: number): unknown;
  /** Whether the command ran. */
  commandEditor(key: number, command: EditorCommand): unknown;
  /** The ARIA values of one handle of a jQuery UI slider, which has its key among the editors. */
  readSlider(key: number, index: number): unknown;
  /** An `AriaValues`. */
  readInternals(key: number): unknown;
  /**
   * Sets or removes custom states that spell the key of each `ElementInternals` in binary, since no property leads from
   * it to its element. Returns the number of bits.
   */
  showInternalsKeys(isShown: boolean): unknown;
}

/** The custom state for one bit of a key. */
export function stateOfBit(bit: number): string {
  return `pagewire-${bit}`;
}

let channel: Node | undefined;

/** The node that carries the requests. The driver hands it to `serveRequests` in the page's own world. */
export function openChannel(): Node {
  channel ??= new Comment();
  return channel;
}

/** Asks the page's own world. The result is untrusted, and undefined if there is no answer. */
export function askMainWorld<Name extends keyof MainWorldRequests>(
  name: Name,
  ...args: Parameters<MainWorldRequests[Name]>
): unknown {
  let reply: unknown;
  const listen = (event: Event): void => {
    reply = (event as CustomEvent).detail;
  };
  channel?.addEventListener('reply', listen);
  channel?.dispatchEvent(new CustomEvent('request', { detail: JSON.stringify([name, ...args]) }));
  channel?.removeEventListener('reply', listen);
  return attempt(() => (typeof reply === 'string' && reply.length <= MAX_REPLY_LENGTH ? JSON.parse(reply) : undefined));
}

/** Answers the requests on a channel. Call it in the page's own world. */
export function serveRequests(node: Node, requests: MainWorldRequests): void {
  node.addEventListener('request', (event) =>
    attempt(() => {
      const [name, first, second] = JSON.parse((event as CustomEvent).detail) as [
        keyof MainWorldRequests,
        never,
        never,
      ];
      node.dispatchEvent(new CustomEvent('reply', { detail: JSON.stringify(requests[name](first, second)) }));
    }),
  );
}
