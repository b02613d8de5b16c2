import { mergeSignalsSince, type PageActivity } from '../../core/activity.js';
import type { Frame, Page, PageRegistrar } from '../../core/page.js';
import { progressFromSignal } from '../../core/progress.js';
import type { ToolListFault } from '../../core/tool.js';
import { createToolList, type ToolList } from '../../core/tool-list.js';
import type { ToolSource } from '../../core/tool-source.js';
import { diagnoseUnlistedTools } from '../../injected/registry/diagnosis.js';
import type { DiscoveredTool } from '../../injected/registry/discovered-tool.js';
import type { DocumentSource } from '../../injected/registry/document-source.js';
import { createPageSource } from '../../injected/registry/page-source.js';
import { attempt } from '../../util/ignore.js';

export interface CurrentPageOptions {
  /** Follows the page by itself, and reports the tools that never reach a list. Otherwise it is read at `refresh`. */
  isInspected?: boolean;
  /** Tools of the top document that no registry need have. They win over a registry's of the same name. */
  ownTools?(): Pick<DiscoveredTool, 'entry' | 'call'>[];
}

export interface CurrentPage {
  page: Page;
  /** Resolves to the number of tools. */
  refresh(): Promise<number>;
  close(): void;
}

interface AttachedDocument {
  /** Differs from one document of the window to the next. */
  identity: unknown;
  list: ToolList;
  frame: Frame;
  detach(): void;
}

/** Nothing announces a new title, address or frame to a script. */
const POLL_MS = 500;

/** The page that this code runs in, with each of its documents as a source. Nothing is read before a `refresh`. */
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
  /** All that can be seen of a new document of another origin is that its frame has loaded. */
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
      // Its faults may be all that has changed.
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

  /** Whoever waits for this page goes with it, so one that is being left is not waited for. */
  function activity(since: number): PageActivity | undefined {
    if (!reader) return undefined;
    syncDocuments(reader);
    const signs = mergeSignalsSince(since, [reader.signs()]);
    return signs.leftAt === undefined ? signs : undefined;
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

/** Of another origin's frame a parent can read only its own side: the address that it asked for, and `allow`. */
function frameOf(frameWindow: Window): Frame {
  const url = attempt(() => frameWindow.document.URL);
  if (url) return { origin: location.origin, url };
  const element = [...document.querySelectorAll('iframe')].find(({ contentWindow }) => contentWindow === frameWindow);
  const { src = '', allow = 'tools' } = element ?? {};
  const blocked = !/(^|;)\s*tools(?![^\s;])(?!\s+'none')/i.test(allow);
  return { origin: attempt(() => new URL(src).origin) ?? 'null', url: src, blocked };
}
