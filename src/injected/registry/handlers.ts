import { completedOutcome, errorOutcome } from '../../core/outcome.js';
import type { Outcome } from '../../core/tool.js';
import type { JsonObject } from '../../util/json.js';
import type { ToolHandler, Untyped } from './dialects.js';
import type { ToolCaller } from './tool-metadata.js';

const EVENT_CLASSES = { toolactivated: 'ToolActivatedEvent', toolcancel: 'ToolCancelEvent' };

export async function runHandler(handler: ToolHandler, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
  let value: unknown;
  try {
    value = await handler(input, signal);
  } catch (thrown) {
    return errorOutcome(thrown);
  }
  return completedOutcome(value);
}

/**
 * Runs a handler with the events that a registry fires around it, so that the page can't tell the difference.
 * One that throws before it has returned a promise, as a form that can't be filled does, was never activated.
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
