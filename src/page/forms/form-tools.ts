import type { ToolHandler } from '../../injected/registry/dialects.js';
import { attempt } from '../../util/ignore.js';
import { abandonFormCall, callFormTool, polyfillFormSubmission } from './call.js';
import { formSchema } from './schema.js';

/**
 * Keeps a tool registered for each `<form toolname>`. Returns the function that applies pending DOM changes
 * immediately.
 */
export function syncFormTools(add: (entry: { name: string }, handler: ToolHandler) => () => void): () => void {
  const offered = new Map<HTMLFormElement, { name: string; fingerprint: string; withdraw(): void }>();

  function update(): void {
    for (const form of new Set([...offered.keys(), ...document.forms])) {
      const [name, title, description] = ['name', 'title', 'description'].map((key) => form.getAttribute(`tool${key}`));
      if (name) observer.observe(form, { subtree: true, attributes: true });
      const isOffered = form.isConnected && name && description !== null;
      const entry = isOffered ? { name, title: title ?? '', description, inputSchema: formSchema(form) } : undefined;
      const fingerprint = JSON.stringify([entry, form.hasAttribute('toolautosubmit')]);
      const last = offered.get(form);
      if (last?.fingerprint === fingerprint) continue;
      last?.withdraw();
      offered.delete(form);
      if (!entry || name !== last?.name) abandonFormCall(form);
      // A form whose name is taken or invalid is left out.
      const withdraw = entry && attempt(() => add(entry, (input, signal) => callFormTool(form, input, signal)));
      if (entry && withdraw) offered.set(form, { name: entry.name, fingerprint, withdraw });
    }
  }

  const observer = new MutationObserver(update);
  observer.observe(document, { subtree: true, childList: true, attributeFilter: ['toolname'] });
  polyfillFormSubmission();
  update();
  return () => {
    if (observer.takeRecords().length) update();
  };
}
