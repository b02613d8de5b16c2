import type { Outcome, Tool } from '../../core/tool.js';
import { errorMessage } from '../../util/error-message.js';
import type { JsonObject } from '../../util/json.js';
import type { DocumentSource } from './document-source.js';
import { createPageSource } from './page-source.js';

/** The options of `settledTools`. */
export interface SettleOptions {
  /** How long the list must stay the same after the page has loaded. */
  quietMs?: number;
  /** How long to wait at most, before returning the list as it is. */
  timeoutMs?: number;
}

let shared: DocumentSource | undefined;
let users = 0;

/**
 * Returns the page's shared source. It is reference-counted, and stops watching the page when its last user releases
 * it.
 */
function acquireSource(): [source: DocumentSource, release: () => void] {
  shared ??= createPageSource();
  users++;
  let isHeld = true;
  function release(): void {
    if (!isHeld) return;
    isHeld = false;
    if (--users) return;
    shared?.close();
    shared = undefined;
  }
  return [shared, release];
}

/** Lists the tools of this document and its frames, whichever registry holds them. */
export async function listTools(): Promise<readonly Tool[]> {
  const [source, release] = acquireSource();
  await source.refresh({ all: true }).finally(release);
  return source.tools();
}

/**
 * Calls the listener with the whole tool list after each change, and initially if there are tools. Returns the function
 * that stops.
 */
export function onToolsChange(listener: (tools: readonly Tool[]) => void): () => void {
  const [source, release] = acquireSource();
  let reported: readonly Tool[] | undefined;
  let isListening = true;
  // Each listener runs in its own microtask, so one that throws does not affect the others.
  const notify = (): void =>
    queueMicrotask(() => {
      if (!isListening || reported === source.tools()) return;
      reported = source.tools();
      listener(reported);
    });
  const stopListening = source.onChange(notify);
  if (source.tools().length) notify();
  return () => {
    isListening = false;
    stopListening();
    release();
  };
}

/**
 * Calls one of the page's tools. It never rejects: an unknown tool and a thrown error both give `{status: 'error',
 * errorText}`.
 */
export async function callTool(
  name: string,
  input: JsonObject = {},
  { signal = new AbortController().signal }: { signal?: AbortSignal } = {},
): Promise<Outcome> {
  const [source, release] = acquireSource();
  try {
    await source.refresh({ all: true });
    return await source.call(name, input, signal);
  } catch (error) {
    return { status: 'error', errorText: errorMessage(error) };
  } finally {
    release();
  }
}

/** Resolves to the tool list once the page has loaded and the list has stopped changing. */
export async function settledTools({ quietMs = 300, timeoutMs = 5000 }: SettleOptions = {}): Promise<readonly Tool[]> {
  const [source, release] = acquireSource();
  const settled = new AbortController();
  let quiet: ReturnType<typeof setTimeout> | undefined;
  const finish = (): void => settled.abort();
  function restart(): void {
    clearTimeout(quiet);
    if (document.readyState === 'complete') quiet = setTimeout(finish, quietMs);
  }
  const limit = setTimeout(finish, timeoutMs);
  const stopListening = source.onChange(restart);
  addEventListener('load', restart, { signal: settled.signal });
  restart();
  await new Promise((resolve) => settled.signal.addEventListener('abort', resolve));
  stopListening();
  clearTimeout(limit);
  clearTimeout(quiet);
  return listTools().finally(release);
}
