// The interface through which a driver with a debugger shows the injected script what no script can see by itself:
// closed shadow roots, `ElementInternals`, the objects behind code editors, and click listeners.

/** The closed shadow roots of one document that are read. */
export const MAX_CLOSED_ROOTS = 10_000;

/** What a document holds, as far as the injected script can see. */
export interface DocumentSurvey {
  /** The elements in the document and in its known shadow roots. */
  elementCount: number;
  closedRootCount: number;
  /** How many custom elements without a known shadow root the surveys have seen so far. */
  bareHostCount: number;
  hasShadowRoots: boolean;
  hasFrames: boolean;
  /** The names of the custom elements whose `ElementInternals` have not been looked for. */
  newCustomTags: string[];
  hasNewEditors: boolean;
}

/** What the accessibility tree says of a custom element: its `role`, and its states by their names without `aria-`. */
export type AriaValues = Record<string, string>;

/** The part of the injected script that exists only in an isolated world. Nodes are passed by their handles. */
export interface InspectedScript {
  /**
   * Searches the document, and decides which custom elements and editors are new. With `keepsRoots` it does not look for
   * new shadow roots, which is most of its cost.
   */
  survey(keepsRoots?: boolean): DocumentSurvey;
  /** The document, and the first `limit` of its known shadow roots. */
  documentAndShadowRoots(limit: number): unknown[];
  /** Has snapshots treat these nodes as clickable, since they have click listeners. */
  markClickListeners(...nodes: unknown[]): void;

  /**
   * The elements that may have a closed shadow root, with one of these names if any are given. Each is given once,
   * until a call with `startsOver`.
   */
  takePossibleHosts(tags: string[] | undefined, startsOver: boolean): unknown[];
  addClosedRoots(...roots: unknown[]): void;

  /** The node, alone in a list, on which the script in the page's own world answers requests. */
  mainWorldChannel(): unknown[];
  /** The root elements of the code editors that the script in the page's own world has not been given. */
  takeNewEditors(): unknown[];
  /**
   * Pairs the new custom elements with the `ElementInternals` that the page's own world has found. Only those with one
   * of these names can have any. Returns whether some are left without.
   */
  matchInternals(tags: string[]): boolean;
  /** Some of the elements that were left without, to be looked up in the accessibility tree. Empty when none is left. */
  takeUnmatchedElements(): unknown[];
  /** Takes the accessibility tree's values for the elements of the last `takeUnmatchedElements`, in their order. */
  setAriaValues(values: (AriaValues | null)[]): void;
}

/** The script in the page's own world, which holds objects that an isolated world has no access to. */
export interface PageObjects {
  /** Takes the nodes of `takeNewEditors`. Returns whether one is a Monaco editor that needs `findMonacoServices`. */
  addEditors(...roots: unknown[]): boolean;
  /** Takes every `Map` of the page. */
  findMonacoServices(maps: unknown[]): void;
  /**
   * Returns the names of those custom elements whose classes may use `ElementInternals`, and collects the internals that
   * their elements keep in ordinary properties.
   */
  findInternalsInProperties(tags: string[]): string[];
  /** Takes every `ElementInternals` of the page. */
  addInternals(all: unknown[]): void;
}
