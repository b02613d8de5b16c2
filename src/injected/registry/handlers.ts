import { completedOutcome, errorOutcome } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import type { JsonObject } from '../../util/json.js';
import { createListeners } from '../../util/listeners.js';
import type { ToolHandler, Untyped } from './dialects.js';
import type { ToolCaller } from './tool-metadata.js';

const EVENT_CLASSES = { toolactivated: 'ToolActivatedEvent', toolcancel: 'ToolCancelEvent' };

/** Fires with what a tool's handler has thrown, whose outcome has only the message. */
export const handlerErrors = createListeners<unknown>();

/** Runs a page tool's handler, and converts its result or its exception to an `Outcome`. */
export async function runHandler(handler: ToolHandler, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
  let value: unknown;
  try {
    value = await handler(input, signal);
  } catch (thrown) {
    handlerErrors.emit(thrown);
    return errorOutcome(thrown);
  }
  return completedOutcome(value);
}

/**
 * Wraps a handler so that calling it directly fires `toolactivated` and `toolcancel`, as a call through the registry
 * would. A handler that throws synchronously, as a form that can't be filled does, fires neither.
 */
export function withRegistryEvents(registry: Untyped, toolName: string, handler: ToolHandler): ToolCaller {
  function fire(type: keyof typeof EVENT_CLASSES): void {
    const NativeEvent = (window as Untyped)[EVENT_CLASSES[type]];
    registry.dispatchEvent?.(
      NativeEvent ? new NativeEvent(type, { toolName }) : Object.assign(new Event(type), { toolName }),
    );
  }

  async function start(input: JsonObject, signal: AbortSignal): Promise<unknown> {
    const onAbort = (): void => fire('toolcancel');
    const answer = handler(input, signal);
    signal.addEventListener('abort', onAbort);
    fire('toolactivated');
    try {
      return await answer;
    } finally {
      signal.removeEventListener('abort', onAbort);
    }
  }

  return (input, signal) => runHandler(start, input, signal);
}
