import { messageOf, unknownTool } from '../../core/errors.js';
import { failed } from '../../core/outcome.js';
import { ALIAS_MARK, chooseHandler, type Loose, OWN_TOOLS } from '../../injected/registry/dialects.js';
import { documentSource } from '../../injected/registry/document-source.js';
import { warn } from '../../injected/windows.js';
import { registerOwn } from '../registering/register.js';

/**
 * The older `navigator.modelContext`. It puts its tools into `registry`. Without one it keeps them to itself, so that
 * on a page which never asked for it they can't clash with the browser's.
 */
export function createLegacyAlias(registry?: Loose): object {
  const own = new Map<string, { entry: Loose; life: AbortController }>();
  const events = new EventTarget();
  const announce = (): void => void events.dispatchEvent(new Event('toolchange'));
  let hasWarned = false;

  function unregisterTool(tool: Loose): void {
    const name = tool?.name ?? tool;
    const gone = own.get(name);
    own.delete(name);
    gone?.life.abort();
    if (gone) announce();
  }

  function registerTool(tool: Loose, options?: Loose): Promise<void> {
    const life = new AbortController();
    const { name } = tool;
    const signal = AbortSignal.any([life.signal, options?.signal ?? life.signal]);
    const unregister = (): void => {
      if (own.get(name)?.life === life) unregisterTool(name);
    };
    // A registry refuses a second tool of one name. Without one, the newer takes its place.
    if (!signal.aborted && !(registry && own.has(name))) own.set(name, { entry: tool, life });
    signal.addEventListener('abort', unregister);
    announce();
    const registered = registry ? registerOwn(tool, { ...options, signal }, { via: 'legacy' }) : Promise.resolve();
    // Older code expects no promise, so it would never hear of a refusal.
    registered.catch((error) => {
      if (!signal.aborted) warn(messageOf(error));
      unregister();
    });
    // Drafts of the API returned a promise, or a handle.
    return Object.assign(registered, { unregister });
  }

  function provideContext(context?: Loose): void {
    for (const name of [...own.keys()]) unregisterTool(name);
    for (const tool of context?.tools ?? []) void registerTool(tool);
  }

  function listTools(): Loose[] {
    const entries = [...(registry?.[OWN_TOOLS]?.() ?? own).values()].map(({ entry }) => entry);
    // Readers call a registry's tools there, and find any other's handler here.
    return registry ? entries.map(({ execute, ...fields }) => fields) : entries;
  }

  async function callTool(request: Loose, input = request?.arguments ?? {}): Promise<unknown> {
    const [name, { signal }] = [request?.name ?? request, new AbortController()];
    if (!registry) {
      if (!own.has(name)) throw unknownTool(name);
      return chooseHandler({}, own.get(name)?.entry)?.(input, signal);
    }
    const source = documentSource();
    const { status, output, errorText } = await source.call(name, input, signal).catch(failed).finally(source.close);
    if (status === 'completed') return output;
    return { content: [{ type: 'text', text: errorText ?? status }], isError: Boolean(errorText) };
  }

  const members = { registerTool, unregisterTool, provideContext, clearContext: () => provideContext(), callTool };
  const withTools = (alias: object): Loose =>
    Object.defineProperty(alias, 'tools', { get: listTools, configurable: true, enumerable: Boolean(registry) });
  // A site that skips its own polyfill because of the alias still expects to list and to listen.
  if (!registry)
    return withTools(Object.assign(events, members, { [ALIAS_MARK]: true, listTools, getTools: listTools }));
  return new Proxy(withTools({ ...members, [ALIAS_MARK]: registry }), {
    get(alias, key) {
      if (key !== ALIAS_MARK && !hasWarned) {
        hasWarned = true;
        warn('navigator.modelContext is old. Use document.modelContext.');
      }
      // The standard members are the registry's own.
      return alias[key] ?? registry[key]?.bind?.(registry);
    },
  });
}

/** Gives a page that lacks it the alias, which gives way to any registry that the site or the browser puts there. */
export function offerLegacyAlias(): void {
  if ('modelContext' in navigator) return;
  const alias = createLegacyAlias();
  Object.defineProperty(navigator, 'modelContext', {
    configurable: true,
    get: () => Reflect.get(Navigator.prototype, 'modelContext', navigator) ?? alias,
    set: (value) =>
      Object.defineProperty(navigator, 'modelContext', { value, configurable: true, enumerable: true, writable: true }),
  });
}
