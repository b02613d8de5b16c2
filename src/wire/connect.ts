import { ERROR_CODES, messageOf, outcomeUnknown, PagewireError, unknownTool } from '../core/errors.js';
import { readFaults } from '../core/faults.js';
import { readOutcome } from '../core/outcome.js';
import { Requests } from '../core/requests.js';
import type { Fault, JsonObject, Outcome, ToolSource } from '../core/tool.js';
import { createToolList } from '../core/tool-list.js';
import { type Channel, type MessageType, openSession } from './session.js';

export interface RemoteSource extends ToolSource {
  faults(): readonly Fault[];
  /** Resolves once the far end has done what a message of this type asks for. */
  request(type: MessageType, fields: object): Promise<void>;
  /** Empties the list, and settles pending calls as `outcome_unknown`, for this cause. */
  close(cause?: string): void;
}

export interface ConnectOptions {
  onEnd?(fault?: string): void;
  /** Sees every message, after the connection has. */
  onMessage?(message: JsonObject): void;
}

/** A call whose answer will never come. */
export class LostCall extends PagewireError {
  /** Whether the document said that this call had started its last navigation. */
  readonly hasNavigated: boolean;

  constructor(cause: string, hasNavigated: boolean) {
    super('outcome_unknown', outcomeUnknown(cause).message);
    this.hasNavigated = hasNavigated;
  }
}

/** The source that the far end serves. Its lists, results and errors are vetted. */
export function connect(channel: Channel, { onEnd, onMessage }: ConnectOptions = {}): RemoteSource {
  const { update, ...list } = createToolList();
  const requests = new Requests<JsonObject>();
  let isOpen = true;
  let endCause = 'The page left or disconnected';
  let navigatorId: unknown;

  function receive(message: JsonObject): void {
    const { type, id, tools, faults, problems } = message;
    if (type === 'result') requests.answer(id, message);
    else if (type === 'leaving') navigatorId = id;
    else if (type === 'tools') {
      if (!Array.isArray(tools)) throw new TypeError('The list is no array.');
      update(tools, readFaults(faults ?? problems));
    }
    onMessage?.(message);
  }

  const session = openSession(channel, receive, (fault) => {
    isOpen = false;
    requests.failAll((id) => new LostCall(endCause, id === navigatorId));
    onEnd?.(fault);
    update([]);
  });
  const cancel = (id: number): void => session.send('cancel', { id });

  async function call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    try {
      if (!isOpen) throw unknownTool(name);
      const send = (id: number): void => session.send('call', { id, name, input });
      return await requests.ask({ send, read: readResult, signal, cancel });
    } catch (error) {
      if (signal.aborted) return { status: 'canceled' };
      throw error;
    }
  }

  return {
    ...list,
    call,
    async request(type, fields) {
      if (isOpen) await requests.ask({ send: (id) => session.send(type, { id, ...fields }), read() {} });
    },
    close(cause = endCause) {
      endCause = cause;
      session.close();
    },
  };
}

function readResult({ outcome, code, message }: JsonObject): Outcome {
  if (outcome) return readOutcome(outcome);
  const known = ERROR_CODES.find((each) => each === code);
  throw new PagewireError(known ?? 'outcome_unknown', messageOf(message).slice(0, 600));
}
