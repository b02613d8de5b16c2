/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { type ToolResult, toErrorResult, toToolResult } from '../../hub/content.js';
import type { JsonObject } from '../../util/json.js';
import { SchemaForm } from './form/schema-form.js';
import { ResultView } from './result.js';

interface CallFormProps {
  schema: JsonObject;
  isDisabled?: boolean;
  send(input: JsonObject, signal: AbortSignal): Promise<ToolResult>;
}

/** A form that calls a tool, and the result of its latest call. */
export function CallForm({ schema, isDisabled, send }: CallFormProps): VNode {
  const [running, setRunning] = useState<AbortController>();
  const [result, setResult] = useState<ToolResult>();
  const output = useRef<HTMLDivElement>(null);
  /** The result is not scrolled into view if the person has typed since the call began. */
  const hasTyped = useRef(false);
  const reveal = (): void => void (result && !hasTyped.current && output.current?.scrollIntoView({ block: 'nearest' }));
  useLayoutEffect(reveal, [result]);

  async function call(input: JsonObject): Promise<void> {
    if (running || isDisabled) return;
    hasTyped.current = false;
    const stop = new AbortController();
    setRunning(stop);
    setResult(undefined);
    const failure = (cause: unknown): ToolResult =>
      stop.signal.aborted ? toToolResult({ status: 'canceled' }) : toErrorResult(cause);
    setResult(await send(input, stop.signal).catch(failure));
    setRunning(undefined);
  }

  return (
    <div
      class="call-form"
      onInput={() => {
        hasTyped.current = true;
      }}
    >
      <SchemaForm schema={schema} onSubmit={call}>
        <button type="submit" class="primary" disabled={isDisabled} aria-busy={Boolean(running)}>
          Call
        </button>
        {!running && <span class="muted shortcut">or Ctrl+Enter</span>}
        {running && (
          <button type="button" onClick={() => running.abort()}>
            Cancel
          </button>
        )}
      </SchemaForm>
      {/* An image has its height only once it has loaded. */}
      <div ref={output} class="output" aria-live="polite" onLoadCapture={reveal}>
        {result && <ResultView result={result} />}
      </div>
    </div>
  );
}
