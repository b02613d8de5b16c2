// The types of screenshots, from the driver up to the tools.
import type { Point } from './actionability.js';
import type { ImageType } from './automation.js';
import type { DriverFrame } from './driver-frame.js';

/** A rectangle in CSS pixels of a document. */
export type Rect = Point & { width: number; height: number };

/** What a screenshot shows, and how it is encoded. */
export interface CaptureRequest {
  /** The main frame. Where it is a child of the top frame, the picture is clipped to it. */
  frame: DriverFrame;
  type: ImageType;
  /** The part of the main frame's document that is in view. */
  viewport: Rect;
  /** All of the document, and not only the viewport. */
  fullPage?: boolean;
  /** The factor, at most 1, by which to scale a picture of this area. */
  scaleFor(area: Rect): number;
}

/** Screenshots of a tab. */
export interface CaptureDriver {
  /** Makes a background tab draw its frames, until the returned function is called. */
  keepRendering?(): () => void;
  /** Runs the injected script's `maskFrame` in `parent`, on the element that holds `frame`. */
  maskFrame(parent: DriverFrame, frame: DriverFrame): Promise<void>;
  /** A picture of the main frame, in base64. */
  screenshot(request: CaptureRequest): Promise<string>;
}

/** The part of `Automation` that takes screenshots. */
export interface ScreenshotAutomation {
  /** A picture of the viewport, in base64. */
  screenshot(type: ImageType): Promise<string>;
}

/** The part of the injected script that prepares a document for a screenshot. */
export interface ScreenshotScript {
  /** The part of the document that is in view, and its `devicePixelRatio`. */
  viewport(): Point & { width: number; height: number; ratio: number };
  /** Hides a frame, whose element is given as a node, from screenshots until `unmask`. */
  maskFrame(frameElement: unknown): void;
  /** Hides the fields that show a password in the clear from screenshots until `unmask`. Returns whether there are any. */
  maskPasswords(): boolean;
  unmask(): void;
}
