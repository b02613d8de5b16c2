import { type Activity, signsSince } from '../../core/activity.js';
import type { Frame, Page, PageDirectory } from '../../core/page.js';
import { progressFromSignal } from '../../core/progress.js';
import type { Fault } from '../../core/tool.js';
import { createToolList, type ToolList } from '../../core/tool-list.js';
import type { ToolSource } from '../../core/tool-source.js';
import { diagnose } from '../../injected/registry/diagnosis.js';
import type { DocumentSource } from '../../injected/registry/document-source.js';
import type { FoundTool } from '../../injected/registry/found-tool.js';
import { pageSource } from '../../injected/registry/page-source.js';
import { attempt } from '../../util/ignore.js';

export interface ThisPageOptions {
  /** Follows the page by itself, and reports the tools that never reach a list. Otherwise it is read at `refresh`. */
  isInspected?: boolean;
  /** Tools of the top document that no registry need have. They win over a registry's of the same name. */
  ownTools?(): Pick<FoundTool, 'entry' | 'call'>[];
}

export interface ThisPage {
  page: Page;
  /** Resolves to the number of tools. */
  refresh(): Promise<number>;
  close(): void;
}

interface Shown {
  /** Differs from one document of the window to the next. */
  identity: unknown;
  list: ToolList;
  frame: Frame;
  detach(): void;
}

/** Nothing announces a new title, address or frame to a script. */
const LOOK_MS = 500;

/** The page that this code runs in, with each of its documents as a source. Nothing is read before a `refresh`. */
export function attachThisPage(directory: PageDirectory, { isInspected, ownTools }: ThisPageOptions = {}): ThisPage {
  const page = directory.addPage({
    kind: 'browser',
    windowId: 1,
    url: location.href,
    title: document.title,
    activity,
    refresh,
  });
  const life = new AbortController();
  const shown = new Map<Window, Shown>();
  const frameIds = new WeakMap<Window, number>();
  /** All that can be seen of a new document of another origin is that its frame has loaded. */
  const lastLoads = new WeakMap<Window, Event>();
  let lastFrameId = 0;
  let reader: DocumentSource | undefined;

  const identityOf = (home: Window): unknown => attempt(() => home.document) ?? lastLoads.get(home);
  const ownIn = (home: Window): Pick<FoundTool, 'entry' | 'call'>[] => (home === window && ownTools?.()) || [];

  function show(home: Window, source: DocumentSource): Shown {
    if (home !== window && !frameIds.has(home)) frameIds.set(home, ++lastFrameId);
    const frame = { ...frameOf(home), id: frameIds.get(home) };
    const identity = identityOf(home);
    const list = createToolList();
    const call: ToolSource['call'] = (name, input, signal) => {
      const own = ownIn(home).find(({ entry }) => entry.name === name);
      const choose = (): FoundTool | undefined =>
        !home.closed && identityOf(home) === identity ? source.found().get(home)?.get(name) : undefined;
      return own ? own.call(input, signal) : source.callFound(name, choose, input, progressFromSignal(signal));
    };
    const faults = (): readonly Fault[] => (home === window ? source.faults() : []);
    return { identity, list, frame, detach: directory.attach(page, frame, { ...list, faults, call }) };
  }

  function look(source: DocumentSource): void {
    if (life.signal.aborted) return;
    if (page.url !== location.href || page.title !== document.title)
      directory.updatePage(page, { url: location.href, title: document.title });
    const children = [...document.querySelectorAll('iframe')].flatMap(({ contentWindow }) => contentWindow ?? []);
    const homes = new Set([window, ...children, ...source.found().keys()].filter(({ closed }) => !closed));
    for (const [home, { identity, detach }] of shown) {
      if (homes.has(home) && identity === identityOf(home)) continue;
      shown.delete(home);
      detach();
    }
    for (const home of homes) {
      const document = shown.get(home) ?? show(home, source);
      shown.set(home, document);
      const { url, blocked } = frameOf(home);
      if (url !== document.frame.url || blocked !== document.frame.blocked) {
        Object.assign(document.frame, { url, blocked });
        directory.updatePage(page, {});
      }
      const found = source.found().get(home)?.values() ?? [];
      document.list.update([...ownIn(home), ...found].map(({ entry }) => entry));
    }
  }

  function startReading(): DocumentSource {
    const source = pageSource({ exposed: true, diagnose: isInspected ? diagnose : undefined });
    const onLoad = (event: Event): unknown => {
      const home = (event.target as HTMLIFrameElement).contentWindow;
      return home && lastLoads.set(home, event);
    };
    document.addEventListener('load', onLoad, { capture: true, signal: life.signal });
    life.signal.addEventListener('abort', source.close);
    source.keepReading(Boolean(isInspected));
    source.onChange(() => {
      look(source);
      // Its faults may be all that has changed.
      directory.updatePage(page, {});
    });
    const timer = isInspected ? setInterval(look, LOOK_MS, source) : undefined;
    life.signal.addEventListener('abort', () => clearInterval(timer));
    return source;
  }

  async function refresh(): Promise<number> {
    if (life.signal.aborted) return 0;
    reader ??= startReading();
    await reader.refresh({ all: true });
    look(reader);
    return [...shown.values()].reduce((count, { list }) => count + list.tools().length, 0);
  }

  /** Whoever waits for this page goes with it, so one that is being left is not waited for. */
  function activity(since: number): Activity | undefined {
    if (!reader) return undefined;
    look(reader);
    const signs = signsSince(since, [reader.signs()]);
    return signs.leftAt === undefined ? signs : undefined;
  }

  return {
    page,
    refresh,
    close() {
      life.abort();
      directory.removePage(page);
    },
  };
}

/** Of another origin's frame a parent can read only its own side: the address that it asked for, and `allow`. */
function frameOf(home: Window): Frame {
  const url = attempt(() => home.document.URL);
  if (url) return { origin: location.origin, url };
  const element = [...document.querySelectorAll('iframe')].find(({ contentWindow }) => contentWindow === home);
  const { src = '', allow = 'tools' } = element ?? {};
  const blocked = !/(^|;)\s*tools(?![^\s;])(?!\s+'none')/i.test(allow);
  return { origin: attempt(() => new URL(src).origin) ?? 'null', url: src, blocked };
}
