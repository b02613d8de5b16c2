import { messageOf, unknownTool } from '../../core/errors.js';
import { MAX_CHANGES_PER_SECOND, MAX_LISTING_MS, MAX_TOOLS_PER_DOCUMENT } from '../../core/limits.js';
import { createListeners } from '../../core/listeners.js';
import { unlessCanceled } from '../../core/outcome.js';
import { type Listing, readTools } from '../../core/read-tools.js';
import type { Route, ToolSource } from '../../core/tool.js';
import { attempt, findRegistries, type Loose, listEntries, OWN_TOOLS } from './dialects.js';
import { type FoundTool, foundTool } from './found-tool.js';

export interface DocumentSource extends ToolSource {
  problems(): readonly string[];
  /** Reads the registries now; with `all`, also one that has announced no change. The list is empty until then. */
  refresh(options?: { all?: boolean }): Promise<void>;
  /** The window that registered a tool. */
  windowOf(name: string): Window | undefined;
  close(): void;
}

export interface ReaderOptions {
  /** Also the tools that a standard registry shows of the frames below. */
  frames?: boolean;
  find?(): Map<Loose, Route>;
  /** Adds problems, given each registry's entries. */
  diagnose?(entries: Map<Loose, Loose[]>): string[];
}

const POLL_MS = 250;

/** The tools of this document, from whatever registries it has or gets later. */
export function documentSource({ frames, find = findRegistries, diagnose }: ReaderOptions = {}): DocumentSource {
  const changes = createListeners();
  const life = new AbortController();
  /** Registries whose last listing has not come back. They are not asked again until it does. */
  const stuck = new WeakSet<object>();
  let listing: Listing = { tools: [], problems: [] };
  let fingerprint = JSON.stringify(listing);
  let found = new Map<unknown, FoundTool>();
  let lastEntries = new Map<Loose, Loose[]>();
  let reading = Promise.resolve();
  let nextReading: Promise<void> | undefined;
  let announced = false;
  let forced = false;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let readAt = 0;

  function onAnnouncement(): void {
    if (announced) return;
    announced = true;
    schedule(readAt + 1000 / MAX_CHANGES_PER_SECOND - performance.now());
  }

  function schedule(ms: number): void {
    clearTimeout(timer);
    if (!life.signal.aborted) timer = setTimeout(refresh, ms);
  }

  function entriesWithinTime(registry: Loose, isNative: boolean): Promise<Loose[]> {
    return new Promise((resolve, reject) => {
      const giveUp = (): unknown => isNative || reject('it does not answer');
      if (stuck.has(registry)) return giveUp();
      const limit = setTimeout(giveUp, MAX_LISTING_MS);
      stuck.add(registry);
      listEntries(registry)
        .finally(() => {
          stuck.delete(registry);
          clearTimeout(limit);
        })
        .then(resolve, reject);
    });
  }

  async function read(): Promise<void> {
    const wasAnnounced = announced || forced;
    announced = forced = false;
    const registries = find();
    const entries = new Map<Loose, Loose[]>();
    const problems: string[] = [];
    let isStale = registries.size !== lastEntries.size;
    for (const [registry, via] of registries) {
      const last = lastEntries.get(registry);
      try {
        if (!last) attempt(() => registry.addEventListener('toolchange', onAnnouncement, { signal: life.signal }));
        // Only these are sure to announce every change. Any other is read each time.
        const isCurrent =
          last &&
          !wasAnnounced &&
          (via === 'native' || registry[OWN_TOOLS] || (via === 'legacy' && !last.length && !registry.tools.length));
        entries.set(registry, isCurrent ? last : await entriesWithinTime(registry, via === 'native'));
        // The browser's answer comes behind its announcements, so it covers those that came meanwhile.
        if (via === 'native' && !isCurrent) announced = false;
        isStale ||= !isCurrent;
      } catch (cause) {
        isStale = true;
        if (via !== 'native') problems.push(`A registry can't be read: ${messageOf(cause).slice(0, 200)}.`);
      }
    }
    lastEntries = entries;
    if (diagnose) problems.push(...diagnose(entries));
    if (!isStale && !listing.problems.length && !problems.length) return;

    const all = [...registries].flatMap(([registry, via]) =>
      (entries.get(registry) ?? []).slice(0, 2 * MAX_TOOLS_PER_DOCUMENT).flatMap((entry) => {
        try {
          return foundTool(registry, via, entry, frames) ?? [];
        } catch (cause) {
          problems[0] ??= `A tool is left out: ${messageOf(cause).slice(0, 200)}.`;
          return [];
        }
      }),
    );
    found = new Map();
    for (const tool of all.sort((a, b) => +(a.home !== window) - +(b.home !== window))) {
      const first = found.get(tool.entry.name);
      if (first) first.entry.title ||= tool.entry.title;
      else found.set(tool.entry.name, tool);
    }
    const next = readTools([...found.values()].map(({ entry }) => entry));
    next.problems.push(...problems);
    const nextFingerprint = JSON.stringify(next);
    if (nextFingerprint === fingerprint || life.signal.aborted) return;
    readAt = performance.now();
    [listing, fingerprint] = [next, nextFingerprint];
    changes.emit();
  }

  function refresh({ all = false } = {}): Promise<void> {
    forced ||= all;
    nextReading ??= reading.then(async () => {
      nextReading = undefined;
      await read().catch(reportError);
      // A registry can appear at any time, and nothing announces that.
      schedule(announced ? 1000 / MAX_CHANGES_PER_SECOND : POLL_MS);
    });
    reading = nextReading;
    return reading;
  }

  void refresh();
  return {
    tools: () => listing.tools,
    problems: () => listing.problems,
    onChange: changes.add,
    refresh,
    windowOf: (name) => found.get(name)?.home,
    call: (name, input, signal) =>
      unlessCanceled(signal, async () => {
        // A site's own registry may have swapped or withdrawn the handler since the last reading.
        if (announced || !found.get(name)?.announcesChanges) await refresh();
        const tool = found.get(name);
        if (!tool) throw unknownTool(name);
        if (signal.aborted) return { status: 'canceled' };
        // Whoever gets the answer then already knows of the tools that the call brought or took away.
        return tool.call(input, signal).finally(() => announced && refresh());
      }),
    close() {
      life.abort();
      clearTimeout(timer);
    },
  };
}
