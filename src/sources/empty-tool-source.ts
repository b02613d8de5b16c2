import type { ToolSource } from '../core/tool-source.js';

/** Explains the empty tool list of a tab that shows the browser's network error page. */
export const ERROR_PAGE_HINT = 'The browser could not load this address, and shows its error page.';

/** The tool source of a document that can have no tools. `hint` tells agents why. */
export function emptyToolSource(hint?: string): ToolSource {
  return {
    tools: () => [],
    onChange: () => () => {},
    call: async () => ({ status: 'canceled' }),
    faults: () => (hint ? [{ kind: 'document', text: hint }] : []),
  };
}
