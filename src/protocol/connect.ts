import type { ActivitySignals } from '../core/activity.js';
import { ERROR_CODES, outcomeUnknownError, PagewireError, unknownToolError } from '../core/errors.js';
import { MAX_ABANDONED_CALLS, type Progress, progressFromSignal } from '../core/progress.js';
import type { Outcome, ToolListFault } from '../core/tool.js';
import { createToolList, MAX_LISTING_MS } from '../core/tool-list.js';
import type { ToolListBudget } from '../core/tool-list-budget.js';
import type { ToolSource } from '../core/tool-source.js';
import { errorMessage } from '../util/error-message.js';
import { attempt, ignore } from '../util/ignore.js';
import { isObject, type JsonObject } from '../util/json.js';
import { PendingRequests } from '../util/requests.js';
import { parseActivitySignals } from './activity-signals.js';
import { parseFaults, parseOutcome } from './parse-untrusted.js';
import { type Channel, MalformedMessageError, openWireSession } from './session.js';

/** A tool source whose tools are in another document, worker or process, and are reached over a channel. */
export interface RemoteSource extends ToolSource {
  faults(): readonly ToolListFault[];
  callWithProgress: NonNullable<ToolSource['callWithProgress']>;
  /** The activity signals from the latest message that had any. Undefined if the peer sends none. */
  activitySignals(): ActivitySignals | undefined;
  /**
   * Resolves once the tool list and the activity signals are up to date, or after a timeout if the peer is too busy to
   * answer.
   */
  refresh(fields?: object): Promise<unknown>;
  /** The document's JSON-LD, if it has any. */
  linkedData(): Promise<unknown[] | undefined>;
  /** Disconnects: empties the tool list, and fails pending calls as `outcome_unknown` with this cause. */
  close(cause?: string): void;
}

/** The options of `connectToolSource`. */
export interface ConnectOptions {
  onEnd?(fault?: string): void;
  /** Called for every message, after the connection has handled it. */
  onMessage?(message: JsonObject): void;
  /** The size budget that this connection's tool list shares with other connections. */
  room?: ToolListBudget;
}

/** The error of a call whose result will never arrive, because its document unloaded or disconnected. */
export class LostCallError extends PagewireError {
  /** Whether the document reported that this call started its last navigation. */
  readonly hasNavigated: boolean;

  constructor(cause: string, hasNavigated: boolean) {
    super('outcome_unknown', outcomeUnknownError(cause).message);
    this.hasNavigated = hasNavigated;
  }
}

/**
 * Connects to the tool source that the peer serves on a channel. Its lists, results and errors are validated as
 * untrusted.
 */
export function connectToolSource(channel: Channel, { onEnd, onMessage, room }: ConnectOptions = {}): RemoteSource {
  const { update, ...list } = createToolList(room);
  const requests = new PendingRequests<JsonObject>();
  /** The listeners for the late results of canceled calls, by call id, oldest first. */
  const lateListeners = new Map<unknown, Progress['onLateOutcome']>();
  let isOpen = true;
  let endCause = 'The page left or disconnected';
  let navigatingCallId: unknown;
  let signals: ActivitySignals | undefined;

  function receive(message: JsonObject): void {
    const { type, id, tools, faults } = message;
    if (isObject(message.signs)) signals = parseActivitySignals(message.signs);
    if (type === 'result' && lateListeners.has(id)) takeLateResult(message);
    else if (type === 'result') requests.resolve(id, message);
    else if (type === 'leaving') navigatingCallId = id;
    else if (type === 'tools') {
      if (!Array.isArray(tools)) throw new MalformedMessageError('The list is no array.');
      update(tools, parseFaults(faults));
    }
    onMessage?.(message);
  }

  /** Only a success is reported. A handler that respects its abort signal throws, whatever it had done by then. */
  function takeLateResult(message: JsonObject): void {
    const outcome = attempt(() => readResult(message));
    if (outcome?.status !== 'completed') return;
    lateListeners.get(message.id)?.(outcome);
    lateListeners.delete(message.id);
  }

  const session = openWireSession(channel, receive, (fault) => {
    isOpen = false;
    requests.rejectAll((id) => new LostCallError(endCause, id === navigatingCallId));
    onEnd?.(fault);
    update([]);
  });

  function cancel(id: number, { onLateOutcome }: Progress): void {
    if (onLateOutcome) lateListeners.set(id, onLateOutcome);
    if (lateListeners.size > MAX_ABANDONED_CALLS) lateListeners.delete(lateListeners.keys().next().value);
    session.send('cancel', { id });
  }

  async function callWithProgress(progress: Progress, name: string, input: JsonObject): Promise<Outcome> {
    const { signal, permissions } = progress;
    try {
      if (!isOpen) throw unknownToolError(name);
      const send = (id: number): void =>
        session.send('call', { id, name, input, submits: permissions.maySubmitForm || undefined });
      return await requests.send({ send, read: readResult, signal, cancel: (id) => cancel(id, progress) });
    } catch (error) {
      if (signal.aborted) return { status: 'canceled' };
      throw error;
    }
  }

  async function refresh(fields?: object): Promise<Outcome | undefined> {
    if (!isOpen) return undefined;
    const send = (id: number): void => session.send('refresh', { id, ...fields });
    const read = (reply: JsonObject): Outcome | undefined => (reply.outcome ? readResult(reply) : undefined);
    return requests.send({ send, read, signal: AbortSignal.timeout(MAX_LISTING_MS + 500) }).catch(ignore());
  }

  return {
    ...list,
    call: (name, input, signal) => callWithProgress(progressFromSignal(signal), name, input),
    callWithProgress,
    activitySignals: () => signals,
    refresh,
    async linkedData() {
      const { output } = (await refresh({ wantsLinkedData: true })) ?? {};
      return Array.isArray(output) && output.length ? output : undefined;
    },
    close(cause = endCause) {
      endCause = cause;
      session.close();
    },
  };
}

function readResult({ outcome, code, message }: JsonObject): Outcome {
  if (outcome) return parseOutcome(outcome);
  const known = ERROR_CODES.find((each) => each === code);
  throw new PagewireError(known ?? 'outcome_unknown', errorMessage(message).slice(0, 600));
}
