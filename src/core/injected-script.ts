// The interface of the script that automation injects into each document (injected/dom/injected-script.ts). An element
// goes by an id, a number that the script gave it and that means something only in that document.

import type { Point } from './actionability.js';
import type { ElementIdentity } from './automation.js';
import type { CollectScript } from './collect-script.js';
import type { FieldScript } from './field-script.js';
import type { LiveRegionScript } from './live-region-script.js';
import type { PointerScript } from './pointer-script.js';
import type { ScreenshotScript } from './screenshot.js';

/** In text from the injected script, this character and an element's id stand for the element's reference. */
export const ELEMENT_MARK = '\u0001';
/** In a document's snapshot, this character and the id of an `<iframe>` stand for the snapshot of that frame. */
export const FRAME_MARK = '\u0002';

/** Replaces each element mark with a reference such as `e12`. Page text that only looks like a reference is escaped. */
export function insertReferences(text: string, referenceTo: (id: number) => number): string {
  return text
    .replace(/\[(?=e\d)/g, '\\[')
    .replace(new RegExp(`${ELEMENT_MARK}(\\d+)`, 'g'), (_, id) => `e${referenceTo(Number(id))}`);
}

/** The kind of element that a step needs. Where several elements have the same name, this tells them apart. */
export type TargetPurpose = 'any' | 'field' | 'choice' | 'option' | 'toggle' | 'file' | 'part';

/** The elements that a CSS selector matches: how many, how many of them are visible, and the id of the first of each. */
export interface SelectorMatches {
  count: number;
  first?: number;
  visibleCount: number;
  firstVisible?: number;
}

/** An element that has the name which a step's target gives. */
export interface TargetCandidate {
  id: number;
  /** The candidate with the lowest rank is the target, unless another has the same rank. */
  rank: number;
  /** A description of the element and of the text around it, for a list of candidates. */
  line: string;
  /** It is in one of several similar rows, and the target does not say which. Only set when `needsRow` was given. */
  lacksRow: boolean;
  /** It is a link or a tab whose name is the target's with a count after it, as in "Issues 12". */
  hasCount?: boolean;
  /** How a saved tool finds it again. Only set for a single match, when `identifies` was given. */
  identity?: ElementIdentity;
}

/** What a search for a target takes besides its text. */
export interface LocateOptions {
  purpose: TargetPurpose;
  /** Only this list's options count, if it says where they are. */
  list?: number;
  /** The target has to say which row it means. */
  needsRow?: boolean;
  /** Where nothing has the name, a link or a tab may have it with a count after it. */
  allowsCount?: boolean;
  /** The match is wanted for its `identity`, and not for input. `in-row` passes over one that is in no row. */
  identifies?: 'any' | 'in-row';
}

/** What is at a point of a document's viewport. `inFrame` is the same point in the element's own, if it may hold a frame. */
export type PointMatch =
  { id: number; line: string; inFrame?: Point; isFrame: boolean } | { outside: { width: number; height: number } };

/** What one document has for a target. */
export interface TargetMatches {
  exact: TargetCandidate[];
  near: string[];
  /** The target's selector is not valid CSS. */
  isInvalid?: boolean;
}

/** The result of searching one document, with the ids of its `<iframe>` elements that are still to be searched. */
export interface DocumentSearchResult<Result> {
  result: Result;
  frames: number[];
}

/** What automation can ask of one document. A driver calls these by name, and passes JSON except where a node is said. */
export interface InjectedScript extends PointerScript, FieldScript, CollectScript, LiveRegionScript, ScreenshotScript {
  /** The document as Markdown, with element marks, frame marks, and the marks of core/snapshot.ts. With `links`, every link has its address. */
  snapshot(links?: boolean): string;
  /** The same for the part that an element stands for. Nothing once the element has gone. */
  snapshotPart(id: number, links?: boolean): string | undefined;
  /**
   * Finds the elements for a name or a `css=` target (`exact`), and describes some that nearly have the name (`near`).
   * The id of a single match stays valid only while the target still fits the element, as a reference does while its
   * element stands for the same item.
   */
  locate(target: string, options: LocateOptions): DocumentSearchResult<TargetMatches>;
  /** The same without a new look at the document. Nothing unless it is as last read, and has one match. */
  locateInKeptSnapshot(target: string, options: LocateOptions): DocumentSearchResult<TargetMatches> | undefined;
  /** The control at a point, or else the innermost element there. */
  locatePoint(point: Point): PointMatch;
  isTextVisible(text: string): DocumentSearchResult<boolean>;
  /** Takes a CSS selector or a node. Returns nothing for a selector that is not valid CSS. */
  matchSelector(selectorOrNode: unknown): SelectorMatches | undefined;
  /** Whether none of the document's scripts mentions WebMCP, so that no tools need be waited for. */
  lacksWebMcp(): boolean;
  /** The element as a snapshot shows it, for a message. Empty once it has gone. */
  describeElement(id: number): string;
  identify(id: number): ElementIdentity | undefined;
  isSecretField(id: number): boolean;
  hasFocus(id: number): boolean;
  /** Whether the focus is in a password field. */
  isFocusSecret(): boolean;
  /** The node itself. */
  elementById(id: number): unknown;
  focusedElement(): { id: number; isFrame: boolean };

  nextAnimationFrame(): Promise<void>;
  /** Resolves when elements have been added or removed, or after `ms`. */
  nextDomChange(ms: number): Promise<void>;
  /** How long the animations of elements that are appearing or disappearing will still run. */
  remainingAnimationMs(): number;
}
