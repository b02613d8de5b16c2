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

/** The options of `serveToolSource`. */
export interface ServeOptions {
  onEnd?(fault?: string): void;
  /** Wraps each call, for a server that needs to know which call is running. */
  around?(call: { id: number; name: string }, work: () => Promise<Outcome>): Promise<Outcome>;
  /** Returns the activity signals that are sent with every result. A server that has this also answers `refresh`. */
  activitySignals?(): ActivitySignals | undefined;
  /** Updates the tool list for a `refresh` request. Neither this nor `linkedData` may reject. */
  refresh?(request: JsonObject): Promise<unknown> | undefined;
  linkedData?(): Promise<unknown[] | undefined>;
  /**
   * Whether the peer is a hub. Only a hub may permit a form's submission, and gets the late results of canceled calls.
   */
  isFromHub?: boolean;
}

/**
 * Serves a tool source to the peer on a channel. When the session ends, running calls are canceled and all listeners
 * removed.
 */
export function serveToolSource(source: ToolSource, channel: Channel, options: ServeOptions = {}): WireSession {
  const { onEnd, around = (_, work) => work() } = options;
  const running = new RunningRequests();

  function sendWithSignals(type: 'result' | 'signs', fields?: object): void {
    const signals = options.activitySignals?.();
    session.send(type, { ...fields, signs: signals && serializeActivitySignals(signals) });
  }

  const reply = (id: unknown, outcome?: Outcome): void => sendWithSignals('result', { id, outcome });

  async function answer(id: number, name: string, input: JsonObject, submits: boolean): Promise<void> {
    // This second result follows the one that said `canceled`. A peer that is not waiting for it ignores it.
    const onLateOutcome = (outcome: Outcome): void => reply(id, outcome);
    const call = (signal: AbortSignal): Promise<Outcome> =>
      (options.isFromHub &&
        source.callWithProgress?.({ ...progressFromSignal(signal, submits), onLateOutcome }, name, input)) ||
      source.call(name, input, signal);
    try {
      reply(id, await running.run(id, (signal) => around({ id, name }, () => call(signal))));
    } catch (error) {
      // No `instanceof`, because the error may come from another bundle's copy of the class.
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
      // Calls that will get no result still need to learn where the document is navigating.
      if (running.size) sendWithSignals('signs');
      session.close(fault);
    },
  };
}
