// The one place where the tools of a page's frames are gathered, for the library, the chat and the inspector.

import { isInsecureOrigin } from '../../core/page.js';
import type { Route } from '../../core/tool.js';
import { attempt, ignore } from '../../util/ignore.js';
import { windowsFrom } from '../windows.js';
import {
  ALIAS_MARK,
  chooseHandler,
  findRegistries,
  isStandardEntry,
  type Loose,
  listEntries,
  OWN_TOOLS,
  sourceOf,
} from './dialects.js';
import { type DocumentSource, documentSource, type ReaderOptions } from './document-source.js';

export interface PageOptions extends Omit<ReaderOptions, 'find' | 'frames'> {
  /** Also the tools that a frame of another origin exposes to this one, if its element has `allow="tools"`. */
  exposed?: boolean;
}

/** A reader knows a registry by its identity, so each keeps its stand-in. */
const standIns = new WeakMap<object, object>();

/** The tools of this document and of its frames, also where a same-origin frame keeps a registry of its own. */
export function pageSource({ exposed, ...options }: PageOptions = {}): DocumentSource {
  function find(): Map<Loose, Route> {
    const registries = findRegistries();
    const standard = [...registries.keys()].find((registry) =>
      attempt(() => registry.getTools && registry.executeTool),
    );
    for (const registry of unseenRegistries()) registries.set(registry, 'registry');
    if (exposed && standard && foreignOrigins().length) registries.set(exposedIn(standard), 'registry');
    return registries;
  }
  return documentSource({ ...options, frames: true, find });
}

function standInFor(registry: object, create: () => object): object {
  const standIn = standIns.get(registry) ?? create();
  standIns.set(registry, standIn);
  return standIn;
}

/** The frames' registries that this document's own does not show, each as a standard registry would list it. */
function unseenRegistries(): object[] {
  const isShown = (registry: Loose): boolean =>
    typeof registry[ALIAS_MARK] === 'object' ||
    `${registry.registerTool}`.includes('[native code]') ||
    (registry[OWN_TOOLS] && (document as Loose).modelContext?.[OWN_TOOLS]);
  const unseenIn = (home: Window): object[] =>
    // Chromium crashes when modelContext is read both before and after a frame's first load.
    (home.location.href === 'about:blank' ? [] : [...findRegistries(home, null).keys()])
      .filter((registry) => !isShown(registry))
      .map((registry) => standInFor(registry, () => ({ getTools: () => entriesIn(home, registry) })));
  return windowsFrom(window)
    .slice(1)
    .flatMap((home) => attempt(() => unseenIn(home)) ?? []);
}

async function entriesIn(home: Window, registry: Loose): Promise<Loose[]> {
  const entries = await listEntries(registry).catch(ignore([]));
  return entries.flatMap(
    (entry) =>
      attempt(() => {
        if (isStandardEntry(entry) && sourceOf(entry) !== home) return [];
        const { name, title, description, inputSchema, outputSchema, annotations } = entry;
        const handler = chooseHandler(registry, entry);
        const execute = handler && ((input: Loose, { signal }: Loose) => handler(input, signal));
        return { name, title, description, inputSchema, outputSchema, annotations, execute, window: home, origin };
      }) ?? [],
  );
}

function foreignOrigins(): string[] {
  return [...document.querySelectorAll('iframe')]
    .filter(({ allow, src }) => /\btools\b/.test(allow) && /^https?:/.test(src))
    .map(({ src }) => attempt(() => new URL(src).origin) ?? origin)
    .filter((each) => each !== origin && !isInsecureOrigin(each));
}

function exposedIn(standard: Loose): object {
  return standInFor(standard, () => ({
    async getTools() {
      const entries: Loose[] = await standard.getTools({ fromOrigins: foreignOrigins() });
      return entries.filter((entry) => isStandardEntry(entry) && entry.origin !== origin);
    },
    executeTool: (...parts: unknown[]) => standard.executeTool(...parts),
  }));
}
