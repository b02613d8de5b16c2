// Site tools: tools that the user has for a site, and that the site knows nothing of.

import type { JsonObject } from '../util/json.js';
import type { Step } from './step.js';
import type { Outcome, Tool } from './tool.js';

/** A custom tool's file, or a batch that is posted: its bytes, its tools, and the patterns of each. */
export const MAX_CUSTOM_SOURCE_SIZE = 8_000_000;

/** Steps with arguments in them, and the page on which they begin. */
export interface Recipe {
  name: string;
  description: string;
  url: string;
  inputSchema: JsonObject;
  steps: readonly Step[];
}

export interface SavedTool {
  kind: 'saved';
  tool: Tool;
  recipe: Recipe;
  file: string;
}

export type SiteTool = SavedTool | CustomTool;

/** The user's own script, for documents whose URL matches. */
export interface InjectedUserScript {
  pattern: RegExp;
  source: string;
}

export interface SiteToolSource {
  readonly custom: CustomToolRegistry;
  /** For a tab whose documents are at these addresses, the top one first. A tool that has not changed is the same object. */
  toolsAt(addresses: readonly string[]): readonly SiteTool[];
  onChange(listener: () => void): () => void;
  /** Resolves once `toolsAt` is whole for these addresses. Absent where it is already. */
  prepare(addresses: readonly string[]): Promise<void> | undefined;
  /** Takes in what has changed on disk. */
  refresh(): void;
  /** Each names a file that is left out, and why. */
  faults(): readonly string[];
  /** Those of the files that a tool of this name may be from. */
  faultsOf(name: string): readonly string[];
  /** Absent where there is no folder. */
  save: ((recipe: Recipe) => SavedTool) | undefined;
}

/** What a saved tool belongs to: a host and its port, with or without `www.`. */
export function siteOf(url: string): string | undefined {
  return /^https?:/i.test(url) && URL.canParse(url) ? new URL(url).host.replace(/^www\./, '') : undefined;
}

/** A document of the tab, in the words that a custom tool gets it in. */
export interface FrameMatch {
  frame_id: string;
  session_id: string;
  target_id: string | null;
  top_target_id: string;
  url: string;
}

/** What one call of a custom tool may do with its tab, and from there with the browser. */
export interface CustomToolContext {
  /** Attaches to the tab, whose events count from here on, and gives its frames. */
  frames(): Promise<FrameMatch[]>;
  /** Sets the custom tools that the tool's code finds in the page's `getTools()`. */
  exposeToolsInPage(tools: () => Promise<readonly CustomTool[]>): void;
  /** Calls a function, given as its source, as a script of the top document. */
  runInPage(source: string, input: JsonObject): Promise<Outcome>;
  /** The browser's half of a helper. Arguments and result are JSON, and the arguments are not trusted. */
  callHelper(helper: string, args: unknown[]): Promise<unknown>;
  /** The body has ended: stops the helpers and scripts that it left running. The call's end does that too. */
  stop(): Promise<void>;
  /** Waits for the timers that the tool has left in its page, and for a navigation that it has begun. */
  waitForScheduled(): Promise<void>;
}

/** Code in Kernel's format. */
export interface CustomTool {
  kind: 'custom';
  tool: Tool;
  id: string;
  namespace: string;
  runsIn: 'page' | 'cdp';
  patterns: readonly string[];
  matches(url: string): boolean;
  /** Settles at once when the signal aborts, as `canceled`. */
  run(controls: CustomToolContext, input: JsonObject, signal: AbortSignal): Promise<Outcome>;
}

export interface CustomToolBatch {
  namespace: string;
  source: string;
  /** Every tool of the namespace goes, in the same step. */
  replaces?: boolean;
}

/** All custom tools, those of the user's folder too, for a front that changes them. Nothing here touches a file. */
export interface CustomToolRegistry {
  list(): Promise<readonly CustomTool[]>;
  /** Adds all of a batch or nothing. `taken` is a name that the namespace has already. */
  add(batch: CustomToolBatch): Promise<{ added: readonly CustomTool[] } | { taken: string }>;
  has(id: string): boolean;
  remove(id: string): void;
}
