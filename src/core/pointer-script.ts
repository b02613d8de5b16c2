// The part of the injected script that aims the mouse, and guards input on its way to a target.
import type { ActionabilityError, Point } from './actionability.js';
import type { ScrollDirection } from './step.js';

/**
 * Why a point on an element is wanted, which decides what counts as being in the way. `middle` is a click that may
 * also land on a control inside the target, `point` is a hover or a drop, and `type` comes before keyboard input.
 */
export type PointerUse = 'click' | 'middle' | 'point' | 'type';

/**
 * What became of a click. `handled`: the page acted on the press at once, as many menus do. `pressed`: the press made
 * no click. `changed`: the element was no longer the target, and the page got no event. `changed-while-pressed`: the
 * same, but the page got the press. `no-menu`: the page left a right click to the browser, whose menu was kept closed.
 * `browser-menu`: the same, but the page stopped the event before that menu could be prevented.
 */
export type ClickResult =
  'clicked' | 'handled' | 'pressed' | 'missed' | 'changed' | 'changed-while-pressed' | 'no-menu' | 'browser-menu';

/** Whose listener accepted a drag or took a drop: an element's, or one for the whole page, which may only discard it. */
export type DropHandler = 'element' | 'page';

/** What became of a drop. `refused`: no listener took it. `changed`: it was blocked, since its row showed another item. */
export type DropResult = DropHandler | 'refused' | 'changed';

/** The input that is about to be sent to a target. `chosen-files` go to a file chooser that a click on it has opened. */
export type InputKind = 'keys' | 'files' | 'chosen-files' | 'drag' | 'drop';

/** From where on the input guard blocked an input: from its `start`, from its `middle`, or only a key's `release`. */
export type InputBlockedAt = 'start' | 'middle' | 'release';

/** The injected script's methods for the mouse and for input guards. */
export interface PointerScript {
  /** A point in this document's viewport at which the pointer would hit the element. With `only`, no other is tried. */
  findPointerPoint(id: number, use: PointerUse, only?: Point): Point | ActionabilityError;
  /** Maps a point inside a frame, whose element is given as a node, to this document's viewport, unless it is covered. */
  mapFramePoint(frameElement: unknown, point: Point): Point | ActionabilityError;
  /** Each `attempt` scrolls the element to another position, in case a fixed element is in the way. */
  scrollIntoView(id: number, attempt: number): ActionabilityError | undefined;
  /** What a person would hover over to make a hidden element show, as a row shows its buttons. */
  findHoverTarget(id: number): number | undefined;
  /** Starts to watch for a reaction to the mouse. Call it before the mouse is moved. */
  watchHover(): void;
  /** Resolves once the page has had an animation frame since `watchHover`, and a further one if anything changed. */
  settleAfterHover(): Promise<void>;
  /** Whether the pointer hovers over the element, and no animation is moving it. */
  isStableUnderPointer(id: number): boolean;
  /** Resolves at the click, or at `endClickGuard`. A press that lands on another element is blocked. */
  guardClick(id: number, isTap?: boolean): Promise<ClickResult>;
  /** Whether the guarded element has got the press. */
  wasPressed(): boolean;
  endClickGuard(): void;
  /**
   * What the second click of a double click would land on, if that still stands for the item that got the first: the
   * same element, one that was rendered in its place, or a selection frame that was drawn over it.
   */
  findSecondClickTarget(): number | undefined;
  /** Resolves when a library that wants the button held before a drag has had that time. */
  holdBeforeDrag(id: number): Promise<void>;
  /** Resolves when a library that looks at the pointer on a timer has seen where it rests. */
  restBeforeDrop(): Promise<void>;
  /** Whether the element looks as if a click on it did something, such as open a file chooser. */
  looksClickable(id: number): boolean;
  /** Resolves at the drop of files, or at `endFileDrop`. The browser is kept from opening a file that the page leaves. */
  guardFileDrop(id: number): Promise<DropResult>;
  /** Who accepted the latest `dragover` since the last call, if anyone did. */
  takeDragAcceptor(): DropHandler | undefined;
  /** Whether the page's text or elements have changed since the drop. */
  hasChangedSinceDrop(): boolean;
  endFileDrop(): void;
  /** Until `endInputGuard`, input of this kind is blocked if the element is no longer the step's target. */
  guardInput(id: number, input: InputKind): void;
  endInputGuard(): InputBlockedAt | undefined;
  /** Records a drag's destination before the drag begins. `sourceId` is the dragged element, if it is in this document. */
  prepareDrop(id: number, sourceId?: number): void;
  /** Whether a drop at the pointer would still reach the destination that `prepareDrop` recorded. */
  mayDrop(): boolean;
  /** Scrolls the element's container, or without an id the page. Returns whether anything moved. */
  scroll(id: number | undefined, direction: ScrollDirection): boolean | ActionabilityError;

  /** Ends the submit guard, and any input guard that is left. */
  endGuards(): void;
}
