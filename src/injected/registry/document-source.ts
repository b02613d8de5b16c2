import type { ActivitySignals } from '../../core/activity.js';
import { unknownToolError } from '../../core/errors.js';
import { runUnlessCanceled } from '../../core/outcome.js';
import { type Progress, progressFromSignal } from '../../core/progress.js';
import { MAX_TOOLS_PER_DOCUMENT } from '../../core/sanitize-tools.js';
import type { Outcome, RegistrationMethod, ToolListFault } from '../../core/tool.js';
import { createToolList, MAX_CHANGES_PER_SECOND } from '../../core/tool-list.js';
import type { ToolSource } from '../../core/tool-source.js';
import { errorMessage } from '../../util/error-message.js';
import { attempt } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import { runUnlessAborted, sleep } from '../../util/waiting.js';
import { clearOwnTimeout, setOwnTimeout } from '../own-timers.js';
import { DocumentActivityMonitor } from './activity-monitor.js';
import { findRegistries, type Untyped } from './dialects.js';
import { type DiscoveredTool, type DiscoveryOptions, toDiscoveredTool } from './discovered-tool.js';
import { onRegistration } from './interceptor.js';
import { explainMissingTools } from './no-tools-causes.js';
import { RegistryWatcher } from './registry-watcher.js';
import { createRenderWaiter } from './render.js';

/**
 * The tools of one document, as a `ToolSource`. It lists one tool for each name: the document's own, or else the first
 * frame's.
 */
export interface DocumentSource extends ToolSource {
  faults(): readonly ToolListFault[];
  /** Every discovered tool, by window and name. The map is replaced at each read, never mutated. */
  discoveredTools(): ReadonlyMap<Window, ReadonlyMap<unknown, DiscoveredTool>>;
  /** @internal Calls the tool that `choose` gives once the list is up to date. */
  callDiscovered(
    name: string,
    choose: () => DiscoveredTool | undefined,
    input: JsonObject,
    progress: Progress,
  ): Promise<Outcome>;
  activitySignals(): ActivitySignals;
  /**
   * A signal that aborts when the document next starts to unload. After that, a result must be sent without waiting for
   * a task.
   */
  unloadSignal(): AbortSignal;
  /**
   * Reads the registries now. With `all`, that includes those that fired no `toolchange`. The list is empty until the
   * first read.
   */
  refresh(options?: { all?: boolean }): Promise<void>;
  /** Turns background reading on or off. While it is off, registries are read only for a call or a `refresh`. */
  setPolling(isOn: boolean): void;
  close(): void;
}

/** The options of `createDocumentSource`. `find` replaces the search for the document's registries. */
export interface DocumentSourceOptions extends DiscoveryOptions {
  find?(): Map<Untyped, RegistrationMethod>;
  /** While the list is empty, adds faults that explain why. */
  explainsMissingTools?: boolean;
  /** Adds faults, given each registry's entries. */
  diagnose?(entries: Map<Untyped, Untyped[]>): ToolListFault[];
}

const POLL_MS = 250;
const CHANGE_GAP_MS = 1000 / MAX_CHANGES_PER_SECOND;

/** Creates a `ToolSource` for this document's tools, from every registry that it has now or gets later. */
export function createDocumentSource({
  find = findRegistries,
  diagnose,
  explainsMissingTools,
  ...options
}: DocumentSourceOptions = {}): DocumentSource {
  const { update, ...list } = createToolList();
  const lifetime = new AbortController();
  const registries = new RegistryWatcher(
    find,
    () => schedule(changedAt + CHANGE_GAP_MS - performance.now()),
    lifetime.signal,
  );
  let found = new Map<Window, Map<unknown, DiscoveredTool>>();
  let currentRead = Promise.resolve();
  let nextRead: Promise<void> | undefined;
  /** Whether the next read has to list every registry. */
  let needsFullRead = false;
  /** Whether a read in progress has consumed a change notification, and has not updated the list yet. */
  let isCatchingUp = false;
  let listedForms = '';
  let isPolling = true;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let changedAt = 0;
  const monitor = new DocumentActivityMonitor(lifetime.signal);
  const afterRender = createRenderWaiter(lifetime.signal);

  function schedule(ms: number): void {
    clearOwnTimeout(timer);
    if (isPolling && !lifetime.signal.aborted) timer = setOwnTimeout(refresh, ms);
  }

  async function read(): Promise<void> {
    const forms = formNames();
    const all = needsFullRead || forms !== listedForms;
    isCatchingUp = all || registries.hasPendingChange;
    // The browser registers a form's tool one task after the form is inserted.
    if (forms !== listedForms) await sleep(0);
    [needsFullRead, listedForms] = [false, forms];
    const { mayHaveChanged, faults } = await registries.read(all);
    if (diagnose) faults.push(...diagnose(registries.entries));
    const mayDiffer =
      mayHaveChanged || list.faults().length || faults.length || (!list.tools().length && explainsMissingTools);
    if (lifetime.signal.aborted || !mayDiffer) return;
    found = findTools(registries, options, faults);
    const entries = [...found.values()].flatMap((tools) => [...tools.values()].map(({ entry }) => entry));
    update(entries, explainsMissingTools && !entries.length ? [...faults, ...explainMissingTools()] : faults);
  }

  function refresh({ all = false } = {}): Promise<void> {
    needsFullRead ||= all;
    nextRead ??= currentRead.then(async () => {
      nextRead = undefined;
      await read().catch(reportError);
      isCatchingUp = false;
      // Keep polling: a registry can appear at any time, and no event reports that.
      schedule(registries.hasPendingChange ? CHANGE_GAP_MS : POLL_MS);
    });
    currentRead = nextRead;
    return currentRead;
  }

  /** A site's own registry may replace or remove a handler without firing an event. */
  const mayBeStale = (tool?: DiscoveredTool): boolean =>
    needsFullRead || isCatchingUp || registries.hasPendingChange || !tool?.announcesChanges;

  const callDiscovered: DocumentSource['callDiscovered'] = (
    name,
    choose,
    input,
    { signal, permissions, onLateOutcome },
  ) =>
    runUnlessCanceled(signal, async () => {
      if (mayBeStale(choose())) await refresh();
      const tool = choose();
      if (!tool) throw unknownToolError(name);
      if (signal.aborted) return { status: 'canceled' };
      const unloading = monitor.unloadSignal;
      const stopWatching = monitor.beginCall();
      try {
        const outcome = await tool.call(input, signal, permissions.maySubmitForm);
        // Update the list before returning, so that the caller already knows which tools the call added or removed. If
        // the document is unloading, there is no time to wait for that.
        await runUnlessAborted(unloading, afterRender);
        if (mayBeStale(tool) || formNames() !== listedForms) await runUnlessAborted(unloading, refresh);
        if (signal.aborted) onLateOutcome?.(outcome);
        return outcome;
      } finally {
        stopWatching();
      }
    });

  function firstNamed(name: string): DiscoveredTool | undefined {
    for (const tools of found.values()) if (tools.has(name)) return tools.get(name);
    return undefined;
  }

  const stopListening = onRegistration(() => {
    needsFullRead = true;
  });
  list.onChange(() => {
    changedAt = performance.now();
  });
  void refresh();
  return {
    ...list,
    discoveredTools: () => found,
    call: (name, input, signal) => callDiscovered(name, () => firstNamed(name), input, progressFromSignal(signal)),
    callWithProgress: (progress, name, input) => callDiscovered(name, () => firstNamed(name), input, progress),
    callDiscovered,
    activitySignals: () => monitor.read(),
    unloadSignal: () => monitor.unloadSignal,
    refresh,
    setPolling(isOn) {
      if (isOn === isPolling) return;
      isPolling = isOn;
      schedule(0);
    },
    close() {
      lifetime.abort();
      stopListening();
      clearOwnTimeout(timer);
    },
  };
}

/** Groups the tools by window, this one first. If a window has two with one name, the earlier registry's wins. */
function findTools(
  { entries, routes }: RegistryWatcher,
  options: DiscoveryOptions,
  faults: ToolListFault[],
): Map<Window, Map<unknown, DiscoveredTool>> {
  const found = new Map<Window, Map<unknown, DiscoveredTool>>([[window, new Map()]]);
  for (const [registry, via] of routes) {
    for (const entry of entries.get(registry)?.slice(0, 2 * MAX_TOOLS_PER_DOCUMENT) ?? []) {
      try {
        const tool = toDiscoveredTool(registry, via, entry, options);
        if (!tool) continue;
        const ofWindow = found.get(tool.ownerWindow) ?? new Map<unknown, DiscoveredTool>();
        const first = ofWindow.get(tool.entry.name);
        if (first) first.entry.title ||= tool.entry.title;
        else found.set(tool.ownerWindow, ofWindow.set(tool.entry.name, tool));
      } catch (cause) {
        faults[0] ??= { kind: 'left-out', text: `A tool is left out: ${errorMessage(cause).slice(0, 200)}.` };
      }
    }
  }
  return found;
}

function formNames(): string {
  return Array.from(document.forms, (form) => attempt(() => form.getAttribute('toolname'))).join();
}
