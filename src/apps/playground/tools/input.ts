import type { JsonObject } from '../../../core/tool.js';
import type { Tab } from '../shell/tab.js';
import type { Site } from '../sites/site.js';
import type { Command, DiskCommand } from './definitions.js';

/** Every tool's arguments in one. A call has passed its own tool's schema, so it has those that the tool requires. */
export interface Input {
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

export interface SiteCall {
  tab: Tab;
  site: Site;
  signal?: AbortSignal;
}

/** Those that a tab runs. */
export type TabsCommand = Exclude<Command, DiskCommand>;
type SiteCommand = Exclude<TabsCommand, 'list_sites' | 'get_website_url' | 'create_site'>;
export type SiteTools = Record<SiteCommand, (call: SiteCall, input: Input) => Promise<object>>;
