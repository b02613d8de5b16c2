// The interface of the script that automation injects into each document (injected/dom/injected-script.ts). An element
// goes by an id, a number that the script gave it and that means something only in that document.
import type { ElementIdentity } from './automation.js';
import type { ScrollDirection } from './step.js';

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

/** A position in CSS pixels. */
export interface Point {
  x: number;
  y: number;
}

/** The kind of element that a step needs. Where several elements have the same name, this tells them apart. */
export type TargetPurpose = 'any' | 'field' | 'choice' | 'option' | 'toggle' | 'file' | 'part';

/**
 * Why a point on an element is wanted, which decides what counts as being in the way. `middle` is a click that may
 * also land on a control inside the target, `point` is a hover or a drop, and `type` comes before keyboard input.
 */
export type PointerUse = 'click' | 'middle' | 'point' | 'type';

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
}

/** The result of searching one document, with the ids of its `<iframe>` elements that are still to be searched. */
export interface DocumentSearchResult<Result> {
  result: Result;
  frames: number[];
}

/** Why a step can't use an element now. It is returned, not thrown. `detail` is text from the page. */
export interface ActionabilityError {
  notActionable:
    | 'gone'
    | 'changed'
    | 'hidden'
    | 'covered'
    | 'moving'
    | 'disabled'
    | 'read-only'
    | 'unfocused'
    | 'no-field'
    | 'no-toggle'
    | 'no-option'
    | 'twin-options'
    | 'format'
    | 'waiting-form'
    | 'person-only';
  detail?: string;
}

/** A form field or editor that has been focused for a `fill` step, and what decides how to type into it. */
export interface FocusedField {
  /** The field's own id. The target may be its label or a wrapper. */
  id: number;
  /** It takes no typed text, as a date or a range input, so the script has set its value. */
  isSet?: boolean;
  isEditor: boolean;
  /** It may react to each key, as input masks and one-digit boxes do. */
  wantsKeys: boolean;
  isEmpty: boolean;
  /** It is a password field. */
  isSecret: boolean;
  /** It may show suggestions in answer to typing. */
  suggests: boolean;
}

/** How an option gets selected: the script has done it, a key press does it, or the list is an ARIA widget to click in. */
export type SelectMethod =
  { way: 'done' } | { way: 'key'; key: string } | { way: 'aria'; isOpen: boolean; isField: boolean };

/**
 * What became of a click. `handled`: the page acted on the press at once, as many menus do. `pressed`: the press made
 * no click. `changed`: the element was no longer the target, and the page got no event. `changed-while-pressed`: the
 * same, but the page got the press.
 */
export type ClickResult = 'clicked' | 'handled' | 'pressed' | 'missed' | 'changed' | 'changed-while-pressed';

/** The input that is about to be sent to a target. `chosen-files` go to a file chooser that a click on it has opened. */
export type InputKind = 'keys' | 'files' | 'chosen-files' | 'drag' | 'drop';

/** From where on the input guard blocked an input: from its `start`, from its `middle`, or only a key's `release`. */
export type InputBlockedAt = 'start' | 'middle' | 'release';

/** What automation can ask of one document. A driver calls these by name, and passes JSON except where a node is said. */
export interface InjectedScript {
  /** The document as Markdown, with element marks, frame marks, and the marks of core/snapshot.ts. With `links`, every link has its address. */
  snapshot(links?: boolean): string;
  /** The same for the part that an element stands for. Nothing once the element has gone. */
  snapshotPart(id: number, links?: boolean): string | undefined;
  /**
   * Finds the elements with a name (`exact`), and describes some that nearly have it (`near`). With `list`, only that
   * list's options count, if it says where they are. The id of a single match stays valid only while the name still
   * fits the element, as a reference does while its element stands for the same item.
   */
  locate(
    name: string,
    purpose: TargetPurpose,
    list?: number,
    needsRow?: boolean,
  ): DocumentSearchResult<{ exact: TargetCandidate[]; near: string[] }>;
  isTextVisible(text: string): DocumentSearchResult<boolean>;
  /** Takes a CSS selector or a node. Returns nothing for a selector that is not valid CSS. */
  matchSelector(selectorOrNode: unknown): SelectorMatches | undefined;
  /** Whether none of the document's scripts mentions WebMCP, so that no tools need be waited for. */
  lacksWebMcp(): boolean;
  /** The element as a snapshot shows it, for a message. Empty once it has gone. */
  describeElement(id: number): string;
  identify(id: number): ElementIdentity | undefined;
  /** Whether the element is in a row or a card that its own name does not identify. */
  isInRow(id: number): boolean;
  hasFocus(id: number): boolean;
  /** Whether the focus is in a password field. */
  isFocusSecret(): boolean;
  /** The node itself. */
  elementById(id: number): unknown;
  focusedElement(): { id: number; isFrame: boolean };

  /** A point in this document's viewport at which the pointer would hit the element. */
  findPointerPoint(id: number, use: PointerUse): Point | ActionabilityError;
  /** Maps a point inside a frame, whose element is given as a node, to this document's viewport, unless it is covered. */
  mapFramePoint(frameElement: unknown, point: Point): Point | ActionabilityError;
  /** Each `attempt` scrolls the element to another position, in case a fixed element is in the way. */
  scrollIntoView(id: number, attempt: number): ActionabilityError | undefined;
  /** What a person would hover over to make a hidden element show, as a row shows its buttons. */
  findHoverTarget(id: number): number | undefined;
  /** Whether the pointer hovers over the element, and no animation is moving it. */
  isStableUnderPointer(id: number): boolean;
  /** Resolves at the click, or at `endClickGuard`. A press that lands on another element is blocked. */
  guardClick(id: number): Promise<ClickResult>;
  /** Whether the guarded element has got the press. */
  wasPressed(): boolean;
  endClickGuard(): void;
  /** Until `endInputGuard`, input of this kind is blocked if the element is no longer the step's target. */
  guardInput(id: number, input: InputKind): void;
  endInputGuard(): InputBlockedAt | undefined;
  /** Records a drag's destination before the drag begins. `sourceId` is the dragged element, if it is in this document. */
  prepareDrop(id: number, sourceId?: number): void;
  /** Whether a drop at the pointer would still reach the destination that `prepareDrop` recorded. */
  mayDrop(): boolean;
  /** Scrolls the element's container, or without an id the page. Returns whether anything moved. */
  scroll(id: number | undefined, direction: ScrollDirection): boolean | ActionabilityError;

  /** Focuses the element, unless pressing `key` there would do what only the person may. */
  focusForKey(id: number, key: string): ActionabilityError | undefined;
  /** Focuses a field. Without a value, the field is left to key presses whatever its type. */
  prepareField(id: number, value?: string): FocusedField | ActionabilityError;
  /** Selects the field's text. It is a separate call so that it comes after what the page does on focus. */
  selectText(id: number): void;
  /** Whether the field holds the value (`taken`), another new one (`changed`), or its old one (`refused`). */
  verifyFieldValue(id: number, value: string): 'taken' | 'changed' | 'refused';
  /** Tells the page that the typing is done, as leaving the field would. */
  commitTyping(): void;
  selectOption(id: number, value: string): SelectMethod | ActionabilityError;
  isChecked(id: number): boolean | ActionabilityError;
  /** The file input that the element is, or is the label of. */
  resolveFileInput(id: number): { id: number; isMultiple: boolean } | ActionabilityError | undefined;

  /** Until `endGuards`, a form that awaits the person is kept from being submitted, unless `maySubmit`. */
  startSubmitGuard(maySubmit: boolean): void;
  /** The tool name of a form whose submission was blocked since the last call of this. */
  takeBlockedFormName(): string | undefined;
  /** Ends the submit guard, and any input guard that is left. */
  endGuards(): void;

  /** The part of the document that is in view, and its `devicePixelRatio`. */
  viewport(): Point & { width: number; height: number; ratio: number };
  /** Hides a frame, whose element is given as a node, from screenshots until `unmask`. */
  maskFrame(frameElement: unknown): void;
  /** Hides the fields that show a password in the clear from screenshots until `unmask`. Returns whether there are any. */
  maskPasswords(): boolean;
  unmask(): void;
  nextAnimationFrame(): Promise<void>;
  /** Resolves when elements have been added or removed, or after `ms`. */
  nextDomChange(ms: number): Promise<void>;
  /** How long the animations of elements that are appearing or disappearing will still run. */
  remainingAnimationMs(): number;
}
