import { messageOf, type PagewireError } from '../core/errors.js';
import { isObject, type JsonObject, type ToolSource } from '../core/tool.js';
import { type Channel, openSession, type Session } from './session.js';

/** Offers a source to the far end. When the session ends, its calls are canceled and nothing is left listening. */
export function serve(source: ToolSource, channel: Channel, onEnd?: (fault?: string) => void): Session {
  const running = new Map<unknown, AbortController>();

  async function run(id: unknown, name: string, input: JsonObject): Promise<void> {
    const stop = new AbortController();
    running.set(id, stop);
    try {
      session.send('result', { id, outcome: await source.call(name, input, stop.signal) });
    } catch (error) {
      session.send('result', { id, code: (error as PagewireError)?.code, message: messageOf(error) });
    }
    running.delete(id);
  }

  const session = openSession(
    channel,
    (message) => {
      const { type, id, name, input } = message;
      if (type === 'cancel') running.get(id)?.abort();
      if (type !== 'call') return;
      if (typeof id !== 'number' || running.has(id) || typeof name !== 'string' || !isObject(input)) throw message;
      void run(id, name, input);
    },
    (fault) => {
      stopListening();
      for (const stop of running.values()) stop.abort();
      onEnd?.(fault);
    },
  );
  const announce = (): void => session.send('tools', { tools: source.tools(), problems: source.problems?.() });
  const stopListening = source.onChange(announce);
  announce();
  return session;
}
