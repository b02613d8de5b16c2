import type { Inside, Obstacle } from '../../protocol/access.js';
import { isSecret } from '../password-field.js';
import { aim, ClickWatch, holderOf, restsUnderPointer, reveal, through } from './aim.js';
import { revealsSecret } from './controls.js';
import { Drop } from './drop.js';
import { elementOf, focusedElement, isFrame, roots } from './elements.js';
import {
  checkField,
  choose,
  endTyping,
  fileInput,
  isChecked,
  keyReceiverOf,
  selectText,
  takeField,
  takeKey,
  takeUndoOfChoice,
} from './fields.js';
import { describe, find, shows } from './find.js';
import { endGuard, guard, heldForm } from './guard.js';
import {
  beginUse,
  endUse,
  forgetLastTarget,
  handleForFocus,
  hasLastTargetMoved,
  itemOf,
  stillHolds,
} from './handles.js';
import { identify } from './identify.js';
import { type InputWatch, watchDragStart, watchFiles, watchKeys } from './input-watch.js';
import { markdownOf } from './markdown.js';
import { matches } from './matches.js';
import { animationMs, nextChange, nextFrame, scroll } from './motion.js';
import { rowToName } from './row-target.js';
import { handlers, survey } from './survey.js';

/** The longest animation whose end a reading waits for. */
export const MAX_ANIMATION_MS = 1000;

const GONE: Obstacle = { obstacle: 'gone' };
const CHANGED: Obstacle = { obstacle: 'changed' };
/** In case pagewire has gone without a word. */
const LONGEST_VEIL_MS = 60_000;

/** Lets a function of an element take its number, and says what to give once the element has gone. */
function byNumber<Rest extends unknown[], Result, Otherwise>(
  use: (element: Element, ...rest: Rest) => Result,
  otherwise: Otherwise,
): (id: number, ...rest: Rest) => Result | Otherwise {
  return (id, ...rest) => {
    const element = elementOf(id);
    return element ? use(element, ...rest) : otherwise;
  };
}

/** As `byNumber`, for a step's target, which also has to be what the step means. */
function asTarget<Rest extends unknown[], Result>(
  use: (element: Element, ...rest: Rest) => Result,
): (id: number, ...rest: Rest) => Result | Obstacle {
  return (id, ...rest) => {
    const element = elementOf(id);
    if (!element) return GONE;
    return stillHolds(id) ? use(element, ...rest) : CHANGED;
  };
}

export function createInside(): Inside {
  let watch: ClickWatch | undefined;
  let inputWatch: InputWatch | undefined;
  let drop: Drop | undefined;
  const veils: Animation[] = [];
  /** An animation leaves no trace in the DOM. */
  function veil(element: Element): void {
    veils.push(element.animate({ clipPath: ['inset(50%)', 'inset(50%)'] }, LONGEST_VEIL_MS));
  }
  return {
    read() {
      endUse();
      forgetLastTarget();
      return markdownOf(survey());
    },
    roots,
    noteHandlers(...nodes) {
      for (const node of nodes) if (node instanceof Element) handlers.add(node);
    },
    find,
    shows,
    matches,
    isPlain: () => ![...document.scripts].some(({ src, text }) => /modelContext|webmcp|pagewire/i.test(src + text)),
    describe: byNumber(describe, ''),
    identify(id) {
      endUse();
      const element = elementOf(id);
      return element && stillHolds(id) ? identify(element) : undefined;
    },
    isInRow: byNumber((element) => rowToName(element) !== undefined, false),
    hasFocus: (id) => elementOf(id) === focusedElement(),
    isFocusSecret: () => isSecret(focusedElement()),
    element: elementOf,
    focused() {
      const element = focusedElement();
      return { id: handleForFocus(element), isFrame: isFrame(element) };
    },
    aim: asTarget(aim),
    through: (frame, point) => through(frame as HTMLElement, point),
    reveal: asTarget((element, attempt: number) => void reveal(element, attempt)),
    holderOf: byNumber(holderOf, undefined),
    restsUnderPointer: byNumber(restsUnderPointer, false),
    watchClick(id) {
      const element = elementOf(id);
      watch?.end();
      watch = element && new ClickWatch(element, () => stillHolds(id));
      if (element) beginUse(id, element);
      return watch?.landing ?? Promise.resolve('missed');
    },
    watchInput(id, input) {
      const element = elementOf(id);
      inputWatch?.end();
      inputWatch = undefined;
      // A script's selector, or the focus, says nothing that could cease to hold.
      if (!element || (input !== 'drop' && !itemOf(id))) return;
      if (input === 'keys') {
        beginUse(id, element);
        inputWatch = watchKeys(id, keyReceiverOf(element), takeUndoOfChoice());
      } else if (input === 'drag') inputWatch = watchDragStart(id, element);
      else if (input === 'drop') inputWatch = drop?.watch();
      else inputWatch = watchFiles(id, element, input === 'chosen-files');
    },
    endInputWatch() {
      const blocked = inputWatch?.end();
      inputWatch = undefined;
      return blocked;
    },
    prepareDrop(id, sourceId) {
      const element = elementOf(id);
      drop?.end();
      drop = element && new Drop(id, element, sourceId);
    },
    mayDrop: () => drop?.isOnTarget() ?? true,
    wasPressed: () => watch?.wasPressed ?? false,
    endWatch() {
      watch?.end();
      watch = undefined;
    },
    scroll: (id, direction) => (id === undefined ? scroll(id, direction) : asTarget(scroll)(id, direction)),
    takeKey: asTarget(takeKey),
    takeField: (id, value) => asTarget(takeField)(id, value, () => stillHolds(id)),
    selectText: byNumber(selectText, undefined),
    // A field that has gone, or shows another item's value now, took the input. The answer shows how things stand.
    checkField: byNumber((field, value: string) => {
      const result = checkField(field, value);
      return hasLastTargetMoved() ? 'taken' : result;
    }, 'taken' as const),
    endTyping,
    choose: (id, value) => asTarget(choose)(id, value, () => stillHolds(id)),
    isChecked: asTarget(isChecked),
    fileInput: asTarget(fileInput),
    guard(submits) {
      endUse();
      guard(submits);
    },
    heldForm,
    endGuard() {
      inputWatch?.end();
      drop?.end();
      drop = undefined;
      endGuard();
    },
    viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ratio: devicePixelRatio }),
    veil: (frame) => veil(frame as Element),
    maskPasswords() {
      const fields = roots().flatMap((root) => [...root.querySelectorAll('input, textarea')].filter(revealsSecret));
      fields.forEach(veil);
      return fields.length > 0;
    },
    unveil() {
      for (const animation of veils.splice(0)) animation.cancel();
    },
    nextFrame,
    nextChange,
    animationMs: () => animationMs(MAX_ANIMATION_MS),
  };
}
