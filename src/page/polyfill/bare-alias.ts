import { ALIAS_MARK, chooseHandler, type Loose } from '../reading/dialects.js';

/**
 * Gives a page written for the older API the `navigator.modelContext` that it looks for. The alias keeps its tools
 * to itself, so they never clash with the browser's, and it gives way to any registry that the site installs.
 */
export function installBareAlias(): void {
  if ('modelContext' in navigator) return;
  const tools = new Map<string, Loose>();
  const events = new EventTarget();
  const announce = (): void => void events.dispatchEvent(new Event('toolchange'));
  const listTools = (): Loose[] => [...tools.values()];

  function unregisterTool(tool: Loose): void {
    if (tools.delete(tool?.name ?? tool)) announce();
  }

  function registerTool(tool: Loose, { signal }: Loose = {}): Loose {
    const unregister = (): void => {
      if (tools.get(tool.name) === tool) unregisterTool(tool);
    };
    if (!signal?.aborted) {
      tools.set(tool.name, tool);
      signal?.addEventListener('abort', unregister);
      announce();
    }
    // Drafts of the API returned a promise, or a handle.
    return Object.assign(Promise.resolve(), { unregister });
  }

  function provideContext(context?: Loose): void {
    tools.clear();
    for (const tool of context?.tools ?? []) tools.set(tool.name, tool);
    announce();
  }

  async function callTool(request: Loose, input?: Loose): Promise<unknown> {
    const tool = tools.get(request?.name ?? request);
    if (!tool) throw new Error('There is no such tool.');
    return chooseHandler({}, tool)?.(input ?? request.arguments ?? {}, new AbortController().signal);
  }

  // A site that skips its own polyfill because of the alias still expects to list and call.
  const members = {
    registerTool,
    unregisterTool,
    provideContext,
    clearContext: () => provideContext(),
    listTools,
    getTools: listTools,
    callTool,
  };
  const alias = Object.defineProperty(Object.assign(events, members, { [ALIAS_MARK]: true }), 'tools', {
    get: listTools,
    configurable: true,
  });
  const settable = { configurable: true, enumerable: true };
  Object.defineProperty(navigator, 'modelContext', {
    configurable: true,
    get: () => Reflect.get(Navigator.prototype, 'modelContext', navigator) ?? alias,
    set: (value) => Object.defineProperty(navigator, 'modelContext', { ...settable, value, writable: true }),
  });
}
