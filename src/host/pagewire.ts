import type { Annotations, JsonObject, Outcome } from '../core/tool.js';
import { Merge, type Page, type PlacedTool } from '../hub/directory.js';
import { Guard } from '../hub/hub.js';
import { interrupt } from '../node/interrupt.js';
import { Browsers } from '../sources/cdp/browsers.js';
import { readUrlOrFile } from '../sources/cdp/url.js';

/** Each means what the command's flag of that name does. */
export interface PagewireOptions {
  headless?: boolean;
  browser?: string;
  browserArgs?: readonly string[];
  profile?: string;
  cdp?: readonly string[];
  cdpHeaders?: Record<string, string>;
  legacyAlias?: boolean;
  timeoutMs?: number;
}

export interface PageInfo {
  id: number;
  url: string;
  title: string;
}

export interface PageTool {
  /** The name to call it by. */
  name: string;
  title?: string;
  description: string;
  inputSchema: JsonObject;
  annotations?: Annotations;
  /** The id of its page. */
  page: number;
}

export interface Pagewire {
  /** Opens a URL or an HTML file in a new tab, and resolves once its tools are listed. */
  open(url: string): Promise<PageInfo>;
  pages(): Promise<PageInfo[]>;
  /** The tools of one page, or of all with each name once. */
  tools(page?: number): Promise<PageTool[]>;
  /** Resolves with a tool's failure too. Rejects with a `PagewireError` where the bridge refuses or loses the call. */
  call(name: string, input?: JsonObject, options?: { page?: number; signal?: AbortSignal }): Promise<Outcome>;
  /** Tells when pages or tools may have changed. Returns the function that stops. */
  onChange(listener: () => void): () => void;
  closePage(page: number): Promise<void>;
  close(): Promise<void>;
}

/** The browser source for programs. No browser starts until a page is opened. */
export function createPagewire({ timeoutMs, ...options }: PagewireOptions = {}): Pagewire {
  const merge = new Merge();
  const guard = new Guard(merge, { timeoutMs, interrupt });
  const browsers = new Browsers(merge, options);
  const pageNumbered = (id?: number): Page | undefined => (id === undefined ? undefined : guard.page(id));
  return {
    open: async (url) => pageInfo(await browsers.openTrusted(readUrlOrFile(url))),
    async pages() {
      await browsers.reconnect();
      return guard.pages().map(pageInfo);
    },
    async tools(page) {
      await browsers.reconnect();
      return (page === undefined ? guard.listed() : guard.tools(pageNumbered(page))).map(pageTool);
    },
    async call(name, input = {}, { page, signal } = {}) {
      if (!merge.byName(name)) await browsers.reconnect();
      return guard.call(guard.find(name, pageNumbered(page)), input, { signal });
    },
    onChange: merge.onChange,
    closePage: async (page) => guard.page(page).close?.(),
    close: () => browsers.close(),
  };
}

function pageInfo({ id, url, title }: Page): PageInfo {
  return { id, url, title };
}

function pageTool({ listedName, tool, page }: PlacedTool): PageTool {
  const { title, description, inputSchema, annotations } = tool;
  return { name: listedName, title, description, inputSchema, annotations, page: page.id };
}
