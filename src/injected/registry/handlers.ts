import { completed, failed } from '../../core/outcome.js';
import type { JsonObject, Outcome } from '../../core/tool.js';
import type { Handler, Loose } from './dialects.js';
import type { ToolCaller } from './known-tools.js';

const EVENT_CLASSES = { toolactivated: 'ToolActivatedEvent', toolcancel: 'ToolCancelEvent' };

export async function run(handler: Handler, input: JsonObject, signal: AbortSignal): Promise<Outcome> {
  let value: unknown;
  try {
    value = await handler(input, signal);
  } catch (thrown) {
    return failed(thrown);
  }
  return completed(value);
}

/**
 * Runs a handler with the events that a registry fires around it, so that the page can't tell the difference.
 * One that throws before it has returned a promise, as a form that can't be filled does, was never activated.
 */
export function callAsRegistry(registry: Loose, toolName: string, handler: Handler): ToolCaller {
  function fire(type: keyof typeof EVENT_CLASSES): void {
    const BrowsersEvent = (window as Loose)[EVENT_CLASSES[type]];
    registry.dispatchEvent?.(
      BrowsersEvent ? new BrowsersEvent(type, { toolName }) : Object.assign(new Event(type), { toolName }),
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

  return (input, signal) => run(start, input, signal);
}
