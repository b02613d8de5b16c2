import { windowsFrom } from '../frames/windows.js';
import {
  ALIAS_MARK,
  attempt,
  chooseHandler,
  findRegistries,
  isStandardEntry,
  type Loose,
  listEntries,
  OWN_TOOLS,
} from './dialects.js';
import { type DocumentSource, documentSource, type ReaderOptions } from './document-source.js';

/** The tools of this document and of its frames, also where a same-origin frame keeps a registry of its own. */
export function pageSource(diagnose?: ReaderOptions['diagnose']): DocumentSource {
  // Lists them as a standard registry would list a frame's.
  const frameRegistry = {
    getTools: async () => (await Promise.all(frameListings())).flat(),
  };
  return documentSource({
    frames: true,
    diagnose,
    find: () => (unseenRegistries().length ? findRegistries().set(frameRegistry, 'registry') : findRegistries()),
  });
}

/** The entries of each frame's registry that this document's own does not show. */
export function frameListings(): Promise<Loose[]>[] {
  return unseenRegistries().map(entriesIn);
}

/** The frames' registries that this document's own does not show. */
function unseenRegistries(): { home: Window; registry: Loose }[] {
  const isShown = (registry: Loose): boolean =>
    typeof registry[ALIAS_MARK] === 'object' ||
    `${registry.registerTool}`.includes('[native code]') ||
    (registry[OWN_TOOLS] && (document as Loose).modelContext?.[OWN_TOOLS]);
  const registriesOf = (home: Loose): Loose[] =>
    // Chromium crashes when modelContext is read both before and after a frame's first load.
    home.location.href === 'about:blank' ? [] : [...findRegistries(home, null).keys()];
  return windowsFrom(window)
    .slice(1)
    .flatMap((home) =>
      (attempt(() => registriesOf(home).filter((each) => !isShown(each))) ?? []).map((registry) => ({
        home,
        registry,
      })),
    );
}

async function entriesIn({ home, registry }: { home: Window; registry: Loose }): Promise<Loose[]> {
  const entries = await listEntries(registry).catch(() => []);
  return entries.flatMap(
    (entry) =>
      attempt(() => {
        if (isStandardEntry(entry) && entry.window !== home) return [];
        const { name, title, description, inputSchema, outputSchema, annotations } = entry;
        const handler = chooseHandler(registry, entry);
        const execute = handler && ((input: Loose, { signal }: Loose) => handler(input, signal));
        return { name, title, description, inputSchema, outputSchema, annotations, execute, window: home, origin };
      }) ?? [],
  );
}
