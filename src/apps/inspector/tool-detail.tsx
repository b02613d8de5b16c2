/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Finding } from '../../check/finding.js';
import type { InspectedTool } from '../../check/inspection.js';
import type { Annotations, RegistrationMethod } from '../../core/tool.js';
import type { InspectorBackend } from './backend.js';
import { CallForm } from './call-form.js';
import { FindingList } from './findings.js';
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
  const heading = useRef<HTMLHeadingElement>(null);
  // Spares a keyboard user from tabbing past every other tool, and scrolls the form into view on a phone.
  useEffect(() => heading.current?.focus(), []);

  const hints = Object.entries(HINT_LABELS).filter(([hint]) => tool.annotations?.[hint as keyof Annotations]);
  return (
    <section class="detail" aria-label="Tool">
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
      <CallForm
        schema={tool.inputSchema}
        isDisabled={isGone}
        send={(input, signal) => backend.call(ref, input, signal)}
      />
      <details>
        <summary>Definition</summary>
        <TextBox text={JSON.stringify(tool, null, 2)} />
      </details>
    </section>
  );
}
