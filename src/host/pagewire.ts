import type { Page } from '../core/page.js';
import type { Annotations, JsonObject, Outcome } from '../core/tool.js';
import type { PlacedTool } from '../hub/directory.js';
import { readUrlOrFile } from '../sources/cdp/url.js';
import { createHost, type Host } from './host.js';
import type { Addresses, PagewireOptions } from './options.js';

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
  /** Resolves when the relay, the playground and the server are running, as far as they were asked for. */
  ready: Promise<Addresses>;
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

/** pagewire for programs. No browser starts until a page is opened. */
export function createPagewire(options: PagewireOptions = {}): Pagewire {
  return faceOf(createHost(options));
}

/** @internal */
export function faceOf({ hub, ready, close }: Host): Pagewire {
  return {
    ready,
    async open(url) {
      await ready;
      return pageInfo(await hub.open(readUrlOrFile(url)));
    },
    async pages() {
      await ready.then(() => hub.reconnect());
      return hub.pages().map(pageInfo);
    },
    async tools(page) {
      await ready.then(() => hub.reconnect());
      return (page === undefined ? hub.listed() : hub.tools(hub.page(page))).map(pageTool);
    },
    async call(name, input = {}, { page, signal } = {}) {
      await ready;
      return hub.call(await hub.find(name, page), input, { signal, caller: 'program' });
    },
    onChange: hub.directory.onChange,
    closePage: async (page) => hub.close(hub.page(page)),
    close,
  };
}

function pageInfo({ id, url, title }: Page): PageInfo {
  return { id, url, title };
}

function pageTool({ listedName, tool, page }: PlacedTool): PageTool {
  const { title, description, inputSchema, annotations } = tool;
  return { name: listedName, title, description, inputSchema, annotations, page: page.id };
}
