import type { Outcome } from '../../core/tool.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { failIfDocumentGone } from '../frames/document-gone.js';
import { type CallableTool, throwDomException } from './common.js';

/** Implements the call in the polyfill's `executeTool`. It also ends if the tool's or the caller's document unloads. */
export async function executePolyfillTool(
  tool: CallableTool,
  input: JsonObject,
  signal: AbortSignal,
): Promise<string | null> {
  const stop = new AbortController();
  const cancel = (): void => stop.abort();

  async function start(): Promise<Outcome> {
    // Return the promise to the caller first, so that it can still add a `toolactivated` listener.
    await Promise.resolve();
    if (tool.owner.window === window) return tool.call(input, stop.signal);
    addEventListener('pagehide', cancel);
    const call = failIfDocumentGone(tool.owner.isGone, tool.call(input, stop.signal));
    return call.finally(() => removeEventListener('pagehide', cancel));
  }

  const outcome = await runUnlessAborted(signal, start).catch(ignore());
  // Abort a task later, so that the caller sees a cancellation before the tool does. If the tool is gone, this closes
  // its port.
  if (!outcome || tool.owner.isGone()) setTimeout(cancel);
  signal.throwIfAborted();
  if (outcome?.status !== 'completed') throwDomException('UnknownError', outcome?.errorText || 'The tool failed.');
  const { output } = outcome;
  // A form whose submission navigates has no result.
  if (output === null && tool.isForm) return null;
  return typeof output === 'string' ? output || 'Operation succeeded' : `${JSON.stringify(output)}`;
}
