import { MAX_LISTING_MS } from '../../core/tool-list.js';
import { FOLLOWED } from '../../injected/registry/dialects.js';
import { documentSource } from '../../injected/registry/document-source.js';
import { DOCUMENT_ID, onPost, post, serveWhileShown, warn } from '../../injected/windows.js';
import { connect, type RemoteSource } from '../../protocol/connect.js';
import { portChannel } from '../../protocol/ports.js';
import { attempt } from '../../util/ignore.js';
import { install } from '../polyfill/install.js';
import { mirror } from './mirror.js';

export interface FollowOptions {
  /** The origins whose tools are taken, whatever else the frame comes to show. */
  from: readonly string[];
  /** The frame gets no name that starts with one of these. */
  reserve?: readonly string[];
}

function readOrigins(urls: readonly string[]): string[] {
  return urls.map((url) => {
    const parsed = attempt(() => new URL(url).origin);
    if (!parsed || /^null|[*%]/.test(parsed)) throw new TypeError(`${url} is not an origin.`);
    return parsed;
  });
}

/** Offers this document's tools to its parent, if that has one of these origins. Returns the function that stops. */
export function offerTools({ to }: { to: readonly string[] }): () => void {
  const origins = readOrigins(to);
  if (parent === window) return () => {};
  const life = new AbortController();
  const { signal } = life;
  const source = documentSource({ frames: true, marksLostHints: true });
  const isTrusted = (event: MessageEvent): boolean => event.source === parent && origins.includes(event.origin);
  let unlink: (() => void) | undefined;

  function announce(): void {
    for (const origin of origins) post(parent, origin, 'here', DOCUMENT_ID);
  }

  onPost('ask', (event) => isTrusted(event) && announce(), signal);
  onPost(
    'link',
    (event, id) => {
      const [port] = event.ports;
      if (!isTrusted(event) || id !== DOCUMENT_ID || !port) return;
      unlink?.();
      unlink = serveWhileShown(source, port);
    },
    signal,
  );
  addEventListener('pageshow', announce, { signal });
  announce();
  return () => {
    life.abort();
    unlink?.();
    source.close();
  };
}

/** Registers the tools that a frame offers as this document's own. Returns the function that withdraws them and stops. */
export function followFrame(frame: HTMLIFrameElement, { from, reserve = [] }: FollowOptions): () => void {
  const origins = readOrigins(from);
  if (!install()) return () => {};
  const life = new AbortController();
  const { signal } = life;
  let linkedId: unknown;
  let remote: RemoteSource | undefined;
  let silence: ReturnType<typeof setTimeout> | undefined;

  const unlink = (): void => remote?.close();

  /** A document says goodbye as it goes. Should that get lost, the next one's silence tells the same. */
  function ask(): void {
    clearTimeout(silence);
    silence = setTimeout(unlink, MAX_LISTING_MS);
    post(frame.contentWindow, '*', 'ask');
  }

  onPost(
    'here',
    ({ source, origin }, id) => {
      if (!source || source !== frame.contentWindow || !origins.includes(origin)) return;
      clearTimeout(silence);
      if (id === linkedId) return;
      unlink();
      linkedId = id;
      const { port1, port2 } = new MessageChannel();
      remote = connect(portChannel(port1), {
        onEnd(fault) {
          linkedId = undefined;
          if (fault) warn(fault);
        },
      });
      mirror(remote, reserve);
      post(source, origin, 'link', id, port2);
    },
    signal,
  );
  Object.assign(frame, { [FOLLOWED]: true }).addEventListener('load', ask, { signal });
  ask();
  return () => {
    life.abort();
    clearTimeout(silence);
    unlink();
  };
}
