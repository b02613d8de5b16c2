/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Finding } from '../../check/finding.js';
import type { InspectedTool } from '../../check/inspection.js';
import type { Annotations, RegistrationMethod } from '../../core/tool.js';
import { type ToolResult, toErrorResult, toToolResult } from '../../hub/content.js';
import type { JsonObject } from '../../util/json.js';
import type { InspectorBackend } from './backend.js';
import { FindingList } from './findings.js';
import { SchemaForm } from './form/schema-form.js';
import { ResultView } from './result.js';
import { TextBox } from './text-box.js';

interface ToolDetailProps {
  view: InspectedTool;
  isGone: boolean;
  findings: Finding[];
  backend: InspectorBackend;
}

const ROUTE_LABELS: Record<RegistrationMethod, string> = {
  native: "Registered with the browser's document.modelContext",
  form: 'Declared by a form',
  polyfill: 'Registered with a stand-in for document.modelContext',
  registry: "Kept in the site's own registry",
  legacy: 'Registered through the older navigator.modelContext',
};

const HOME_LABELS = { saved: 'Saved in', custom: 'A custom tool of the namespace' };

const HINT_LABELS: Record<keyof Annotations, string> = {
  readOnlyHint: 'read-only',
  destructiveHint: 'destructive',
  idempotentHint: 'idempotent',
  openWorldHint: 'open world',
  consequentialHint: 'consequential',
  untrustedContentHint: 'untrusted content',
  autosubmit: 'submits itself',
  debugging: 'for debugging',
};

/** One tool in the inspector: its definition and findings, a form to call it, and the result. */
export function ToolDetail({ view, isGone, findings, backend }: ToolDetailProps): VNode {
  const { ref, listedName, tool, hiddenBy, siteTool } = view;
  const [running, setRunning] = useState<AbortController>();
  const [result, setResult] = useState<ToolResult>();
  const heading = useRef<HTMLHeadingElement>(null);
  // Spares a keyboard user from tabbing past every other tool, and scrolls the form into view on a phone.
  useEffect(() => heading.current?.focus(), []);
  const output = useRef<HTMLDivElement>(null);
  /** The result is not scrolled into view if the person has typed since the call began. */
  const hasTyped = useRef(false);
  const reveal = (): void => void (result && !hasTyped.current && output.current?.scrollIntoView({ block: 'nearest' }));
  useLayoutEffect(reveal, [result]);

  async function call(input: JsonObject): Promise<void> {
    if (running || isGone) return;
    hasTyped.current = false;
    const stop = new AbortController();
    setRunning(stop);
    setResult(undefined);
    const failure = (cause: unknown): ToolResult =>
      stop.signal.aborted ? toToolResult({ status: 'canceled' }) : toErrorResult(cause);
    setResult(await backend.call(ref, input, stop.signal).catch(failure));
    setRunning(undefined);
  }

  const hints = Object.entries(HINT_LABELS).filter(([hint]) => tool.annotations?.[hint as keyof Annotations]);
  return (
    <section
      class="detail"
      aria-label="Tool"
      onInput={() => {
        hasTyped.current = true;
      }}
    >
      <div class="heading">
        <h2 ref={heading} tabIndex={-1}>
          <code>{tool.name}</code>
        </h2>
        {hints.map(([hint, label]) => (
          <span key={hint} class={`badge ${hint}`}>
            {label}
          </span>
        ))}
      </div>
      {tool.title && <h3>{tool.title}</h3>}
      <p class="description">{tool.description}</p>
      <p class="muted">
        {tool.via && `${ROUTE_LABELS[tool.via]}. `}
        {siteTool && `${HOME_LABELS[siteTool.kind]} ${siteTool.home}. `}
        {listedName !== tool.name && `Agents see it as ${listedName}.`}
      </p>
      {hiddenBy && <p class="problem">Kept from agents by {hiddenBy}.</p>}
      {isGone && <p class="problem">The page no longer offers this tool.</p>}
      <FindingList findings={findings} />
      <SchemaForm schema={tool.inputSchema} onSubmit={call}>
        <button type="submit" class="primary" disabled={isGone} aria-busy={Boolean(running)}>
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
      <details>
        <summary>Definition</summary>
        <TextBox text={JSON.stringify(tool, null, 2)} />
      </details>
    </section>
  );
}
