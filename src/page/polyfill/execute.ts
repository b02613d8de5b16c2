import type { Outcome } from '../../core/tool.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { runUnlessAborted } from '../../util/waiting.js';
import { failIfDocumentGone } from '../frames/document-gone.js';
import { type CallableTool, throwDomException } from './common.js';

/** Calls a tool as `executeTool` does. The call ends also when the tool's document goes, or the caller's. */
export async function executePolyfillTool(
  tool: CallableTool,
  input: JsonObject,
  signal: AbortSignal,
): Promise<string | null> {
  const stop = new AbortController();
  const cancel = (): void => stop.abort();

  async function start(): Promise<Outcome> {
    // The caller gets its promise first, and so can still listen for `toolactivated`.
    await Promise.resolve();
    if (tool.owner.window === window) return tool.call(input, stop.signal);
    addEventListener('pagehide', cancel);
    const call = failIfDocumentGone(tool.owner.isGone, tool.call(input, stop.signal));
    return call.finally(() => removeEventListener('pagehide', cancel));
  }

  const outcome = await runUnlessAborted(signal, start).catch(ignore());
  // The caller hears of a cancellation before the tool does. A tool that has gone leaves a port to close.
  if (!outcome || tool.owner.isGone()) setTimeout(cancel);
  signal.throwIfAborted();
  if (outcome?.status !== 'completed') throwDomException('UnknownError', outcome?.errorText || 'The tool failed.');
  const { output } = outcome;
  // A form that is sent for real has no answer.
  if (output === null && tool.isForm) return null;
  return typeof output === 'string' ? output || 'Operation succeeded' : `${JSON.stringify(output)}`;
}
