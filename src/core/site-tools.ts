// Site tools are the user's own tools for a site, which knows nothing of them: saved tools (recorded steps) and custom
// tools (code).

import type { JsonObject } from '../util/json.js';
import type { Step } from './step.js';
import type { Outcome, Tool } from './tool.js';

/** The size of a custom tool's file or posted source, in bytes. */
export const MAX_CUSTOM_SOURCE_SIZE = 8_000_000;

/** What a saved tool does: the URL at which it begins, and steps with `{{placeholders}}` for its arguments. */
export interface Recipe {
  name: string;
  description: string;
  url: string;
  inputSchema: JsonObject;
  steps: readonly Step[];
}

/** A tool that replays recorded steps, from a JSON file under `--site-tools`. */
export interface SavedTool {
  kind: 'saved';
  tool: Tool;
  recipe: Recipe;
  file: string;
}

/** A tool that the user has added to a site. */
export type SiteTool = SavedTool | CustomTool;

/** A script of `--inject`, which runs in every document whose URL matches. */
export interface InjectedUserScript {
  pattern: RegExp;
  source: string;
}

/** Where the hub gets the user's saved and custom tools. */
export interface SiteToolSource {
  readonly custom: CustomToolRegistry;
  /**
   * The tools for a tab whose frames are at these URLs, the top one first. A tool that has not changed is the same
   * object.
   */
  toolsAt(addresses: readonly string[]): readonly SiteTool[];
  onChange(listener: () => void): () => void;
  /** Resolves once `toolsAt` is complete for these URLs. Returns undefined if it is already. */
  prepare(addresses: readonly string[]): Promise<void> | undefined;
  /** Reads the files that have changed on disk. */
  refresh(): void;
  /** Each names a file that is left out, and why. */
  faults(): readonly string[];
  /** The faults of the broken files that a tool of this name may come from. */
  faultsOf(name: string): readonly string[];
  /** Writes a saved tool's file. Undefined without `--site-tools`. */
  save: ((recipe: Recipe) => SavedTool) | undefined;
}

/** The site that a saved tool belongs to: the URL's host and port, without `www.`. */
export function siteOf(url: string): string | undefined {
  return /^https?:/i.test(url) && URL.canParse(url) ? new URL(url).host.replace(/^www\./, '') : undefined;
}

/** A frame as a `cdp` tool finds it in `matches`. The field names are Kernel's. */
export interface FrameMatch {
  frame_id: string;
  session_id: string;
  target_id: string | null;
  top_target_id: string;
  url: string;
}

/** The browser as one call of a custom tool sees it: its tab, and the helpers that reach further. */
export interface CustomToolContext {
  /** Attaches to the tab, whose events count from here on, and gives its frames. */
  frames(): Promise<FrameMatch[]>;
  /** Sets the custom tools that the tool's code finds in the page's `getTools()`. */
  exposeToolsInPage(tools: () => Promise<readonly CustomTool[]>): void;
  /** Calls a function, given as its source, as a script of the top document. */
  runInPage(source: string, input: JsonObject): Promise<Outcome>;
  /**
   * Runs a helper such as `click` for the sandbox. Arguments and result are JSON, and the arguments are not trusted.
   */
  callHelper(helper: string, args: unknown[]): Promise<unknown>;
  /**
   * Called when the tool's code has ended: stops the helpers and scripts that it left running. The call's end does that
   * too.
   */
  stop(): Promise<void>;
  /** Waits for the timers that the tool has left in its page, and for a navigation that it has begun. */
  waitForScheduled(): Promise<void>;
}

/** A tool whose code the user has written for a site, in Kernel's format. It runs in the page or in a sandbox. */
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

/** The source of some custom tools, as it is posted over REST. */
export interface CustomToolBatch {
  namespace: string;
  source: string;
  /** Removes all the namespace's other tools in the same step. */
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

/** What a call of a custom tool passes to the hooks that it installs in its page (injected/entries/custom-tool-hooks.ts). */
export interface CustomToolHookOptions {
  /** The `sourceURL` of the tool's code, by which its calls are recognised on the stack. */
  sourceUrl: string;
  /** The tab's custom tools, as entries of `getTools()`. */
  tools: { name: string }[];
  /** A timer with a longer delay is not waited for. */
  maxDelayMs: number;
}
