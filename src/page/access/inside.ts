import { MAX_ANIMATION_MS } from '../../core/limits.js';
import type { Inside, Obstacle } from '../../wire/access.js';
import { aim, ClickWatch, holderOf, restsUnderPointer, reveal, through } from './aim.js';
import { elementOf, focusedElement, isFrame, numberOf, roots } from './elements.js';
import { checkField, choose, endTyping, fileInput, isChecked, selectText, takeField, takeKey } from './fields.js';
import { describe, find, shows } from './find.js';
import { endGuard, guard, heldForm } from './guard.js';
import { identify } from './identify.js';
import { markdownOf } from './markdown.js';
import { matches } from './matches.js';
import { animationMs, nextChange, nextFrame, scroll } from './motion.js';
import { handlers, survey } from './survey.js';

const GONE: Obstacle = { obstacle: 'gone' };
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

export function createInside(): Inside {
  let watch: ClickWatch | undefined;
  const veils: Animation[] = [];
  return {
    read: () => markdownOf(survey()),
    roots,
    noteHandlers(...nodes) {
      for (const node of nodes) if (node instanceof Element) handlers.add(node);
    },
    find,
    shows,
    matches,
    isPlain: () => ![...document.scripts].some(({ src, text }) => /modelContext|webmcp|pagewire/i.test(src + text)),
    describe: byNumber(describe, ''),
    identify: byNumber(identify, undefined),
    element: elementOf,
    focused() {
      const element = focusedElement();
      return { id: numberOf(element), isFrame: isFrame(element) };
    },
    aim: byNumber(aim, GONE),
    through: (frame, point) => through(frame as HTMLElement, point),
    reveal: byNumber((element, attempt: number) => void reveal(element, attempt), GONE),
    holderOf: byNumber(holderOf, undefined),
    restsUnderPointer: byNumber(restsUnderPointer, false),
    watchClick: byNumber(
      (element) => {
        watch?.end();
        watch = new ClickWatch(element);
        return watch.landing;
      },
      Promise.resolve('missed' as const),
    ),
    wasPressed: () => watch?.wasPressed ?? false,
    endWatch() {
      watch?.end();
      watch = undefined;
    },
    scroll: (id, direction) => (id === undefined ? scroll(id, direction) : byNumber(scroll, GONE)(id, direction)),
    takeKey: byNumber(takeKey, GONE),
    takeField: byNumber(takeField, GONE),
    selectText: byNumber(selectText, undefined),
    checkField: byNumber(checkField, 'taken' as const),
    endTyping,
    choose: byNumber(choose, GONE),
    isChecked: byNumber(isChecked, GONE),
    fileInput: byNumber(fileInput, GONE),
    guard,
    heldForm,
    endGuard,
    viewport: () => ({ x: scrollX, y: scrollY, width: innerWidth, height: innerHeight, ratio: devicePixelRatio }),
    // An animation leaves no trace in the DOM.
    veil: (frame) =>
      void veils.push((frame as Element).animate({ clipPath: ['inset(50%)', 'inset(50%)'] }, LONGEST_VEIL_MS)),
    unveil() {
      for (const veil of veils.splice(0)) veil.cancel();
    },
    nextFrame,
    nextChange,
    animationMs: () => animationMs(MAX_ANIMATION_MS),
  };
}
