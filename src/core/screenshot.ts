// The types of screenshots, from the driver up to the tools.
import type { Point } from './actionability.js';
import type { DriverFrame } from './driver-frame.js';

/** The formats of a screenshot. */
export type ImageType = 'image/jpeg' | 'image/png';

/** A rectangle in CSS pixels. Unless said otherwise, 0,0 is the top left corner of the window, as for `at 50,60`. */
export type Rect = Point & { width: number; height: number };

/** The part of a document that is in view, with its scroll bars. On a phone it may be less than the layout's viewport. */
export interface Viewport {
  width: number;
  height: number;
  /** The same without the scroll bars. */
  client: { width: number; height: number };
  /** The device's pixels for each CSS pixel, with the browser's zoom, and without a phone's scaling of the page. */
  ratio: number;
  /** A phone or a pinch has scaled the page. */
  isScaled: boolean;
  lacksViewportTag: boolean;
}

/** What a picture shows, and how it is encoded. */
export interface CaptureRequest {
  /** The main frame, whose viewport counts as the window also where it is a child of the top frame. */
  frame: DriverFrame;
  type: ImageType;
  /** Without it, the picture has all of the tab's window as the screen shows it, which costs less. */
  clip?: {
    area: Rect;
    /** The picture's pixels for each of the device's. */
    scale: number;
    /** For an area beyond the window: `pageArea` when it was measured, since such a picture can move the window. */
    page?: Rect;
  };
}

/** Where a child frame's viewport is in its parent's. */
export interface FramePlace {
  origin: Point;
  scale: Point;
  /** The part of the frame's element that nothing clips. */
  shown: Rect;
  isCovered: boolean;
}

/** Screenshots of a tab. */
export interface CaptureDriver {
  /** Makes a background tab draw its frames, until the returned function is called. */
  keepRendering?(): () => void;
  /** Runs a method of the injected script in `parent`, on the element that holds `frame`. */
  callOnFrameElement<Method extends 'maskFrame' | 'placeOfFrame' | 'keepScrollPositions'>(
    parent: DriverFrame,
    frame: DriverFrame,
    method: Method,
  ): Promise<Awaited<ReturnType<ScreenshotScript[Method]>>>;
  /** All of the top document. */
  pageArea(): Promise<Rect>;
  /** A picture in base64. */
  screenshot(request: CaptureRequest): Promise<string>;
}

/** What a screenshot shows. By default that is the window. */
export interface ScreenshotOptions {
  /** One element, named as for a step. */
  target?: string;
  /** The whole page. */
  full?: boolean;
  /** Each control's reference is drawn into the picture. */
  labels?: boolean;
}

/** One picture of a screenshot. */
export interface Picture {
  /** In base64. */
  data: string;
  width: number;
  height: number;
  /** What it shows. */
  area: Rect;
}

/** The pictures of a screenshot, from top to bottom, and what they leave out. */
export interface Screenshot {
  pictures: Picture[];
  viewport: Viewport;
  /** For a whole page: its size, of which the pictures may have less. */
  page?: Rect;
  element?: {
    /** As a reading shows it. */
    description: string;
    /** Its whole size, of which the pictures may have less. */
    box: Rect;
    /** The part of that which no container or frame clips. */
    shown: Rect;
    /** The innermost container that clips it, by its tag and classes. */
    clippedBy?: string;
    /** Fixed bars are left out that would have been drawn across it. */
    lacksBars: boolean;
    /** It was scrolled into view and back, so it is not where `area` says. */
    wasScrolled: boolean;
  };
  /** The pictures reach beyond the window, where the browser draws no frame of another origin, and the page has some. */
  mayLackFrames: boolean;
  labels?: { count: number; leftOut: number; unreadFrames: number };
}

/** The part of `Automation` that takes screenshots. */
export interface ScreenshotAutomation {
  /** Throws a `StepFailure` if the target is not found or not shown. */
  screenshot(type: ImageType, options?: ScreenshotOptions): Promise<Screenshot>;
}

/** A text to draw at a box. */
export interface Label {
  text: string;
  box: Rect;
}

/** The part of the injected script that prepares a document for a screenshot. Its rectangles are in its own viewport. */
export interface ScreenshotScript {
  viewport(): Viewport;
  /** An element's box, and the part of it that no container clips. Nothing if it has gone or is not rendered. */
  measureElement(id: number): Promise<{ box: Rect; shown: Rect; clippedBy?: string } | undefined>;
  /** The same for a frame, whose element is given as a node. */
  placeOfFrame(frameElement: unknown): Promise<FramePlace | undefined>;
  /** The controls that are shown and not covered, each with its element mark as the text. */
  listLabels(): Promise<Label[]>;
  /** Draws labels, whose boxes are in the picture's pixels, into a picture in base64. The document is not touched. */
  drawLabels(data: string, type: ImageType, labels: Label[]): Promise<string>;

  // Each of these lasts until `unmask`.
  /** Hides a frame, whose element is given as a node. */
  maskFrame(frameElement: unknown): void;
  /** Hides the fields that show a password in the clear. Returns whether there are any. */
  maskPasswords(): boolean;
  /** Whether a field has shown a password without a mask at any time since `maskPasswords`, or does so now. */
  hasExposedPassword(): boolean;
  /** Whether the document has had a frame added to it since `maskPasswords`. */
  hasAddedFrame(): boolean;
  hideScrollBars(): void;
  /** Hides the fixed and sticky bars that lie across an element. Returns whether there are any. */
  hideBarsOver(id: number): boolean;
  /** Records how far the containers of an element, which is given as a node, are scrolled. */
  keepScrollPositions(element: unknown): void;
  /** Scrolls an element into view. */
  revealElement(id: number): void;
  unmask(): void;
}
