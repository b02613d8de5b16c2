// Collects the tools of a page and its frames from inside the page, for the library, the chat and the inspector.

import type { RegistrationMethod } from '../../core/tool.js';
import { attempt, ignore } from '../../util/ignore.js';
import { isInsecureOrigin } from '../../util/origin.js';
import { windowAndDescendants } from '../window-messages.js';
import {
  findRegistries,
  isStandardEntry,
  LEGACY_ALIAS_MARK,
  listRegistryEntries,
  POLYFILL_TOOLS,
  resolveToolHandler,
  type Untyped,
  windowOfEntry,
} from './dialects.js';
import { createDocumentSource, type DocumentSource, type DocumentSourceOptions } from './document-source.js';

/** The options of `createPageSource`. */
export interface PageSourceOptions extends Omit<DocumentSourceOptions, 'find' | 'frames'> {
  /** Includes the tools that a cross-origin frame exposes to this origin, if its element has `allow="tools"`. */
  exposed?: boolean;
}

/** Adapters are cached, because `RegistryWatcher` recognizes a registry by object identity. */
const adapters = new WeakMap<object, object>();

/**
 * Creates a `ToolSource` for this document and its frames, including same-origin frames that have a registry of their
 * own.
 */
export function createPageSource({ exposed, ...options }: PageSourceOptions = {}): DocumentSource {
  function find(): Map<Untyped, RegistrationMethod> {
    const registries = findRegistries();
    const standard = [...registries.keys()].find((registry) =>
      attempt(() => registry.getTools && registry.executeTool),
    );
    for (const registry of unlistedFrameRegistries()) registries.set(registry, 'registry');
    if (exposed && standard && foreignOrigins().length) registries.set(exposedIn(standard), 'registry');
    return registries;
  }
  return createDocumentSource({ ...options, frames: true, find });
}

function cachedAdapter(registry: object, create: () => object): object {
  const adapter = adapters.get(registry) ?? create();
  adapters.set(registry, adapter);
  return adapter;
}

/** The frames' registries whose tools this document's registry does not list, each behind a standard `getTools()`. */
function unlistedFrameRegistries(): object[] {
  const isShown = (registry: Untyped): boolean =>
    typeof registry[LEGACY_ALIAS_MARK] === 'object' ||
    `${registry.registerTool}`.includes('[native code]') ||
    (registry[POLYFILL_TOOLS] && (document as Untyped).modelContext?.[POLYFILL_TOOLS]);
  const unlistedIn = (frameWindow: Window): object[] =>
    // Chromium crashes when modelContext is read both before and after a frame's first load.
    (frameWindow.location.href === 'about:blank' ? [] : [...findRegistries(frameWindow, null).keys()])
      .filter((registry) => !isShown(registry))
      .map((registry) => cachedAdapter(registry, () => ({ getTools: () => entriesIn(frameWindow, registry) })));
  return windowAndDescendants(window)
    .slice(1)
    .flatMap((frameWindow) => attempt(() => unlistedIn(frameWindow)) ?? []);
}

async function entriesIn(frameWindow: Window, registry: Untyped): Promise<Untyped[]> {
  const entries = await listRegistryEntries(registry).catch(ignore([]));
  return entries.flatMap(
    (entry) =>
      attempt(() => {
        if (isStandardEntry(entry) && windowOfEntry(entry) !== frameWindow) return [];
        const { name, title, description, inputSchema, outputSchema, annotations } = entry;
        const handler = resolveToolHandler(registry, entry);
        const execute = handler && ((input: Untyped, { signal }: Untyped) => handler(input, signal));
        return {
          name,
          title,
          description,
          inputSchema,
          outputSchema,
          annotations,
          execute,
          window: frameWindow,
          origin,
        };
      }) ?? [],
  );
}

function foreignOrigins(): string[] {
  return [...document.querySelectorAll('iframe')]
    .filter(({ allow, src }) => /\btools\b/.test(allow) && /^https?:/.test(src))
    .map(({ src }) => attempt(() => new URL(src).origin) ?? origin)
    .filter((each) => each !== origin && !isInsecureOrigin(each));
}

function exposedIn(standard: Untyped): object {
  return cachedAdapter(standard, () => ({
    async getTools() {
      const entries: Untyped[] = await standard.getTools({ fromOrigins: foreignOrigins() });
      return entries.filter((entry) => isStandardEntry(entry) && entry.origin !== origin);
    },
    executeTool: (...parts: unknown[]) => standard.executeTool(...parts),
  }));
}
