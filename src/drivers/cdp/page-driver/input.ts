// Input over CDP. Its events come from the browser, so the page takes them for a person's.
import type { Protocol } from 'devtools-protocol';
import type { Point } from '../../../core/actionability.js';
import type {
  DragInterception,
  FileChooser,
  FileChooserInterception,
  InputDriver,
  MouseButton,
  NativeDrag,
} from '../../../core/input-driver.js';
import { type KeyChord, type KeyDefinition, MODIFIER_BITS } from '../../../core/keys.js';
import { ignore } from '../../../util/ignore.js';
import type { CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { emulatedIn } from './emulation.js';
import { IsolatedWorld } from './isolated-world.js';

type MouseEventRequest = Protocol.Input.DispatchMouseEventRequest;
type KeyEventRequest = Protocol.Input.DispatchKeyEventRequest;

/** Each button's bit in a mouse event's `buttons`. */
const BUTTON_BITS: Record<MouseButton, number> = { left: 1, right: 2, middle: 4 };
/** The bit of a drag that may copy its data. */
const COPY_OPERATION = 1;
/** On macOS the system, and not the page, turns Meta with these keys into edits, so the event has to name the command. */
const META_COMMANDS: Record<string, string> = { a: 'selectAll', z: 'undo', Z: 'redo', c: 'copy', x: 'cut', v: 'paste' };

/** The `input` part of a tab's driver. */
export function createInput(tab: CdpTabHandle): InputDriver {
  const { session, isHeadless } = tab;
  let modifiers = 0;
  const mouse = ({ x, y }: Point, event: Omit<MouseEventRequest, 'x' | 'y'>): Promise<unknown> =>
    session.send('Input.dispatchMouseEvent', { ...event, x, y, modifiers });
  // The browser handles the events in order. A key may close its tab, whose reply then never comes.
  const sendKeys = (events: KeyEventRequest[]): Promise<unknown> =>
    Promise.all(events.map((event) => session.sendMayFail('Input.dispatchKeyEvent', event)));
  // Waiting between the two would make a long press of it on a busy machine. A tap may close its tab.
  const tap = ({ x, y }: Point): Promise<unknown> =>
    Promise.all([
      session.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x, y }] }),
      session.sendMayFail('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] }),
    ]);
  return {
    sharesClipboard: !isHeadless,
    tap: emulatedIn(tab).device && tap,
    mouseMove: (point, held) =>
      mouse(point, {
        type: 'mouseMoved',
        button: held ?? 'none',
        buttons: held ? BUTTON_BITS[held] : 0,
        clickCount: 0,
      }),
    mouseDown: (point, button, clickCount) =>
      mouse(point, { type: 'mousePressed', button, buttons: BUTTON_BITS[button], clickCount }),
    mouseUp: (point, button, clickCount) => mouse(point, { type: 'mouseReleased', button, buttons: 0, clickCount }),
    wheel: (point, deltaX, deltaY) => mouse(point, { type: 'mouseWheel', deltaX, deltaY }),
    holdModifiers(keys, isImplied) {
      const key = keys.at(-1);
      const events = key && !isImplied ? keyEventsOf({ held: keys.slice(0, -1), key }) : [];
      modifiers = modifierBitsOf(keys);
      return {
        pressed: sendKeys(events.slice(0, keys.length)),
        release() {
          modifiers = 0;
          return sendKeys(events.slice(keys.length));
        },
      };
    },
    press: (chord) => sendKeys(keyEventsOf(chord)),
    insertText: (text) => session.send('Input.insertText', { text }),
    setInputFiles: (frame: CdpFrame, elementId, files) =>
      IsolatedWorld.use(frame, async (world) => {
        const { backendNodeId } = await world.describeNode(elementId);
        return frame.target.session.send('DOM.setFileInputFiles', { files, backendNodeId });
      }),
    mapPointToParent: (parent: CdpFrame, { frameId }, point) =>
      IsolatedWorld.use(parent, (world) =>
        world.withFrameElement(frameId, (element) => world.call('mapFramePoint', element, point)),
      ),
    interceptFileChoosers,
    interceptDrag: () => interceptDrag(session),
    dragFiles: (files) => dragFiles(session, files),
  };
}

function modifierBitsOf(keys: readonly KeyDefinition[]): number {
  return keys.reduce((bits, { key = '' }) => bits | (MODIFIER_BITS[key] ?? 0), 0);
}

/** Each key goes down in order, and up in reverse. */
function keyEventsOf({ held, key, isImplied }: KeyChord): KeyEventRequest[] {
  const keys = [...held, key];
  const eventOf = (each: KeyDefinition, index: number, isDown: boolean): KeyEventRequest => {
    const modifiers = modifierBitsOf(keys.slice(0, index + Number(isDown)));
    const isPrinted = isDown && !(modifiers & ~(MODIFIER_BITS.Shift ?? 0));
    const text = (isPrinted && (each.text ?? ([...(each.key ?? '')].length === 1 && each.key))) || undefined;
    const command = isDown && modifiers & (MODIFIER_BITS.Meta ?? 0) && META_COMMANDS[each.key ?? ''];
    return {
      type: !isDown ? 'keyUp' : text ? 'keyDown' : 'rawKeyDown',
      key: each.key,
      code: each.code,
      windowsVirtualKeyCode: each.keyCode,
      location: each.location,
      modifiers,
      text,
      commands: command ? [command] : undefined,
    };
  };
  return [
    ...keys.map((each, index) => eventOf(each, index, true)),
    ...keys.map((each, index) => eventOf(each, index, false)).reverse(),
  ].slice(...(isImplied ? [held.length, held.length + 2] : []));
}

function interceptFileChoosers(onOpen: (chooser: FileChooser) => void): FileChooserInterception {
  const intercepted = new Map<CdpSession, () => void>();
  return {
    include({ target: { session } }: CdpFrame) {
      if (intercepted.has(session)) return;
      const stopListening = session.on('Page.fileChooserOpened', ({ frameId, mode, backendNodeId }) =>
        onOpen({
          frameId,
          isMultiple: mode === 'selectMultiple',
          setFiles: (files) => session.send('DOM.setFileInputFiles', { files, backendNodeId }),
        }),
      );
      intercepted.set(session, stopListening);
      void session.sendMayFail('Page.setInterceptFileChooserDialog', { enabled: true });
    },
    stop() {
      for (const [session, stopListening] of intercepted) {
        stopListening();
        void session.sendMayFail('Page.setInterceptFileChooserDialog', { enabled: false });
      }
    },
  };
}

/** Sends the events of a native drag, once `dataOf` has its data. */
function dragEvents(
  session: CdpSession,
  dataOf: () => Protocol.Input.DragData | undefined,
): Omit<NativeDrag, 'cancel'> {
  let hasEntered = false;
  async function dispatch(type: Protocol.Input.DispatchDragEventRequest['type'], { x, y }: Point): Promise<unknown> {
    const data = dataOf();
    return data && session.send('Input.dispatchDragEvent', { type, x, y, data });
  }
  return {
    async moveTo(point) {
      if (!hasEntered) await dispatch('dragEnter', point);
      hasEntered = true;
      await dispatch('dragOver', point);
    },
    drop: (point) => dispatch('drop', point),
  };
}

function dragFiles(session: CdpSession, files: string[]): NativeDrag {
  const data = { items: [], files, dragOperationsMask: COPY_OPERATION };
  const events = dragEvents(session, () => data);
  // CDP has no command for `dragleave`. A page gets that event when the drag moves out of the window.
  return { ...events, cancel: () => void events.moveTo({ x: -1, y: -1 }).catch(ignore()) };
}

function interceptDrag(session: CdpSession): DragInterception {
  let data: Protocol.Input.DragData | undefined;
  const stopListening = session.on('Input.dragIntercepted', (event) => {
    ({ data } = event);
  });
  const ready = session.send('Input.setInterceptDrags', { enabled: true });
  // A call that has been aborted does not wait for it.
  ready.catch(ignore());
  return {
    ...dragEvents(session, () => data),
    ready,
    hasBegun: () => data !== undefined,
    cancel: () => void session.sendMayFail('Input.cancelDragging'),
    stop() {
      stopListening();
      void session.sendMayFail('Input.setInterceptDrags', { enabled: false });
    },
  };
}
