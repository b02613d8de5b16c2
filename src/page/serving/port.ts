import type { JsonObject } from '../../core/tool.js';
import { diagnose } from '../../injected/registry/diagnosis.js';
import { nativeRegistry } from '../../injected/registry/dialects.js';
import { documentSource } from '../../injected/registry/document-source.js';
import { linkedData } from '../../injected/registry/linked-data.js';
import { serve } from '../../protocol/serve.js';
import { attempt } from '../../util/ignore.js';
import { followDepartures } from './departures.js';
import { createMailbox, type Mailbox } from './mailbox.js';

/** What the CDP source holds a handle to. */
export type Port = Pick<Mailbox, 'exchange'>;

const LOOK_MS = 500;
/** How often to find out whether pagewire is still there, so that a tab which it has left is left in peace. */
const LOOKS_PER_LEASE = 60;

/** Serves this document over CDP: the wire's messages, and in `page` messages what only the document can tell. */
export function openPort(diagnoses: boolean): Port {
  const mailbox = createMailbox();
  const source = documentSource({ marksLostHints: true, explains: true, diagnose: diagnoses ? diagnose : undefined });
  const life = new AbortController();
  const { signal } = life;
  let timer: ReturnType<typeof setInterval> | undefined;
  let [activations, looks] = [0, 0];
  let described = '';

  function describe(): void {
    const navigation = attempt(() => performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming);
    const lacksApi = isSecureContext && !nativeRegistry();
    const facts = { title: document.title, activations, status: navigation?.responseStatus, lacksApi };
    const text = JSON.stringify(facts);
    if (text === described) return;
    described = text;
    session.send('page', facts);
  }

  function onActive({ isTrusted }: Event): void {
    if (!isTrusted || document.hidden || !timer) return;
    activations++;
    describe();
  }

  function look(): void {
    if (mailbox.isAwaited()) describe();
    else rest();
    if (++looks % LOOKS_PER_LEASE === 0) mailbox.release();
  }

  function rest(): void {
    clearInterval(timer);
    timer = undefined;
    source.keepReading(false);
  }

  /** The native registry is slow to list, and is spared unless it gave last another number than the browser has counted. */
  async function refresh({ nativeCount }: JsonObject): Promise<void> {
    await source.refresh();
    const natives = source.tools().filter(({ via }) => via === 'native' || via === 'form');
    if (nativeCount !== undefined && nativeCount !== natives.length) await source.refresh({ all: true });
    describe();
  }

  const session = serve(source, mailbox, {
    around: followDepartures(source, (id) => session.send('leaving', { id }), signal),
    signs: source.signs,
    refresh,
    linkedData,
    isFromHub: true,
    onEnd() {
      rest();
      life.abort();
      source.close();
    },
  });
  for (const type of ['focus', 'visibilitychange']) addEventListener(type, onActive, { signal });
  describe();
  // Until pagewire has come for the first time, it may have changed its mind.
  rest();
  return {
    exchange(batch) {
      if (!signal.aborted) timer ??= setInterval(look, LOOK_MS);
      source.keepReading(true);
      return mailbox.exchange(batch);
    },
  };
}
