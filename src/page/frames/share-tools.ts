import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { FOLLOWED_FRAME_MARK } from '../../injected/registry/dialects.js';
import { createDocumentSource } from '../../injected/registry/document-source.js';
import {
  DOCUMENT_ID,
  onWindowMessage,
  postWindowMessage,
  serveUntilPageHide,
  warnInConsole,
} from '../../injected/window-messages.js';
import { connectToolSource, type RemoteSource } from '../../protocol/connect.js';
import { messagePortChannel } from '../../protocol/message-port.js';
import { attempt } from '../../util/ignore.js';
import { install } from '../polyfill/install.js';
import { mirrorTools } from './mirror.js';

/** The options of `followFrame`: whose tools to accept, and under which names. */
export interface FollowOptions {
  /** The origins whose tools are accepted. Tools of any other origin that the frame navigates to are ignored. */
  from: readonly string[];
  /** Name prefixes that the frame may not use. Its tools with such a name are skipped. */
  reserve?: readonly string[];
}

function readOrigins(urls: readonly string[]): string[] {
  return urls.map((url) => {
    const parsed = attempt(() => new URL(url).origin);
    if (!parsed || /^null|[*%]/.test(parsed)) throw new TypeError(`${url} is not an origin.`);
    return parsed;
  });
}

/**
 * Offers this frame's tools to its parent document, if the parent has one of these origins. Returns the function that
 * stops.
 */
export function offerTools({ to }: { to: readonly string[] }): () => void {
  const origins = readOrigins(to);
  if (parent === window) return () => {};
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const source = createDocumentSource({ frames: true, marksLostHints: true });
  const isTrusted = (event: MessageEvent): boolean => event.source === parent && origins.includes(event.origin);
  let unlink: (() => void) | undefined;

  function announce(): void {
    for (const origin of origins) postWindowMessage(parent, origin, 'here', DOCUMENT_ID);
  }

  onWindowMessage('ask', (event) => isTrusted(event) && announce(), signal);
  onWindowMessage(
    'link',
    (event, id) => {
      const [port] = event.ports;
      if (!isTrusted(event) || id !== DOCUMENT_ID || !port) return;
      unlink?.();
      unlink = serveUntilPageHide(source, port);
    },
    signal,
  );
  addEventListener('pageshow', announce, { signal });
  announce();
  return () => {
    lifetime.abort();
    unlink?.();
    source.close();
  };
}

/**
 * Registers the tools that an iframe offers with `offerTools` as this document's own. Returns the function that
 * withdraws them and stops.
 */
export function followFrame(frame: HTMLIFrameElement, { from, reserve = [] }: FollowOptions): () => void {
  const origins = readOrigins(from);
  if (!install()) return () => {};
  const lifetime = new AbortController();
  const { signal } = lifetime;
  let linkedId: unknown;
  let remote: RemoteSource | undefined;
  let replyTimer: ReturnType<typeof setTimeout> | undefined;

  const unlink = (): void => remote?.close();

  /** Asks the frame to announce itself. If no reply comes, the linked document has unloaded and its `bye` was lost. */
  function ask(): void {
    clearTimeout(replyTimer);
    replyTimer = setTimeout(unlink, MAX_LISTING_MS);
    postWindowMessage(frame.contentWindow, '*', 'ask');
  }

  onWindowMessage(
    'here',
    ({ source, origin }, id) => {
      if (!source || source !== frame.contentWindow || !origins.includes(origin)) return;
      clearTimeout(replyTimer);
      if (id === linkedId) return;
      unlink();
      linkedId = id;
      const { port1, port2 } = new MessageChannel();
      remote = connectToolSource(messagePortChannel(port1), {
        onEnd(fault) {
          linkedId = undefined;
          if (fault) warnInConsole(fault);
        },
      });
      mirrorTools(remote, reserve);
      postWindowMessage(source, origin, 'link', id, port2);
    },
    signal,
  );
  Object.assign(frame, { [FOLLOWED_FRAME_MARK]: true }).addEventListener('load', ask, { signal });
  ask();
  return () => {
    lifetime.abort();
    clearTimeout(replyTimer);
    unlink();
  };
}
