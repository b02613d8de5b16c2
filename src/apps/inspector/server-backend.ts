import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Inspection } from '../../check/inspection.js';
import { logIgnored } from '../../util/ignore.js';
import type { InspectorBackend } from './backend.js';

const TOKEN_KEY = 'pagewire.token';
const RETRY_MS = 1000;

/** The inspector's backend for the pagewire server that serves this page. */
export function createServerBackend(): InspectorBackend {
  const { title } = document;
  let reconnect = (): void => {};

  function unlock(token: string): void {
    sessionStorage.setItem(TOKEN_KEY, token.trim());
    reconnect();
  }

  /** Removes the link's token from the URL at once, where the history, and agents that list tabs, would see it. */
  function takeTokenFromLink(): void {
    const token = new URLSearchParams(location.hash.slice(1)).get('token');
    if (!token) return;
    history.replaceState(null, '', location.pathname);
    unlock(token);
  }

  function send(method: string, path: string, body?: object, signal?: AbortSignal): Promise<Response> {
    // A token with characters that a header can't carry is wrong anyway, and gets the usual refusal.
    const token = sessionStorage.getItem(TOKEN_KEY)?.replace(/[^ -~]/g, '?') ?? '';
    return fetch(path, { method, signal, body: JSON.stringify(body), headers: { authorization: `Bearer ${token}` } });
  }

  async function request(...parts: Parameters<typeof send>): Promise<Response> {
    const response = await send(...parts);
    if (!response.ok) throw new Error((await response.json()).message);
    return response;
  }

  const watch: InspectorBackend['watch'] = (onUpdate, onConnection) => {
    let attempt = new AbortController();

    function take(update: Partial<Inspection>): void {
      // The person is usually in another tab when a call needs approval, so the title shows the count.
      if (update.consents) document.title = update.consents.length ? `(${update.consents.length}) ${title}` : title;
      onUpdate(update);
    }

    async function follow(signal: AbortSignal): Promise<void> {
      try {
        const { status, ok, body } = await send('GET', '/inspector/updates', undefined, signal);
        if (status === 401) return onConnection('locked');
        if (ok) onConnection('live');
        const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
        await events?.pipeTo(new WritableStream({ write: ({ data }) => take(JSON.parse(data)) }));
      } catch (error) {
        // However the stream ended, it is tried again below.
        logIgnored(error);
      }
      if (signal.aborted) return;
      onConnection('lost');
      setTimeout(follow, RETRY_MS, signal);
    }

    reconnect = () => {
      attempt.abort();
      attempt = new AbortController();
      void follow(attempt.signal);
    };
    reconnect();
    return () => attempt.abort();
  };

  takeTokenFromLink();
  addEventListener('hashchange', takeTokenFromLink);
  return {
    watch,
    call: async (ref, input, signal) => (await request('POST', '/inspector/calls', { ref, input }, signal)).json(),
    server: {
      unlock,
      open: (url) => request('POST', '/webmcp/pages', { url }),
      close: (pageId) => request('DELETE', `/webmcp/pages/${pageId}`),
      access: async (body, signal) => (await request('POST', '/inspector/access', body, signal)).json(),
      callFormTool: async (body, signal) => (await request('POST', '/inspector/form-calls', body, signal)).json(),
      answer: (id, allow) => request('POST', '/inspector/answers', { id, allow }),
    },
  };
}
