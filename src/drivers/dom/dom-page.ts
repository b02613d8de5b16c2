// A `PageDriver` for a page that no debugger reaches. It can read, and has no input, capture or navigation.

import type { DriverFrame } from '../../core/driver-frame.js';
import { MAX_FRAMES_PER_PAGE } from '../../core/page.js';
import { DriverError, type PageDriver } from '../../core/page-driver.js';
import { isPdfType } from '../../core/pdf.js';
import type { Progress } from '../../core/progress.js';
import { type DomChannel, type DomFrameInfo, type DomRequest, MAIN_FRAME_ID } from '../../protocol/dom-driver.js';
import { webOriginOf } from '../../util/origin.js';

interface DomFrame extends DriverFrame {
  /** Empty for a document of another origin. */
  readonly documentId: string;
}

/** A DOM driver. Its frames are those of the page's latest reply, and `refreshFrames` asks for one. */
export interface DomDriver extends PageDriver {
  refreshFrames(): Promise<unknown>;
}

/**
 * A page whose same-origin documents are read through a `DomFrameHost` inside it. It lasts as long as that host, so
 * that a document stays the same `DriverFrame` from call to call, and its elements keep their references.
 */
export class DomPage {
  readonly #origin: string;
  #frames = new Map<string, DomFrame>();

  /** `origin` has to come from the browser. It is that of every document which the page's scripts can read. */
  constructor(origin: string) {
    this.#origin = origin;
  }

  /** The driver for one call. It has no frames until the page has replied once. */
  createDriver(progress: Progress, channel: DomChannel): DomDriver {
    const send = async (request: DomRequest): Promise<unknown> => {
      const { frames, value, error } = Object(await channel(request));
      this.#updateFrames(Array.isArray(frames) ? frames.slice(0, MAX_FRAMES_PER_PAGE).map(Object) : []);
      if (error !== undefined) throw new DriverError(`${error}`);
      return value;
    };
    const documentIdOf = (frame: DriverFrame): string => (frame as DomFrame).documentId;
    return {
      progress,
      topFrameId: MAIN_FRAME_ID,
      refreshFrames: () => send({ type: 'frames' }),
      mainFrame: () => this.#frames.get(MAIN_FRAME_ID),
      frame: (frameId) => this.#frames.get(frameId),
      frames: () => [...this.#frames.values()],
      async callInjected(frame, method, ...args) {
        const value = await send({ type: 'call', documentId: documentIdOf(frame), method, args });
        if (method === 'snapshot' && typeof value !== 'string') throw new DriverError('The page gave no snapshot');
        return value as never;
      },
      contentFrameId: async (frame, elementId) => {
        const frameId = await send({ type: 'contentFrame', documentId: documentIdOf(frame), elementId });
        const child = this.#frames.get(`${frameId}`);
        return child?.parentId === frame.frameId ? child.frameId : undefined;
      },
    };
  }

  /** The page can forge its list. A frame counts only after its parent, so the frames are a tree whatever it says. */
  #updateFrames(claimed: DomFrameInfo[]): void {
    const frames = new Map<string, DomFrame>();
    for (const info of claimed) {
      const { frameId, parentId } = info;
      const isInTree = parentId === undefined ? frameId === MAIN_FRAME_ID : frames.has(parentId);
      if (isInTree && !frames.has(frameId)) frames.set(frameId, this.#frameFor(info));
    }
    this.#frames = frames;
  }

  #frameFor({ frameId, parentId, document }: DomFrameInfo): DomFrame {
    const origin = this.#origin;
    const documentId = `${document?.id ?? ''}`;
    const url = webOriginOf(`${document?.url}`) === origin ? `${document?.url}` : 'about:blank';
    const known = this.#frames.get(frameId);
    if (known?.documentId !== documentId || known.parentId !== parentId) {
      const facts = { origin: documentId ? origin : 'null', url };
      return {
        frameId,
        parentId,
        documentId,
        facts,
        isUnreadable: !documentId,
        isPdf: isPdfType(document?.contentType),
      };
    }
    known.facts.url = url;
    return known;
  }
}
