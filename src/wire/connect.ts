import { type ErrorCode, messageOf, outcomeUnknown, PagewireError, unknownTool } from '../core/errors.js';
import { createListeners } from '../core/listeners.js';
import { readOutcome, unlessCanceled } from '../core/outcome.js';
import { readTools } from '../core/read-tools.js';
import type { JsonObject, Outcome, ToolSource } from '../core/tool.js';
import { type Channel, openSession } from './session.js';

export interface RemoteSource extends ToolSource {
  /** Empties the list, and settles pending calls as `outcome_unknown`. */
  close(): void;
}

/**
 * The source that the far end serves. Its lists and results are vetted; an error keeps the code that it claims.
 * `onMessage` sees every message after this has.
 */
export function connect(
  channel: Channel,
  onEnd?: (fault?: string) => void,
  onMessage?: (message: JsonObject) => void,
): RemoteSource {
  const changes = createListeners();
  /** For each call, takes the `result` message, or nothing when none will come. */
  const pending = new Map<unknown, (result?: JsonObject) => void>();
  let listing = readTools([]);
  let lastId = 0;
  let isOpen = true;

  function list(tools: unknown, problems?: unknown): void {
    if (!Array.isArray(tools)) throw tools;
    const next = readTools(tools, problems);
    if (JSON.stringify(next) === JSON.stringify(listing)) return;
    listing = next;
    changes.emit();
  }

  const session = openSession(
    channel,
    (message) => {
      if (message.type === 'tools') list(message.tools, message.problems);
      if (message.type === 'result') pending.get(message.id)?.(message);
      onMessage?.(message);
    },
    (fault) => {
      isOpen = false;
      for (const settle of pending.values()) settle();
      onEnd?.(fault);
      list([]);
    },
  );

  async function call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
    if (!isOpen) throw unknownTool(name);
    const id = ++lastId;
    const cancel = (): void => {
      session.send('cancel', { id });
      pending.get(id)?.();
    };
    session.send('call', { id, name, input });
    signal.addEventListener('abort', cancel);
    const result = await new Promise<JsonObject | undefined>((resolve) => pending.set(id, resolve));
    pending.delete(id);
    signal.removeEventListener('abort', cancel);
    if (!result) throw outcomeUnknown('The page left or disconnected');
    if (result.outcome) return readOutcome(result.outcome);
    throw new PagewireError((result.code as ErrorCode) ?? 'outcome_unknown', messageOf(result.message).slice(0, 600));
  }

  return {
    tools: () => listing.tools,
    problems: () => listing.problems,
    onChange: changes.add,
    call: (name, input, signal) => unlessCanceled(signal, () => call(name, input, signal)),
    close: () => session.close(),
  };
}
