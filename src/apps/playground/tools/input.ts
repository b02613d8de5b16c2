import type { DiskCommand, PlaygroundCommand } from '../../../protocol/playground/tools.js';
import type { JsonObject } from '../../../util/json.js';
import type { PlaygroundTab } from '../shell/tab.js';
import type { RunningSite } from '../sites/site.js';

/**
 * The arguments of all the playground's tools in one type. A call has passed its tool's schema, so it has those that
 * the tool requires.
 */
export interface PlaygroundToolInput {
  siteId: string;
  name?: string;
  newName: string;
  code: string;
  url: string;
  method?: string;
  headers?: JsonObject;
  body?: string | JsonObject;
  format?: 'raw' | 'markdown';
  redirect?: 'follow' | 'manual';
  path: string;
  contents: string;
  encoding?: 'utf8' | 'base64';
  recursive?: boolean;
  after?: number;
  plugin?: string;
}

/** What the handler of a tool that works on one site is given. */
export interface SiteToolContext {
  tab: PlaygroundTab;
  site: RunningSite;
  signal?: AbortSignal;
}

/** The commands that run in a tab, as opposed to in pagewire's process. */
export type TabCommand = Exclude<PlaygroundCommand, DiskCommand>;
type SiteCommand = Exclude<TabCommand, 'list_sites' | 'get_website_url' | 'create_site'>;
/** A handler for each command that works on one site. */
export type SiteTools = Record<SiteCommand, (call: SiteToolContext, input: PlaygroundToolInput) => Promise<object>>;
