/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { FormTool, PageAccessState } from '../../../check/inspection.js';
import type { PageViewProps } from '../app.js';
import { CallForm } from '../call-form.js';

interface TabProps extends Pick<PageViewProps, 'server'>, Pick<PageAccessState, 'refusals'> {
  page: number;
}

/** The part of the Page view in which a person calls the tools for requests, scripts, devices and mocks. */
export function FormTools({ tools, ...tab }: TabProps & { tools: FormTool[] }): VNode {
  return (
    <section class="form-tools" aria-label="Debugging">
      <h3>Debugging</h3>
      {tools.map((tool) => (
        <FormToolView key={tool.name} tool={tool} {...tab} />
      ))}
    </section>
  );
}

function FormToolView({ tool, page, refusals, server }: TabProps & { tool: FormTool }): VNode {
  const { name, title, description, inputSchema } = tool;
  // The form is made at the first opening, and then keeps what was typed.
  const [wasOpened, setOpened] = useState(false);
  const refusal = refusals[name];
  return (
    <details onToggle={() => setOpened(true)}>
      <summary>
        <span class="tool-title">{title}</span> <code class="tool-name">{name}</code>
      </summary>
      {wasOpened && (
        <>
          <p>{description}</p>
          {refusal && <p class="withheld">{refusal}</p>}
          <CallForm
            schema={inputSchema}
            isDisabled={Boolean(refusal)}
            send={(input, signal) => server.callFormTool({ name, page, input }, signal)}
          />
        </>
      )}
    </details>
  );
}
