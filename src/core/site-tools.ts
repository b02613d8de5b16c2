// Site tools: tools that the user has for a site, and that the site knows nothing of.
import type { JsonObject, Outcome, Tool } from './tool.js';

/** A document of the tab, in the words that a custom tool gets it in. */
export interface FrameMatch {
  frame_id: string;
  session_id: string;
  target_id: string | null;
  top_target_id: string;
  url: string;
}

/** What one call of a custom tool may do with its tab, and from there with the browser. */
export interface Controls {
  frames(): Promise<FrameMatch[]>;
  /** Calls a function, given as its source, as a script of the top document. */
  runInPage(source: string, input: JsonObject): Promise<Outcome>;
  /** The browser's half of a helper. Arguments and result are JSON, and the arguments are not trusted. */
  use(helper: string, args: unknown[]): Promise<unknown>;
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
  run(controls: Controls, input: JsonObject, signal: AbortSignal): Promise<Outcome>;
}

export interface Batch {
  namespace: string;
  source: string;
  /** Every tool of the namespace goes, in the same step. */
  replaces?: boolean;
}

/** All custom tools, those of the user's folder too, for a front that changes them. Nothing here touches a file. */
export interface CustomCatalogue {
  list(): Promise<readonly CustomTool[]>;
  /** Adds all of a batch or nothing. `taken` is a name that the namespace has already. */
  add(batch: Batch): Promise<{ added: readonly CustomTool[] } | { taken: string }>;
  has(id: string): boolean;
  remove(id: string): void;
}
