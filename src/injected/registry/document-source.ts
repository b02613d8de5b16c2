import type { Signs } from '../../core/activity.js';
import { messageOf, unknownTool } from '../../core/errors.js';
import { unlessCanceled } from '../../core/outcome.js';
import { type Progress, progressFromSignal } from '../../core/progress.js';
import { MAX_TOOLS_PER_DOCUMENT } from '../../core/read-tools.js';
import type { Fault, JsonObject, Outcome, Route } from '../../core/tool.js';
import { createToolList, MAX_CHANGES_PER_SECOND } from '../../core/tool-list.js';
import type { ToolSource } from '../../core/tool-source.js';
import { attempt } from '../../util/ignore.js';
import { pause, unlessAborted } from '../../util/waiting.js';
import { causesOfNoTools } from './causes.js';
import { findRegistries, type Loose } from './dialects.js';
import { type FindOptions, type FoundTool, foundTool } from './found-tool.js';
import { onRegistration } from './interceptor.js';
import { Registries } from './registries.js';
import { renderAwaiter } from './render.js';
import { DocumentSigns } from './signs.js';

/** As a source it has one tool for each name: this document's own, or else that of the first frame with one. */
export interface DocumentSource extends ToolSource {
  faults(): readonly Fault[];
  /** Every tool that was found, by its window and name. The map is replaced at a reading, never altered. */
  found(): ReadonlyMap<Window, ReadonlyMap<unknown, FoundTool>>;
  /** @internal Calls the tool that `choose` gives once the list is up to date. */
  callFound(name: string, choose: () => FoundTool | undefined, input: JsonObject, progress: Progress): Promise<Outcome>;
  signs(): Signs;
  /** Aborts when the document next begins to go. No answer may wait for a task after that. */
  leaving(): AbortSignal;
  /** Reads the registries now; with `all`, also one that has announced no change. The list is empty until then. */
  refresh(options?: { all?: boolean }): Promise<void>;
  /** While this is off, registries are read only for a call or a `refresh`. */
  keepReading(isOn: boolean): void;
  close(): void;
}

export interface ReaderOptions extends FindOptions {
  find?(): Map<Loose, Route>;
  /** Reports why there are no tools, while there are none. */
  explains?: boolean;
  /** Adds faults, given each registry's entries. */
  diagnose?(entries: Map<Loose, Loose[]>): Fault[];
}

const POLL_MS = 250;
const CHANGE_GAP_MS = 1000 / MAX_CHANGES_PER_SECOND;

/** The tools of this document, from whatever registries it has or gets later. */
export function documentSource({
  find = findRegistries,
  diagnose,
  explains,
  ...options
}: ReaderOptions = {}): DocumentSource {
  const { update, ...list } = createToolList();
  const life = new AbortController();
  const registries = new Registries(find, () => schedule(changedAt + CHANGE_GAP_MS - performance.now()), life.signal);
  let found = new Map<Window, Map<unknown, FoundTool>>();
  let reading = Promise.resolve();
  let nextReading: Promise<void> | undefined;
  /** Whether the next reading is to list every registry. */
  let isDue = false;
  /** Whether a reading has taken a change on, and has not listed it yet. */
  let isCatchingUp = false;
  let listedForms = '';
  let keepsReading = true;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let changedAt = 0;
  const signs = new DocumentSigns(life.signal);
  const afterRender = renderAwaiter(life.signal);

  function schedule(ms: number): void {
    clearTimeout(timer);
    if (keepsReading && !life.signal.aborted) timer = setTimeout(refresh, ms);
  }

  async function read(): Promise<void> {
    const forms = formNames();
    const all = isDue || forms !== listedForms;
    isCatchingUp = all || registries.isAnnounced;
    // The browser registers a form's tool a task after the form has come.
    if (forms !== listedForms) await pause(0);
    [isDue, listedForms] = [false, forms];
    const { mayHaveChanged, faults } = await registries.read(all);
    if (diagnose) faults.push(...diagnose(registries.entries));
    const mayDiffer = mayHaveChanged || list.faults().length || faults.length || (!list.tools().length && explains);
    if (life.signal.aborted || !mayDiffer) return;
    found = findTools(registries, options, faults);
    const entries = [...found.values()].flatMap((tools) => [...tools.values()].map(({ entry }) => entry));
    update(entries, explains && !entries.length ? [...faults, ...causesOfNoTools()] : faults);
  }

  function refresh({ all = false } = {}): Promise<void> {
    isDue ||= all;
    nextReading ??= reading.then(async () => {
      nextReading = undefined;
      await read().catch(reportError);
      isCatchingUp = false;
      // A registry can appear at any time, and nothing announces that.
      schedule(registries.isAnnounced ? CHANGE_GAP_MS : POLL_MS);
    });
    reading = nextReading;
    return reading;
  }

  /** A site's own registry may swap or withdraw a handler without a word. */
  const mayBeStale = (tool?: FoundTool): boolean =>
    isDue || isCatchingUp || registries.isAnnounced || !tool?.announcesChanges;

  const callFound: DocumentSource['callFound'] = (name, choose, input, { signal, permissions, onLateOutcome }) =>
    unlessCanceled(signal, async () => {
      if (mayBeStale(choose())) await refresh();
      const tool = choose();
      if (!tool) throw unknownTool(name);
      if (signal.aborted) return { status: 'canceled' };
      const left = signs.leaving;
      const stopWatching = signs.watch();
      try {
        const outcome = await tool.call(input, signal, permissions.maySubmitForm);
        // Whoever gets the answer then already knows of the tools that the call brought or took away.
        // In a document that is going, though, the answer can't wait for them.
        await unlessAborted(left, afterRender);
        if (mayBeStale(tool) || formNames() !== listedForms) await unlessAborted(left, refresh);
        if (signal.aborted) onLateOutcome?.(outcome);
        return outcome;
      } finally {
        stopWatching();
      }
    });

  function firstNamed(name: string): FoundTool | undefined {
    for (const tools of found.values()) if (tools.has(name)) return tools.get(name);
    return undefined;
  }

  const stopListening = onRegistration(() => {
    isDue = true;
  });
  list.onChange(() => {
    changedAt = performance.now();
  });
  void refresh();
  return {
    ...list,
    found: () => found,
    call: (name, input, signal) => callFound(name, () => firstNamed(name), input, progressFromSignal(signal)),
    callWithProgress: (progress, name, input) => callFound(name, () => firstNamed(name), input, progress),
    callFound,
    signs: () => signs.read(),
    leaving: () => signs.leaving,
    refresh,
    keepReading(isOn) {
      if (isOn === keepsReading) return;
      keepsReading = isOn;
      schedule(0);
    },
    close() {
      life.abort();
      stopListening();
      clearTimeout(timer);
    },
  };
}

/** This window's tools come first. Where a window has two of one name, the earlier registry's counts. */
function findTools(
  { entries, routes }: Registries,
  options: FindOptions,
  faults: Fault[],
): Map<Window, Map<unknown, FoundTool>> {
  const found = new Map<Window, Map<unknown, FoundTool>>([[window, new Map()]]);
  for (const [registry, via] of routes) {
    for (const entry of entries.get(registry)?.slice(0, 2 * MAX_TOOLS_PER_DOCUMENT) ?? []) {
      try {
        const tool = foundTool(registry, via, entry, options);
        if (!tool) continue;
        const ofWindow = found.get(tool.home) ?? new Map<unknown, FoundTool>();
        const first = ofWindow.get(tool.entry.name);
        if (first) first.entry.title ||= tool.entry.title;
        else found.set(tool.home, ofWindow.set(tool.entry.name, tool));
      } catch (cause) {
        faults[0] ??= { kind: 'left-out', text: `A tool is left out: ${messageOf(cause).slice(0, 200)}.` };
      }
    }
  }
  return found;
}

function formNames(): string {
  return Array.from(document.forms, (form) => attempt(() => form.getAttribute('toolname'))).join();
}
