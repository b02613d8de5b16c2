// What pagewire's script in a document does for page access. An element goes by a number that the document gave it.
import type { ElementIdentity } from './automation.js';
import type { ScrollDirection } from './step.js';

/** In text, this and a number stand for an element's reference. */
export const ELEMENT_MARK = '\u0001';
/** In a reading, this and the number of a frame's element stand for what the frame shows. */
export const FRAME_MARK = '\u0002';

/** Gives the elements in a document's text their references. Text that only looks like one is escaped. */
export function insertReferences(text: string, referenceTo: (id: number) => number): string {
  return text
    .replace(/\[(?=e\d)/g, '\\[')
    .replace(new RegExp(`${ELEMENT_MARK}(\\d+)`, 'g'), (_, id) => `e${referenceTo(Number(id))}`);
}

export interface Point {
  x: number;
  y: number;
}

/** What a step wants its target for. Where several elements have one name, that tells them apart. */
export type TargetPurpose = 'any' | 'field' | 'choice' | 'option' | 'toggle' | 'file';

/** What a pointer is to do. `middle` is a click that may as well land on a control inside the target. */
export type PointerUse = 'click' | 'middle' | 'point' | 'type';

/** The elements that something stands for: how many there are, how many of them are visible, and the first of each. */
export interface SelectorMatches {
  count: number;
  first?: number;
  visibleCount: number;
  firstVisible?: number;
}

export interface TargetCandidate {
  id: number;
  /** The lowest wins, if it is alone. */
  rank: number;
  /** The element, and the text around it. */
  line: string;
  /** It is in one of several like rows, and the target does not say which. Only where `find` was asked to look. */
  lacksRow: boolean;
}

/** What a document has found, with the frames in it that are still to be searched. */
export interface DocumentSearchResult<Result> {
  result: Result;
  frames: number[];
}

/** Why an element can't be used. `detail` is in the page's words. */
export interface ActionabilityError {
  obstacle:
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

export interface FocusedField {
  /** The field's own number, which need not be the target's. */
  id: number;
  /** It has no text to type, and has been given its value. */
  isSet?: boolean;
  isEditor: boolean;
  /** It may do something at each key, as masks and boxes for one digit do. */
  wantsKeys: boolean;
  isEmpty: boolean;
  isSecret: boolean;
  /** It may answer typing with suggestions. */
  suggests: boolean;
}

/** How to choose from a list: it is done, it takes this key, or the list is the page's own making. */
export type SelectMethod =
  { way: 'done' } | { way: 'key'; key: string } | { way: 'aria'; isOpen: boolean; isField: boolean };

/**
 * `handled` is a press that the page acted on at once, as many menus do. `pressed` is one that made no click. At
 * `changed` the element was no longer the target, and the page got no event. At `changed-while-pressed` it got the press.
 */
export type ClickResult = 'clicked' | 'handled' | 'pressed' | 'missed' | 'changed' | 'changed-while-pressed';

/** The input that is about to be sent to a target. `chosen-files` go to a file chooser that a click on it has opened. */
export type InputKind = 'keys' | 'files' | 'chosen-files' | 'drag' | 'drop';

/** From where on an input was kept from the page: from its `start`, its `middle`, or only a key's `release`. */
export type InputBlockedAt = 'start' | 'middle' | 'release';

export interface InjectedScript {
  read(): string;
  /** The document, and its open shadow roots. */
  roots(): unknown[];
  /** These listen for clicks. */
  noteHandlers(...nodes: unknown[]): void;
  /**
   * With `list`, only that list's options count, if it says where they are. The number of a single match is good only
   * while the target fits the element, as a reference's is while the element stands for the same item.
   */
  find(
    name: string,
    purpose: TargetPurpose,
    list?: number,
    needsRow?: boolean,
  ): DocumentSearchResult<{ exact: TargetCandidate[]; near: string[] }>;
  shows(text: string): DocumentSearchResult<boolean>;
  /** Of a CSS selector, or of a node. Nothing for a selector that is none. */
  matches(sought: unknown): SelectorMatches | undefined;
  /** Whether its markup shows no sign of WebMCP. */
  isPlain(): boolean;
  describe(id: number): string;
  identify(id: number): ElementIdentity | undefined;
  /** Whether it is in a row or a card that its own name does not identify. */
  isInRow(id: number): boolean;
  hasFocus(id: number): boolean;
  /** Whether the focus is in a password field. */
  isFocusSecret(): boolean;
  element(id: number): unknown;
  focused(): { id: number; isFrame: boolean };

  /** Where a pointer would hit it, in this document's viewport. */
  aim(id: number, use: PointerUse): Point | ActionabilityError;
  /** The same for a point in one of its frames. */
  through(frame: unknown, point: Point): Point | ActionabilityError;
  /** Each `attempt` brings it to another place, in case something fixed is in the way. */
  reveal(id: number, attempt: number): ActionabilityError | undefined;
  /** What a person would hover over to make it show, as a row does its actions. */
  holderOf(id: number): number | undefined;
  restsUnderPointer(id: number): boolean;
  /** Resolves at the click, or at `endWatch`. A press that lands elsewhere is kept from the page. */
  watchClick(id: number): Promise<ClickResult>;
  wasPressed(): boolean;
  endWatch(): void;
  /** Until `endInputWatch`, such input is kept from the page if the element is no longer the step's target. */
  watchInput(id: number, input: InputKind): void;
  endInputWatch(): InputBlockedAt | undefined;
  /** Notes the end of a drag before it begins. `sourceId` is what is dragged, if that is in this document. */
  prepareDrop(id: number, sourceId?: number): void;
  /** Whether a drop where the pointer is would still be the one that `prepareDrop` noted. */
  mayDrop(): boolean;
  /** Says whether anything moved. */
  scroll(id: number | undefined, direction: ScrollDirection): boolean | ActionabilityError;

  /** Focuses it, unless `key` would then do what only the person may. */
  takeKey(id: number, key: string): ActionabilityError | undefined;
  /** Focuses a field. Without a value, it is left to keys whatever its type. */
  takeField(id: number, value?: string): FocusedField | ActionabilityError;
  /** A call of its own, so that it comes after what the page does at the focus. */
  selectText(id: number): void;
  /** What became of the value that the field was to get. */
  checkField(id: number, value: string): 'taken' | 'changed' | 'refused';
  /** Tells the page that the typing is done, as leaving the field would. */
  endTyping(): void;
  choose(id: number, value: string): SelectMethod | ActionabilityError;
  isChecked(id: number): boolean | ActionabilityError;
  /** The file input that it stands for, if it is one or its label. */
  fileInput(id: number): { id: number; isMultiple: boolean } | ActionabilityError | undefined;

  /** Until `endGuard`, a form that awaits the person is not submitted, unless `submits`. */
  guard(submits: boolean): void;
  /** The tool name of a form that was kept from going since the last time. */
  heldForm(): string | undefined;
  endGuard(): void;

  /** The part of the document that its window shows, and the device's pixels to one of its own. */
  viewport(): Point & { width: number; height: number; ratio: number };
  /** Keeps a frame out of pictures, until `unveil`. */
  veil(frame: unknown): void;
  /** Keeps the fields that show a password in the clear out of pictures, until `unveil`. Says whether it has any. */
  maskPasswords(): boolean;
  unveil(): void;
  nextFrame(): Promise<void>;
  /** Resolves when elements have come or gone, or after `ms`. */
  nextChange(ms: number): Promise<void>;
  /** How long things that are coming or going will take. */
  animationMs(): number;
}
