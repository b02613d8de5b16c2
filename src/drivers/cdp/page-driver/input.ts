// Input over CDP. Its events come from the browser, so the page takes them for a person's.
import type { Protocol } from 'devtools-protocol';
import type { Point } from '../../../core/actionability.js';
import type {
  DragInterception,
  FileChooser,
  FileChooserInterception,
  InputDriver,
  MouseButton,
} from '../../../core/input-driver.js';
import { type KeyChord, type KeyDefinition, MODIFIER_BITS } from '../../../core/keys.js';
import { ignore } from '../../../util/ignore.js';
import type { CdpSession } from '../connection.js';
import type { CdpFrame } from '../frame.js';
import type { CdpTabHandle } from '../tab-handle.js';
import { IsolatedWorld } from './isolated-world.js';

type MouseEventRequest = Protocol.Input.DispatchMouseEventRequest;

/** Each button's bit in a mouse event's `buttons`. */
const BUTTON_BITS: Record<MouseButton, number> = { left: 1, right: 2, middle: 4 };
/** On macOS the system, and not the page, turns Meta with these keys into edits, so the event has to name the command. */
const META_COMMANDS: Record<string, string> = { a: 'selectAll', z: 'undo', Z: 'redo', c: 'copy', x: 'cut', v: 'paste' };

/** The `input` part of a tab's driver. */
export function createInput({ session, isHeadless }: CdpTabHandle): InputDriver {
  const mouse = ({ x, y }: Point, event: Omit<MouseEventRequest, 'x' | 'y'>): Promise<unknown> =>
    session.send('Input.dispatchMouseEvent', { ...event, x, y });
  return {
    sharesClipboard: !isHeadless,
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
    // The browser handles the events in order. A key may close its tab, whose reply then never comes.
    press: (chord) =>
      Promise.all(keyEventsOf(chord).map((event) => session.sendMayFail('Input.dispatchKeyEvent', event))),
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
  };
}

/** Each key goes down in order, and up in reverse. */
function keyEventsOf({ held, key, isImplied }: KeyChord): Protocol.Input.DispatchKeyEventRequest[] {
  const keys = [...held, key];
  const eventOf = (each: KeyDefinition, index: number, isDown: boolean): Protocol.Input.DispatchKeyEventRequest => {
    const modifiers = keys
      .slice(0, index + Number(isDown))
      .reduce((bits, { key: name = '' }) => bits | (MODIFIER_BITS[name] ?? 0), 0);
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

function interceptDrag(session: CdpSession): DragInterception {
  let data: Protocol.Input.DragData | undefined;
  let hasEntered = false;
  const stopListening = session.on('Input.dragIntercepted', (event) => {
    ({ data } = event);
  });
  const dispatch = async (type: Protocol.Input.DispatchDragEventRequest['type'], { x, y }: Point): Promise<unknown> =>
    data && session.send('Input.dispatchDragEvent', { type, x, y, data });
  const ready = session.send('Input.setInterceptDrags', { enabled: true });
  // A call that has been aborted does not wait for it.
  ready.catch(ignore());
  return {
    ready,
    hasBegun: () => data !== undefined,
    async moveTo(point) {
      if (!hasEntered) await dispatch('dragEnter', point);
      hasEntered = true;
      await dispatch('dragOver', point);
    },
    drop: (point) => dispatch('drop', point),
    cancel: () => void session.sendMayFail('Input.cancelDragging'),
    stop() {
      stopListening();
      void session.sendMayFail('Input.setInterceptDrags', { enabled: false });
    },
  };
}
