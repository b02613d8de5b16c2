import type { ActionabilityError, InjectedScript } from '../../core/injected-script.js';
import { isPasswordField } from '../password-field.js';
import { notesOnUnreadRoots } from './closed-roots.js';
import { isRevealedPassword } from './controls.js';
import { DropTarget } from './drop-target.js';
import { editorOfInput } from './editor-parts.js';
import { documentAndShadowRoots, elementById, focusedElement, isFrameElement } from './elements.js';
import {
  commitTyping,
  focusForKey,
  isChecked,
  keyReceiverOf,
  prepareField,
  resolveFileInput,
  selectOption,
  selectText,
  takeSelectionUndo,
  verifyFieldValue,
} from './fields.js';
import { generateTarget } from './generate-target.js';
import {
  beginTargetUse,
  createFocusHandle,
  endTargetUse,
  forgetLastTarget,
  hasLastTargetMoved,
  isHandleValid,
  itemIdentityOf,
} from './handles.js';
import { guardDragStart, guardFileInput, guardKeyInput, type InputGuard } from './input-guard.js';
import { describeElement, isTextVisible, locate } from './locate.js';
import { nextAnimationFrame, nextDomChange, remainingAnimationMs, scrollContainer } from './motion.js';
import {
  ClickGuard,
  findHoverTarget,
  findPointerPoint,
  isStableUnderPointer,
  mapPointThroughFrame,
  scrollIntoView,
} from './pointer.js';
import { queryElements } from './query.js';
import { rowNeededInTarget } from './row-target.js';
import { snapshotToMarkdown } from './snapshot/markdown.js';
import { takeSnapshotOfPart } from './snapshot/part.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';
import { startSubmitGuard, stopSubmitGuard, takeBlockedFormName } from './submit-guard.js';

/** The longest animation that a snapshot waits for. */
export const MAX_ANIMATION_MS = 1000;

const GONE: ActionabilityError = { notActionable: 'gone' };
const CHANGED: ActionabilityError = { notActionable: 'changed' };
/** A screenshot mask ends by itself after this long, in case pagewire was killed or disconnected. */
const MAX_MASK_MS = 60_000;

/** Adapts a function of an element to take an element id. It returns `otherwise` if the element has been removed. */
function withElement<Rest extends unknown[], Result, Otherwise>(
  use: (element: Element, ...rest: Rest) => Result,
  otherwise: Otherwise,
): (id: number, ...rest: Rest) => Result | Otherwise {
  return (id, ...rest) => {
    const element = elementById(id);
    return element ? use(element, ...rest) : otherwise;
  };
}

/** Like `withElement`, for a step's target: it also fails if the handle is no longer valid. */
function withTarget<Rest extends unknown[], Result>(
  use: (element: Element, ...rest: Rest) => Result,
): (id: number, ...rest: Rest) => Result | ActionabilityError {
  return (id, ...rest) => {
    const element = elementById(id);
    if (!element) return GONE;
    return isHandleValid(id) ? use(element, ...rest) : CHANGED;
  };
}

/** Creates the object through which the automation engine reads this document and prepares it for input. */
export function createInjectedScript(): InjectedScript {
  let clickGuard: ClickGuard | undefined;
  let inputGuard: InputGuard | undefined;
  let dropTarget: DropTarget | undefined;
  const masks: Animation[] = [];
  /** Hides an element from screenshots. An animation is used because it changes nothing in the DOM. */
  function mask(element: Element): void {
    masks.push(element.animate({ clipPath: ['inset(50%)', 'inset(50%)'] }, MAX_MASK_MS));
  }
  return {
    snapshot(links) {
      endTargetUse();
      forgetLastTarget();
      const snapshot = takeSnapshot();
      snapshot.page.nodes.push(...notesOnUnreadRoots());
      return snapshotToMarkdown(snapshot, links);
    },
    snapshotPart(id, links) {
      const element = elementById(id);
      if (!element || !isHandleValid(id)) return undefined;
      return snapshotToMarkdown(takeSnapshotOfPart(editorOfInput(element)?.root ?? element), links);
    },
    locate,
    isTextVisible,
    matchSelector: queryElements,
    lacksWebMcp: () => ![...document.scripts].some(({ src, text }) => /modelContext|webmcp|pagewire/i.test(src + text)),
    describeElement: withElement(describeElement, ''),
    identify(id) {
      endTargetUse();
      const element = elementById(id);
      return element && isHandleValid(id) ? generateTarget(element) : undefined;
    },
    isInRow: withElement((element) => rowNeededInTarget(element) !== undefined, false),
    hasFocus: (id) => elementById(id) === focusedElement(),
    isFocusSecret: () => isPasswordField(focusedElement()),
    elementById,
    focusedElement() {
      const element = focusedElement();
      return { id: createFocusHandle(element), isFrame: isFrameElement(element) };
    },
    findPointerPoint: withTarget(findPointerPoint),
    mapFramePoint: (frame, point) => mapPointThroughFrame(frame as HTMLElement, point),
    scrollIntoView: withTarget((element, attempt: number) => void scrollIntoView(element, attempt)),
    findHoverTarget: withElement(findHoverTarget, undefined),
    isStableUnderPointer: withElement(isStableUnderPointer, false),
    guardClick(id) {
      const element = elementById(id);
      clickGuard?.end();
      clickGuard = element && new ClickGuard(element, () => isHandleValid(id));
      if (element) beginTargetUse(id, element);
      return clickGuard?.result ?? Promise.resolve('missed');
    },
    guardInput(id, input) {
      const element = elementById(id);
      inputGuard?.end();
      inputGuard = undefined;
      // A target from a CSS selector or from the focus has no validity condition, so there is nothing to guard.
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
    scroll: (id, direction) =>
      id === undefined ? scrollContainer(id, direction) : withTarget(scrollContainer)(id, direction),
    focusForKey: withTarget(focusForKey),
    prepareField: (id, value) => withTarget(prepareField)(id, value, () => isHandleValid(id)),
    selectText: withElement(selectText, undefined),
    // A field that was removed, or now shows another item, counts as having accepted the input. The next snapshot shows
    // the result.
    verifyFieldValue: withElement((field, value: string) => {
      const result = verifyFieldValue(field, value);
      return hasLastTargetMoved() ? 'taken' : result;
    }, 'taken' as const),
    commitTyping,
    selectOption: (id, value) => withTarget(selectOption)(id, value, () => isHandleValid(id)),
    isChecked: withTarget(isChecked),
    resolveFileInput: withTarget(resolveFileInput),
    startSubmitGuard(submits) {
      endTargetUse();
      startSubmitGuard(submits);
    },
    takeBlockedFormName,
    endGuards() {
      inputGuard?.end();
      dropTarget?.end();
      dropTarget = undefined;
      stopSubmitGuard();
    },
    viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ratio: devicePixelRatio }),
    maskFrame: (frame) => mask(frame as Element),
    maskPasswords() {
      const fields = documentAndShadowRoots().flatMap((root) =>
        [...root.querySelectorAll('input, textarea')].filter(isRevealedPassword),
      );
      fields.forEach(mask);
      return fields.length > 0;
    },
    unmask() {
      for (const animation of masks.splice(0)) animation.cancel();
    },
    nextAnimationFrame,
    nextDomChange,
    remainingAnimationMs: () => remainingAnimationMs(MAX_ANIMATION_MS),
  };
}
