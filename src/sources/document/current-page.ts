import { mergeSignalsSince, type PageActivity } from '../../core/activity.js';
import type { Frame } from '../../core/frame.js';
import type { Page, PageRegistrar } from '../../core/page.js';
import { progressFromSignal } from '../../core/progress.js';
import type { ToolListFault } from '../../core/tool.js';
import { createToolList, type ToolList } from '../../core/tool-list.js';
import type { ToolSource } from '../../core/tool-source.js';
import { diagnoseUnlistedTools } from '../../injected/registry/diagnosis.js';
import type { DiscoveredTool } from '../../injected/registry/discovered-tool.js';
import type { DocumentSource } from '../../injected/registry/document-source.js';
import { createPageSource } from '../../injected/registry/page-source.js';
import { attempt } from '../../util/ignore.js';

/** The options of `attachCurrentPage`. */
export interface CurrentPageOptions {
  /**
   * Polls the page for changes, and reports the tools that are never listed. Otherwise the page is read only at
   * `refresh`.
   */
  isInspected?: boolean;
  /** Extra tools of the top document, which need no registry. They override a registry's tools with the same name. */
  ownTools?(): Pick<DiscoveredTool, 'entry' | 'call'>[];
}

/** The page that this code runs in, as it is registered with an in-page hub. */
export interface CurrentPage {
  page: Page;
  /** Reads the page's tools again, and resolves to their number. */
  refresh(): Promise<number>;
  close(): void;
}

interface AttachedDocument {
  /** Changes whenever the window gets a new document. */
  identity: unknown;
  list: ToolList;
  frame: Frame;
  detach(): void;
}

/** Polling is needed, because no event reports a new title, URL or frame. */
const POLL_MS = 500;

/**
 * Registers the page that this code runs in with a hub, with one tool source for each of its documents. Nothing is read
 * before the first `refresh`.
 */
export function attachCurrentPage(
  directory: PageRegistrar,
  { isInspected, ownTools }: CurrentPageOptions = {},
): CurrentPage {
  const page = directory.addPage({
    kind: 'browser',
    windowId: 1,
    url: location.href,
    title: document.title,
    activity,
    refresh,
  });
  const lifetime = new AbortController();
  const attached = new Map<Window, AttachedDocument>();
  const frameIds = new WeakMap<Window, number>();
  /** Each frame's last `load` event, which is the only visible sign that a cross-origin frame has a new document. */
  const lastLoads = new WeakMap<Window, Event>();
  let lastFrameId = 0;
  let reader: DocumentSource | undefined;

  const identityOf = (frameWindow: Window): unknown =>
    attempt(() => frameWindow.document) ?? lastLoads.get(frameWindow);
  const ownIn = (frameWindow: Window): Pick<DiscoveredTool, 'entry' | 'call'>[] =>
    (frameWindow === window && ownTools?.()) || [];

  function attachDocument(frameWindow: Window, source: DocumentSource): AttachedDocument {
    if (frameWindow !== window && !frameIds.has(frameWindow)) frameIds.set(frameWindow, ++lastFrameId);
    const frame = { ...frameOf(frameWindow), id: frameIds.get(frameWindow) };
    const identity = identityOf(frameWindow);
    const list = createToolList();
    const call: ToolSource['call'] = (name, input, signal) => {
      const own = ownIn(frameWindow).find(({ entry }) => entry.name === name);
      const choose = (): DiscoveredTool | undefined =>
        !frameWindow.closed && identityOf(frameWindow) === identity
          ? source.discoveredTools().get(frameWindow)?.get(name)
          : undefined;
      return own ? own.call(input, signal) : source.callDiscovered(name, choose, input, progressFromSignal(signal));
    };
    const faults = (): readonly ToolListFault[] => (frameWindow === window ? source.faults() : []);
    return { identity, list, frame, detach: directory.attach(page, frame, { ...list, faults, call }) };
  }

  function syncDocuments(source: DocumentSource): void {
    if (lifetime.signal.aborted) return;
    if (page.url !== location.href || page.title !== document.title)
      directory.updatePage(page, { url: location.href, title: document.title });
    const children = [...document.querySelectorAll('iframe')].flatMap(({ contentWindow }) => contentWindow ?? []);
    const windows = new Set([window, ...children, ...source.discoveredTools().keys()].filter(({ closed }) => !closed));
    for (const [frameWindow, { identity, detach }] of attached) {
      if (windows.has(frameWindow) && identity === identityOf(frameWindow)) continue;
      attached.delete(frameWindow);
      detach();
    }
    for (const frameWindow of windows) {
      const document = attached.get(frameWindow) ?? attachDocument(frameWindow, source);
      attached.set(frameWindow, document);
      const { url, blocked } = frameOf(frameWindow);
      if (url !== document.frame.url || blocked !== document.frame.blocked) {
        Object.assign(document.frame, { url, blocked });
        directory.updatePage(page, {});
      }
      const found = source.discoveredTools().get(frameWindow)?.values() ?? [];
      document.list.update([...ownIn(frameWindow), ...found].map(({ entry }) => entry));
    }
  }

  function startReading(): DocumentSource {
    const source = createPageSource({ exposed: true, diagnose: isInspected ? diagnoseUnlistedTools : undefined });
    const onLoad = (event: Event): unknown => {
      const frameWindow = (event.target as HTMLIFrameElement).contentWindow;
      return frameWindow && lastLoads.set(frameWindow, event);
    };
    document.addEventListener('load', onLoad, { capture: true, signal: lifetime.signal });
    lifetime.signal.addEventListener('abort', source.close);
    source.setPolling(Boolean(isInspected));
    source.onChange(() => {
      syncDocuments(source);
      // Notify even if no tool changed, because the faults may have.
      directory.updatePage(page, {});
    });
    const timer = isInspected ? setInterval(syncDocuments, POLL_MS, source) : undefined;
    lifetime.signal.addEventListener('abort', () => clearInterval(timer));
    return source;
  }

  async function refresh(): Promise<number> {
    if (lifetime.signal.aborted) return 0;
    reader ??= startReading();
    await reader.refresh({ all: true });
    syncDocuments(reader);
    return [...attached.values()].reduce((count, { list }) => count + list.tools().length, 0);
  }

  /** An unloading page reports no activity, because the code that would wait for it unloads too. */
  function activity(since: number): PageActivity | undefined {
    if (!reader) return undefined;
    syncDocuments(reader);
    const signals = mergeSignalsSince(since, [reader.activitySignals()]);
    return signals.leftAt === undefined ? signals : undefined;
  }

  return {
    page,
    refresh,
    close() {
      lifetime.abort();
      directory.removePage(page);
    },
  };
}

/** Describes a frame. For a cross-origin frame, a parent can read only its element's `src` and `allow`. */
function frameOf(frameWindow: Window): Frame {
  const url = attempt(() => frameWindow.document.URL);
  if (url) return { origin: location.origin, url };
  const element = [...document.querySelectorAll('iframe')].find(({ contentWindow }) => contentWindow === frameWindow);
  const { src = '', allow = 'tools' } = element ?? {};
  const blocked = !/(^|;)\s*tools(?![^\s;])(?!\s+'none')/i.test(allow);
  return { origin: attempt(() => new URL(src).origin) ?? 'null', url: src, blocked };
}
