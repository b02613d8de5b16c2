// The part of a `PageDriver` that sends input.
import type { ActionabilityError, Point } from './actionability.js';
import type { DriverFrame } from './driver-frame.js';
import type { KeyChord, KeyDefinition } from './keys.js';

export const MOUSE_BUTTONS = ['left', 'right', 'middle'] as const;

export type MouseButton = (typeof MOUSE_BUTTONS)[number];

/** A tab's mouse, keyboard and file inputs. Points are in CSS pixels of the tab's viewport. */
export interface InputDriver {
  /** Whether the clipboard is shared with a person, as it is in a browser with a window. */
  readonly sharesClipboard: boolean;
  /** With `heldButton`, the mouse moves while that button is down. */
  mouseMove(point: Point, heldButton?: MouseButton): Promise<unknown>;
  mouseDown(point: Point, button: MouseButton, clickCount: number): Promise<unknown>;
  /** A `clickCount` of 0 makes no click. */
  mouseUp(point: Point, button: MouseButton, clickCount: number): Promise<unknown>;
  /** Touches a point and lets go. The browser sends the click a moment later. Absent unless a touch screen is emulated. */
  tap?(point: Point): Promise<unknown>;
  /**
   * Holds modifier keys, which the mouse's events then carry, until `release`. With `isImplied`,
   * the keys have no events of their own.
   */
  holdModifiers(keys: KeyDefinition[], isImplied: boolean): { pressed: Promise<unknown>; release(): Promise<unknown> };
  wheel(point: Point, deltaX: number, deltaY: number): Promise<unknown>;
  /** Presses the keys and releases them. It also resolves when a key closes the tab. */
  press(chord: KeyChord): Promise<unknown>;
  /** Puts text at the caret without key events. */
  insertText(text: string): Promise<unknown>;
  /** Gives files, by their paths, to an `<input type="file">`. */
  setInputFiles(frame: DriverFrame, elementId: number, paths: string[]): Promise<unknown>;
  /** Runs the injected script's `mapFramePoint` in `parent`, on the element that holds `frame`. */
  mapPointToParent(parent: DriverFrame, frame: DriverFrame, point: Point): Promise<Point | ActionabilityError>;
  /** Has file choosers reported instead of being shown. */
  interceptFileChoosers?(onOpen: (chooser: FileChooser) => void): FileChooserInterception;
  /** For a browser whose native drag and drop follows only the real mouse. */
  interceptDrag?(): DragInterception;
  /** Drags files, by their paths, into the tab from outside the browser. */
  dragFiles?(paths: string[]): NativeDrag;
}

/** A file chooser that a page has asked for, and that was not shown. */
export interface FileChooser {
  readonly frameId: string;
  readonly isMultiple: boolean;
  setFiles(paths: string[]): Promise<unknown>;
}

/** Applies to the frames that are included, until `stop`. */
export interface FileChooserInterception {
  include(frame: DriverFrame): void;
  stop(): void;
}

/** A drag of the browser's own drag and drop. */
export interface NativeDrag {
  moveTo(point: Point): Promise<unknown>;
  drop(point: Point): Promise<unknown>;
  /** Ends it without a drop. */
  cancel(): void;
}

/** Takes over the native drag that moving a pressed mouse may begin. */
export interface DragInterception extends NativeDrag {
  /** Resolves once such a drag would be intercepted. */
  readonly ready: Promise<unknown>;
  /** Whether a native drag has begun. From then on, `moveTo` stands in for moving the mouse. */
  hasBegun(): boolean;
  stop(): void;
}
