// The helpers for the mouse and the keyboard, which are those of webmcp_act.

import type { ActionRunner } from '../../../automation/actions/action-runner.js';
import { fillByKeys, pressKeyOn } from '../../../automation/actions/form-controls.js';
import { typeText } from '../../../automation/actions/keyboard.js';
import { type ClickOptions, clickAt, scrollWheel } from '../../../automation/actions/mouse.js';
import type { CustomLocator } from '../../../automation/locators/locator.js';
import {
  BadSelectorFailure,
  describeSelector,
  type Selector,
  selectorLocator,
} from '../../../automation/locators/selectors.js';
import { StepFailure } from '../../../core/automation.js';
import { buildKeyChord, MODIFIER_BITS } from '../../../core/keys.js';
import { MOUSE_BUTTONS } from '../../../core/page-driver.js';
import { isObject } from '../../../util/json.js';
import { countOf, flagOf, msOf, numberOf, oneOf, optionsOf, selectorOf, textOf } from './arguments.js';
import type { CustomToolCall, Helper } from './call.js';

/** In as a `clickCount`. */
export const MAX_CLICK_COUNT = 100;

export const ELEMENT_TIMEOUT_SEC = 10;
const FOCUS = { purpose: 'field' } as const;

/** Unlike a step, a helper does not wait for the page that its input leads to. */
export function runInput(call: CustomToolCall, work: (hands: ActionRunner) => Promise<unknown>): Promise<void> {
  const { currentTabId } = call;
  return call.enqueueInput(async () => {
    const { lease, assertAllowed } = await call.session(currentTabId);
    assertAllowed();
    lease.tab.activeCall.navigatingFrameId = undefined;
    lease.actions.fileChooser = undefined;
    if (
      !call.clock.allow(Infinity) ||
      !(await call.clock.within(
        Infinity,
        lease.guardNavigation(() => work(lease.actions)),
      ))
    )
      throw new Error("The call's time is up.");
  });
}

function runInputOnTarget(
  call: CustomToolCall,
  selector: Selector,
  ms: number,
  quality: string,
  work: (hands: ActionRunner, search: CustomLocator) => Promise<unknown>,
): Promise<void> {
  return runInput(call, async (hands) => {
    // Its last look comes after its time, and should be over before the call's.
    const waitMs = Math.max(0, Math.min(ms, call.clock.allow(Infinity) - 250));
    await work(hands, selectorLocator(hands.context, selector, 'visible', waitMs)).catch((error) => {
      if (!(error instanceof StepFailure) || error instanceof BadSelectorFailure) throw error;
      throw new Error(`${describeSelector(selector)} was not ${quality} within ${ms / 1000}s. ${error.message}`);
    });
  });
}

/** Takes a list of names, an object of flags, or CDP's bits. */
function modifiersOf(given: unknown): string[] {
  const all = Object.keys(MODIFIER_BITS);
  if (typeof given === 'number') {
    if (!Number.isInteger(given) || given < 0 || given > 15) throw new Error('modifiers as bits go from 0 to 15.');
    return all.filter((name) => given & (MODIFIER_BITS[name] ?? 0));
  }
  const names = isObject(given) ? Object.keys(given).filter((name) => given[name]) : (given ?? []);
  if (!Array.isArray(names)) throw new Error('modifiers must be an array, an object or a number.');
  const known = names.map((name) => {
    const word = `${name}`.toLowerCase().replace('ctrl', 'control');
    const modifier = all.find((each) => each.toLowerCase() === word);
    if (!modifier) throw new Error(`unknown modifier: ${name}. It takes ${all.join(', ')}.`);
    return modifier;
  });
  return [...new Set(known)];
}

export const INPUT_HELPERS = {
  click(call, target, options) {
    const { button, clickCount, timeoutSec } = optionsOf(options, ['button', 'clickCount', 'timeoutSec']);
    const clicks: ClickOptions = {
      button: oneOf(button ?? 'left', 'button', MOUSE_BUTTONS),
      count: countOf(clickCount ?? 1, 'clickCount', MAX_CLICK_COUNT),
    };
    if (!isObject(target) || 'backendNodeId' in target)
      return runInputOnTarget(
        call,
        selectorOf(target),
        msOf(timeoutSec ?? ELEMENT_TIMEOUT_SEC),
        'actionable',
        (hands, search) => hands.click(search, clicks),
      );
    const point = { x: numberOf(target.x, 'x'), y: numberOf(target.y, 'y') };
    if (timeoutSec !== undefined) throw new Error('timeoutSec is for a selector or a node. A point is not waited for.');
    return runInput(call, async (hands) => {
      await hands.context.inMainFrame((frame) => hands.prepareForInput(frame));
      await clickAt(hands.context, point, clicks);
    });
  },

  fillInput(call, target, given, options) {
    const { clearFirst, timeoutSec } = optionsOf(options, ['clearFirst', 'timeoutSec']);
    const [text, clears] = [textOf(given, 'text'), flagOf(clearFirst ?? true, 'clearFirst')];
    return runInputOnTarget(
      call,
      selectorOf(target),
      msOf(timeoutSec ?? ELEMENT_TIMEOUT_SEC),
      'editable',
      (hands, search) => fillByKeys(hands, search, text, clears),
    );
  },

  typeText(call, given) {
    const text = textOf(given, 'text');
    return runInput(call, async (hands) => {
      await hands.whenActionable(FOCUS, ({ frame, id }) => hands.context.call(frame, 'focusForKey', id, ''));
      await typeText(hands.context, text, 0, () => true);
    });
  },

  pressKey(call, key, modifiers) {
    const chord = { ...buildKeyChord(modifiersOf(modifiers), textOf(key, 'key')), isImplied: true };
    return runInput(call, (hands) => pressKeyOn(hands, FOCUS, chord));
  },

  scroll(call, x, y, dy, dx) {
    const point = { x: numberOf(x, 'x'), y: numberOf(y, 'y') };
    const [deltaX, deltaY] = [numberOf(dx ?? 0, 'dx'), numberOf(dy ?? -300, 'dy')];
    return runInput(call, ({ context }) => scrollWheel(context, point, deltaX, deltaY));
  },
} satisfies Record<string, Helper>;
