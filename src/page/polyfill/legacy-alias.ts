import { messageOf } from '../../core/errors.js';
import { warn } from '../frames/windows.js';
import { ALIAS_MARK, type Loose, OWN_TOOLS } from '../reading/dialects.js';
import { documentSource } from '../reading/document-source.js';
import { registerOwn } from '../registering/register.js';

/** The older `navigator.modelContext`, in front of the document's registry. */
export function createLegacyAlias(registry: Loose): object {
  const own = new Map<string, { entry: object; life: AbortController }>();
  let hasWarned = false;

  function unregisterTool(tool: Loose): void {
    const name = tool?.name ?? tool;
    own.get(name)?.life.abort();
    own.delete(name);
  }

  function registerTool(tool: Loose, options?: Loose): Promise<void> {
    const life = new AbortController();
    const { name } = tool;
    const signal = AbortSignal.any([life.signal, options?.signal ?? life.signal]);
    const unregister = (): unknown => own.get(name)?.life === life && unregisterTool(name);
    if (!own.has(name)) own.set(name, { entry: tool, life });
    signal.addEventListener('abort', unregister);
    const registered = registerOwn(tool, { ...options, signal }, { via: 'legacy' });
    // Older code expects no promise, so it would never hear of a refusal.
    registered.catch((error) => {
      if (!signal.aborted) warn(messageOf(error));
      unregister();
    });
    return Object.assign(registered, { unregister });
  }

  function provideContext(context?: Loose): void {
    for (const name of own.keys()) unregisterTool(name);
    for (const tool of context?.tools ?? []) void registerTool(tool);
  }

  async function callTool(request: Loose, input = request?.arguments ?? {}): Promise<unknown> {
    const source = documentSource();
    const { status, output, errorText } = await source
      .call(request?.name ?? request, input, new AbortController().signal)
      .catch((error): Loose => ({ errorText: messageOf(error) }));
    source.close();
    if (status === 'completed') return output;
    return { content: [{ type: 'text', text: errorText ?? status }], isError: !!errorText };
  }

  const alias = {
    [ALIAS_MARK]: registry,
    registerTool,
    unregisterTool,
    provideContext,
    clearContext: () => provideContext(),
    callTool,
    get tools() {
      const listed: Loose[] = [...(registry[OWN_TOOLS]?.() ?? own).values()];
      return listed.map(({ entry: { execute, ...fields } }) => fields);
    },
  };
  return new Proxy(alias, {
    get(_, key) {
      if (key !== ALIAS_MARK && !hasWarned) {
        hasWarned = true;
        warn('navigator.modelContext is old. Use document.modelContext.');
      }
      // The standard members are the registry's own.
      return (alias as Loose)[key] ?? registry[key]?.bind?.(registry);
    },
  });
}
