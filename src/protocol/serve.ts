import type { ActivitySignals } from '../core/activity.js';
import type { PagewireError } from '../core/errors.js';
import { progressFromSignal } from '../core/progress.js';
import type { Outcome } from '../core/tool.js';
import type { ToolSource } from '../core/tool-source.js';
import { errorMessage } from '../util/error-message.js';
import { isObject, type JsonObject } from '../util/json.js';
import { RunningRequests } from '../util/requests.js';
import { serializeActivitySignals } from './activity-signals.js';
import { type Channel, MalformedMessageError, openWireSession, type WireSession } from './session.js';

export interface ServeOptions {
  onEnd?(fault?: string): void;
  /** Runs each call, for an end that has to know which is under way. */
  around?(call: { id: number; name: string }, work: () => Promise<Outcome>): Promise<Outcome>;
  /** Read for every result, which carries them. An end that gives them also answers `refresh`. */
  signs?(): ActivitySignals | undefined;
  /** Neither rejects. */
  refresh?(request: JsonObject): Promise<unknown> | undefined;
  linkedData?(): Promise<unknown[] | undefined>;
  /** Whether the far end is a hub, and so may allow a form to be submitted, and hears of late results. */
  isFromHub?: boolean;
}

/** Offers a source to the far end. When the session ends, its calls are canceled and nothing is left listening. */
export function serveToolSource(source: ToolSource, channel: Channel, options: ServeOptions = {}): WireSession {
  const { onEnd, around = (_, work) => work() } = options;
  const running = new RunningRequests();

  function sendWithSignals(type: 'result' | 'signs', fields?: object): void {
    const signs = options.signs?.();
    session.send(type, { ...fields, signs: signs && serializeActivitySignals(signs) });
  }

  const reply = (id: unknown, outcome?: Outcome): void => sendWithSignals('result', { id, outcome });

  async function answer(id: number, name: string, input: JsonObject, submits: boolean): Promise<void> {
    // It follows the result that said `canceled`. An end that does not wait for it ignores it.
    const onLateOutcome = (outcome: Outcome): void => reply(id, outcome);
    const call = (signal: AbortSignal): Promise<Outcome> =>
      (options.isFromHub &&
        source.callWithProgress?.({ ...progressFromSignal(signal, submits), onLateOutcome }, name, input)) ||
      source.call(name, input, signal);
    try {
      reply(id, await running.run(id, (signal) => around({ id, name }, () => call(signal))));
    } catch (error) {
      // It may be of another bundle's copy of the class.
      sendWithSignals('result', { id, code: (error as PagewireError)?.code, message: errorMessage(error) });
    }
  }

  async function refresh(request: JsonObject): Promise<void> {
    await options.refresh?.(request);
    const output = request.wantsLinkedData ? await options.linkedData?.() : undefined;
    reply(request.id, output && { status: 'completed', output });
  }

  function receive(message: JsonObject): void {
    const { type, id, name, input } = message;
    if (type === 'cancel') running.cancel(id);
    if (type === 'refresh') void refresh(message);
    if (type !== 'call') return;
    if (typeof id !== 'number' || running.has(id) || typeof name !== 'string' || !isObject(input))
      throw new MalformedMessageError('The call is malformed.');
    void answer(id, name, input, message.submits === true);
  }

  function sendToolList(): void {
    session.send('tools', { tools: source.tools(), faults: source.faults?.() ?? [] });
  }

  const session = openWireSession(channel, receive, (fault) => {
    stopListening();
    running.cancelAll();
    onEnd?.(fault);
  });
  const stopListening = source.onChange(sendToolList);
  sendToolList();
  return {
    send: session.send,
    close(fault) {
      // The calls that get no result still need to know where the document is going.
      if (running.size) sendWithSignals('signs');
      session.close(fault);
    },
  };
}
