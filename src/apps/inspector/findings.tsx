/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Finding } from '../../check/finding.js';
import type { InspectedPage } from '../../check/inspection.js';

/** The inspector's Findings view: each page's problems, and how to fix them. */
export function FindingsView({ pages }: { pages: InspectedPage[] }): VNode {
  if (!pages.length) return <p class="empty">Open a page to see what stands between its tools and agents.</p>;
  return (
    <>
      {pages.map(({ id, title, url, findings }) => (
        <section key={id} class="page">
          <h2>{title || 'Untitled'}</h2>
          <p class="address">{url}</p>
          <FindingList findings={findings} namesTools />
        </section>
      ))}
    </>
  );
}

/** A list of findings with their severities and fixes. With `namesTools`, each names its tools. */
export function FindingList({ findings, namesTools }: { findings: Finding[]; namesTools?: boolean }): VNode {
  return (
    <ul class="findings">
      {findings.map(({ rule, severity, tools, message, fix }) => (
        <li key={`${rule} ${tools} ${message}`}>
          <span class={`badge ${severity}`}>{severity}</span>
          <div>
            {namesTools && tools.length > 0 && <code class="clamped">{tools.join(', ')}</code>}
            <p>{message}</p>
            <p class="muted">{fix}</p>
          </div>
        </li>
      ))}
    </ul>
  );
}
