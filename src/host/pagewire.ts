import type { Page } from '../core/page.js';
import type { Annotations, Outcome } from '../core/tool.js';
import { ClientSession } from '../hub/clients/client-session.js';
import { closePage, openPage } from '../hub/clients/open-page.js';
import { OwnTabs } from '../hub/clients/own-tabs.js';
import { listedToolsFor } from '../hub/clients/tab-routing.js';
import type { RegisteredTool } from '../hub/page-registry.js';
import { builtInsOf, resolveCall } from '../hub/resolve-call.js';
import { parseTypedUrlOrFile } from '../sources/browser/url.js';
import type { JsonObject } from '../util/json.js';
import { assertKnownOptions, assertOptionKinds } from './check-options.js';
import { createHost, type Host } from './host.js';
import type { Addresses, PagewireOptions } from './options.js';

/** An open tab, as the Node API gives it. */
export interface PageInfo {
  id: number;
  url: string;
  title: string;
}

/** A tool of an open tab, as the Node API gives it. */
export interface PageTool {
  /** The name to call it by. */
  name: string;
  title?: string;
  description: string;
  inputSchema: JsonObject;
  annotations?: Annotations;
  /** The id of its page. */
  page: number;
  /** Set where the tool is the user's, and not the site's. */
  siteTool?: 'saved' | 'custom';
}

/** The Node API, which `createPagewire` returns: it opens pages, and lists and calls their tools. */
export interface Pagewire {
  /** Resolves when the relay, the playground and the server are running, as far as they were asked for. */
  ready: Promise<Addresses>;
  /** Opens a URL or an HTML file in a new tab, and resolves once it is ready. The notes say why tools are missing, and what has changed. */
  open(url: string): Promise<PageInfo & { notes?: string[] }>;
  pages(): Promise<PageInfo[]>;
  /** The tools of one page, or of all with each name once. */
  tools(page?: number): Promise<PageTool[]>;
  /**
   * Calls a page's tool, or one of page access such as `webmcp_read_page`. Resolves with a tool's failure too. Rejects
   * with a `PagewireError` where the bridge refuses or loses the call.
   */
  call(name: string, input?: JsonObject, options?: { page?: number; signal?: AbortSignal }): Promise<Outcome>;
  /** Tells when pages or tools may have changed. Returns the function that stops. */
  onChange(listener: () => void): () => void;
  closePage(page: number): Promise<void>;
  close(): Promise<void>;
}

/** pagewire for programs. No browser starts until a page is opened. */
export function createPagewire(options: PagewireOptions = {}): Pagewire {
  assertKnownOptions(options);
  return createPagewireApi(createHost(options));
}

/** @internal The Node API on a host that exists already. */
export function createPagewireApi({ hub, ready, close }: Host): Pagewire {
  const session = new ClientSession(hub, {
    kind: 'local',
    caller: 'program',
    ownTabs: new OwnTabs(hub.registry),
    preferences: { wantsRows: true },
  });
  return {
    ready,
    async open(url) {
      await ready;
      const { page, notes } = await openPage(hub, session, parseTypedUrlOrFile(url), { withHints: true });
      return { ...pageInfo(page), ...(notes.length && { notes }) };
    },
    async pages() {
      await ready.then(() => hub.reconnect());
      return hub.pages().map(pageInfo);
    },
    async tools(page) {
      await ready.then(() => hub.reconnect());
      return (page === undefined ? listedToolsFor(hub, session) : hub.tools(hub.page(page))).map(pageTool);
    },
    async call(name, input = {}, options = {}) {
      assertOptionKinds(options, { page: 'value', signal: 'value' }, "a call's options");
      const { page, signal } = options;
      await ready;
      const call = await resolveCall(
        hub,
        session,
        { name, input, page },
        { signal, builtIns: builtInsOf(hub, 'node') },
      );
      return session.call(call, { signal });
    },
    onChange: hub.registry.onChange,
    closePage: (id) => closePage(hub, session, id),
    close,
  };
}

function pageInfo({ id, url, title }: Page): PageInfo {
  return { id, url, title };
}

function pageTool({ listedName, tool, page, siteTool }: RegisteredTool): PageTool {
  const { title, description, inputSchema, annotations } = tool;
  return {
    name: listedName,
    title,
    description,
    inputSchema,
    annotations,
    page: page.id,
    ...(siteTool && { siteTool: siteTool.kind }),
  };
}
