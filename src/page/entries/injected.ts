// The entry of the bundle that pagewire runs in pages over CDP. Loading it changes nothing in the page.
import { messageOf, type PagewireError } from '../../core/errors.js';
import type { JsonObject } from '../../core/tool.js';
import { diagnose } from '../reading/diagnosis.js';
import { nativeRegistry } from '../reading/dialects.js';
import { type DocumentSource, documentSource } from '../reading/document-source.js';

export { installBareAlias } from '../polyfill/bare-alias.js';
export { watchRefusals } from '../reading/diagnosis.js';
export { keepNativeHints } from '../reading/native-details.js';

/** What the browser source calls through its handle. Every answer is JSON text. */
export interface Port {
  /** Answers once the document's state differs from that version. */
  next(known: number): Promise<string>;
  /** Reads the registries now. The native one is slow to list, and is spared if it gave `nativeCount` tools last. */
  refresh(nativeCount: number): Promise<string>;
  call(id: number, name: string, input: string): Promise<string>;
  /** Keeps a long answer back and tells only its size, for a caller that has likely overheard it already. */
  callAndHold(id: number, name: string, input: string): Promise<string>;
  take(id: number): string | undefined;
  /** Aborts a call, or drops its held answer. */
  cancel(id: number): void;
  close(): void;
}

const LOOK_MS = 500;
const LONG_ANSWER = 32_768;
/** A port that nobody has asked for this many looks stops reading, so a tab that pagewire has left is left in peace. */
const LEASE_LOOKS = 60;

/**
 * Finds the copy of this bundle that ran before the page's own scripts, and so has the real JSON and Promise.
 * They meet through an event with a secret name, which leaves nothing for the page to see.
 */
export function portOpener(key: string): typeof openPort {
  const meeting = new CustomEvent<{ open?: typeof openPort }>(key, { detail: {} });
  dispatchEvent(meeting);
  if (meeting.detail.open) return meeting.detail.open;
  addEventListener(key, (event) => Object.assign((event as CustomEvent).detail, { open: openPort }));
  return openPort;
}

function openPort(diagnoses: boolean): Port {
  const calls = new Map<number, AbortController>();
  const held = new Map<number, string>();
  let running: { source: DocumentSource; stop(): void } | undefined;
  let [version, activations, looks] = [1, 0, 0];
  let isListNew = false;
  let { title } = document;
  let wake = (): void => {};

  function changed(): void {
    version++;
    wake();
  }

  function onActive({ isTrusted }: Event): void {
    if (!isTrusted || document.hidden) return;
    activations++;
    changed();
  }

  function look(): void {
    if (title !== document.title) {
      title = document.title;
      changed();
    }
    if (++looks === LEASE_LOOKS) wake();
    if (looks > 2 * LEASE_LOOKS) running?.stop();
  }

  function source(): DocumentSource {
    looks = 0;
    if (running) return running.source;
    const started = documentSource(diagnoses ? { diagnose } : {});
    started.onChange(() => {
      isListNew = true;
      changed();
    });
    const life = new AbortController();
    for (const type of ['focus', 'visibilitychange']) addEventListener(type, onActive, { signal: life.signal });
    const timer = setInterval(look, LOOK_MS);
    const stop = (): void => {
      running = undefined;
      started.close();
      life.abort();
      clearInterval(timer);
    };
    running = { source: started, stop };
    return started;
  }

  function state(): string {
    const { tools, problems } = source();
    const status = (performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined)
      ?.responseStatus;
    const listing = isListNew && { tools: tools(), problems: problems() };
    isListNew = false;
    const lacksApi = isSecureContext && !nativeRegistry();
    return JSON.stringify({ version, title: document.title, activations, status, lacksApi, ...listing });
  }

  async function call(id: number, name: string, input: string, holdFrom: number): Promise<string> {
    const stop = new AbortController();
    calls.set(id, stop);
    try {
      const outcome = await source().call(name, JSON.parse(input) as JsonObject, stop.signal);
      const answer = JSON.stringify({ outcome });
      if (answer.length < holdFrom) return answer;
      held.set(id, answer);
      return JSON.stringify({ held: answer.length, type: typeof outcome.output });
    } catch (error) {
      // The page library throws errors of its own copy of the class.
      return JSON.stringify({ code: (error as PagewireError)?.code, message: messageOf(error) });
    } finally {
      calls.delete(id);
    }
  }

  return {
    async next(known) {
      source();
      if (version <= known)
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      return state();
    },
    async refresh(nativeCount) {
      const { refresh, tools } = source();
      await refresh();
      if (tools().filter(({ via }) => via === 'native' || via === 'form').length !== nativeCount)
        await refresh({ all: true });
      return state();
    },
    call: (id, name, input) => call(id, name, input, Infinity),
    callAndHold: (id, name, input) => call(id, name, input, LONG_ANSWER),
    take(id) {
      const answer = held.get(id);
      held.delete(id);
      return answer;
    },
    cancel(id) {
      calls.get(id)?.abort();
      held.delete(id);
    },
    close: () => running?.stop(),
  };
}
