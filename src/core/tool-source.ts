import type { JsonObject } from '../util/json.js';
import type { Progress } from './progress.js';
import type { Outcome, Tool, ToolListFault } from './tool.js';

/** Anything that has tools: a document, or the far end of a connection. Names are unique within it. */
export interface ToolSource {
  /** The current list, from memory. The array is replaced on a change, never altered. */
  tools(): readonly Tool[];
  /** Returns the function that stops listening. */
  onChange(listener: () => void): () => void;
  /** Always settles, at once when the signal aborts (as `canceled`). Rejects only with a `PagewireError`. */
  call(name: string, input: JsonObject, signal: AbortSignal): Promise<Outcome>;
  /** @internal Like `call`, for a source that uses more of the call than its signal, such as its permissions. */
  callWithProgress?(progress: Progress, name: string, input: JsonObject): Promise<Outcome>;
  /** Why tools were left out of the list. */
  faults?(): readonly ToolListFault[];
}
