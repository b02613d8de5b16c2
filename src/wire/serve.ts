import { messageOf, type PagewireError } from '../core/errors.js';
import { faultsOf } from '../core/faults.js';
import { Running } from '../core/requests.js';
import { isObject, type JsonObject, type Outcome, type ToolSource } from '../core/tool.js';
import { type Channel, openSession, type Session } from './session.js';

export interface ServeOptions {
  onEnd?(fault?: string): void;
  /** Sees every message, before it is acted on. */
  onMessage?(message: JsonObject): void;
  /** Runs each call, for an end that has to know which is under way. */
  around?(call: { id: number; name: string }, work: () => Promise<Outcome>): Promise<Outcome>;
}

/** Offers a source to the far end. When the session ends, its calls are canceled and nothing is left listening. */
export function serve(source: ToolSource, channel: Channel, options: ServeOptions = {}): Session {
  const { onEnd, onMessage, around = (_, work) => work() } = options;
  const running = new Running();

  async function answer(id: number, name: string, input: JsonObject): Promise<void> {
    try {
      const outcome = await running.run(id, (signal) => around({ id, name }, () => source.call(name, input, signal)));
      session.send('result', { id, outcome });
    } catch (error) {
      // It may be of another bundle's copy of the class.
      session.send('result', { id, code: (error as PagewireError)?.code, message: messageOf(error) });
    }
  }

  function receive(message: JsonObject): void {
    const { type, id, name, input } = message;
    onMessage?.(message);
    if (type === 'cancel') running.cancel(id);
    if (type !== 'call') return;
    if (typeof id !== 'number' || running.has(id) || typeof name !== 'string' || !isObject(input))
      throw new TypeError('The call is malformed.');
    void answer(id, name, input);
  }

  function announce(): void {
    const faults = faultsOf(source);
    // An older pagewire reads the sentences alone.
    session.send('tools', { tools: source.tools(), faults, problems: faults.map(({ text }) => text) });
  }

  const session = openSession(channel, receive, (fault) => {
    stopListening();
    running.cancelAll();
    onEnd?.(fault);
  });
  const stopListening = source.onChange(announce);
  announce();
  return session;
}
