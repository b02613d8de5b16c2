import type { ActionabilityError, Point } from '../../core/actionability.js';
import type { PointerScript, PointerUse } from '../../core/pointer-script.js';
import { withElement, withTarget } from './by-id.js';
import { ClickGuard } from './click-guard.js';
import { DropTarget, holdBeforeDrag, restBeforeDrop } from './drop-target.js';
import { elementById } from './elements.js';
import { keyReceiverOf, takeSelectionUndo } from './fields.js';
import { FileDropGuard, looksClickable } from './file-drop.js';
import { beginTargetUse, createItemHandle, isHandleValid, itemIdentityOf } from './handles.js';
import { guardDragStart, guardFileInput, guardKeyInput, type InputGuard } from './input-guard.js';
import type { ItemIdentity } from './item-identity.js';
import { nextAnimationFrame, scrollContainer, watchHover } from './motion.js';
import {
  findHoverTarget,
  findPointerPoint,
  isStableUnderPointer,
  mapPointThroughFrame,
  scrollIntoView,
} from './pointer.js';
import { stopSubmitGuard } from './submit-guard.js';
import { fromWindow, toWindow } from './visual-viewport.js';

function inWindow(found: Point | ActionabilityError): Point | ActionabilityError {
  return 'notActionable' in found ? found : toWindow(found);
}

/** Creates the injected script's methods for the mouse and for input guards. */
export function createPointerScript(): PointerScript {
  let clickGuard: ClickGuard | undefined;
  let lastClick: { guard: ClickGuard; item?: ItemIdentity } | undefined;
  let fileDrop: FileDropGuard | undefined;
  let inputGuard: InputGuard | undefined;
  let settleAfterHover = nextAnimationFrame;
  let dropTarget: DropTarget | undefined;
  return {
    findPointerPoint: withTarget((element, use: PointerUse, only?: Point) =>
      inWindow(findPointerPoint(element, use, only && fromWindow(only))),
    ),
    mapFramePoint: (frame, point) => inWindow(mapPointThroughFrame(frame as HTMLElement, point)),
    scrollIntoView: withTarget((element, attempt: number) => void scrollIntoView(element, attempt)),
    findHoverTarget: withElement(findHoverTarget, undefined),
    watchHover() {
      settleAfterHover = watchHover();
    },
    settleAfterHover: () => settleAfterHover(),
    isStableUnderPointer: withElement(isStableUnderPointer, false),
    guardClick(id, isTap) {
      const element = elementById(id);
      clickGuard?.end();
      clickGuard = element && new ClickGuard(element, () => isHandleValid(id), isTap);
      lastClick = clickGuard && { guard: clickGuard, item: itemIdentityOf(id) };
      if (element) beginTargetUse(id, element);
      return clickGuard?.result ?? Promise.resolve('missed');
    },
    guardInput(id, input) {
      const element = elementById(id);
      inputGuard?.end();
      inputGuard = undefined;
      // A custom tool's target, or the focus, has no validity condition, so there is nothing to guard.
      if (!element || (input !== 'drop' && !itemIdentityOf(id))) return;
      if (input === 'keys') {
        beginTargetUse(id, element);
        inputGuard = guardKeyInput(id, keyReceiverOf(element), takeSelectionUndo());
      } else if (input === 'drag') inputGuard = guardDragStart(id, element);
      else if (input === 'drop') inputGuard = dropTarget?.createGuard();
      else inputGuard = guardFileInput(id, element, input === 'chosen-files');
    },
    endInputGuard() {
      const blocked = inputGuard?.end();
      inputGuard = undefined;
      return blocked;
    },
    prepareDrop(id, sourceId) {
      const element = elementById(id);
      dropTarget?.end();
      dropTarget = element && new DropTarget(id, element, sourceId);
    },
    mayDrop: () => dropTarget?.isOnTarget() ?? true,
    wasPressed: () => clickGuard?.wasPressed ?? false,
    endClickGuard() {
      clickGuard?.end();
      clickGuard = undefined;
    },
    findSecondClickTarget() {
      const element = lastClick?.guard.findSecondTarget(lastClick.item);
      return element && createItemHandle(element);
    },
    holdBeforeDrag: withElement(holdBeforeDrag, Promise.resolve()),
    restBeforeDrop,
    looksClickable: withElement(looksClickable, false),
    guardFileDrop(id) {
      const element = elementById(id);
      fileDrop?.dispose();
      // A zone changes its text while files are over it, so only another item in its row ends the drop.
      fileDrop = element && new FileDropGuard(element, () => !itemIdentityOf(id)?.hasMoved());
      return fileDrop?.result ?? Promise.resolve('changed');
    },
    takeDragAcceptor: () => fileDrop?.takeAcceptor(),
    hasChangedSinceDrop: () => fileDrop?.hasPageChanged ?? false,
    endFileDrop: () => fileDrop?.end(),
    scroll: (id, direction) =>
      id === undefined ? scrollContainer(id, direction) : withTarget(scrollContainer)(id, direction),
    endGuards() {
      inputGuard?.end();
      dropTarget?.end();
      dropTarget = undefined;
      fileDrop?.dispose();
      fileDrop = undefined;
      lastClick = undefined;
      stopSubmitGuard();
    },
  };
}
