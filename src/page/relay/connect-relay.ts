import type { Outcome } from '../../core/tool.js';
import type { ToolSource } from '../../core/tool-source.js';
import { createDocumentSource } from '../../injected/registry/document-source.js';
import { watchScriptErrors } from '../../injected/registry/no-tools-causes.js';
import { createPageSource } from '../../injected/registry/page-source.js';
import { DEFAULT_PORT } from '../../protocol/default-ports.js';
import type { JsonObject } from '../../util/json.js';
import { type RelayState, serveToRelay } from './relay-client.js';

/** A tool call that an agent made through the relay, as `connectRelay` passes it to `onCall`. */
export interface RelayCall {
  name: string;
  input: JsonObject;
  outcome: Promise<Outcome>;
}

/** The options of `connectRelay`. */
export interface RelayOptions {
  port?: number;
  /** A source to offer instead of the document's tools. */
  source?: ToolSource;
  /** False leaves out the tools of same-origin frames that `followFrame` does not bring. */
  frames?: boolean;
  onState?(state: RelayState): void;
  onCall?(call: RelayCall): void;
  /** @internal Returns the socket's token for each connection attempt, for a page that can't get one from the relay. */
  token?(): Promise<string>;
  /** @internal Wraps each call, including calls of names that are not listed. */
  around?(
    call: { name: string; input: JsonObject; signal: AbortSignal },
    run: () => Promise<Outcome>,
  ): Promise<Outcome>;
}

/** Offers this tab's tools to the pagewire on this machine, reconnecting as needed. Returns the function that stops. */
export function connectRelay(options: RelayOptions = {}): () => void {
  const { port = DEFAULT_PORT, source: given, frames = true, onState, onCall, around = (_, run) => run() } = options;
  const own = given
    ? undefined
    : (frames ? createPageSource : createDocumentSource)({ marksLostHints: true, explainsMissingTools: true });
  if (own) watchScriptErrors();
  const source = (given ?? own) as ToolSource;
  const watched: ToolSource = {
    tools: () => source.tools(),
    faults: () => source.faults?.() ?? [],
    onChange: (listener) => source.onChange(listener),
    call(name, input, signal) {
      const outcome = around({ name, input, signal }, () => source.call(name, input, signal));
      // A listener that throws must not cost the agent its answer.
      if (onCall) queueMicrotask(() => onCall({ name, input, outcome }));
      return outcome;
    },
  };

  let last: RelayState | undefined;
  function report(state: RelayState): void {
    if (state === last) return;
    last = state;
    onState?.(state);
  }
  const stop = serveToRelay(
    { ...watched, activitySignals: own?.activitySignals, refresh: own?.refresh },
    port,
    report,
    options.token,
  );
  return () => {
    stop();
    own?.close();
  };
}
