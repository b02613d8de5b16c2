// The helpers for the mouse and the keyboard. They use the same actions as `webmcp_act`.
import * as z from 'zod';
import type { ActionRunner } from '../../../automation/actions/action-runner.js';
import { fillByKeys, pressKeyOn } from '../../../automation/actions/form-controls.js';
import { typeText } from '../../../automation/actions/keyboard.js';
import { clickAt, scrollWheel } from '../../../automation/actions/mouse.js';
import type { CustomLocator } from '../../../automation/locators/locator.js';
import {
  BadSelectorFailure,
  describeSelector,
  type Selector,
  selectorLocator,
} from '../../../automation/locators/selectors.js';
import { StepFailure } from '../../../core/automation.js';
import { MOUSE_BUTTONS } from '../../../core/input-driver.js';
import { buildKeyChord, MODIFIER_BITS } from '../../../core/keys.js';
import { isObject } from '../../../util/json.js';
import {
  booleanArgument,
  defineHelper,
  enumArgument,
  numberArgument,
  optionsArgument,
  parseArgument,
  positiveIntegerArgument,
  SELECTOR_ARGUMENT,
  secondsArgument,
  stringArgument,
  withDefault,
} from './arguments.js';
import type { CustomToolCall } from './call.js';
import { waitWithin } from './waiting.js';

/** The largest `clickCount` of a custom tool's `click`. */
export const MAX_CLICK_COUNT = 100;

/** The `timeoutSec` option of the helpers that wait for an element. */
export const ELEMENT_TIMEOUT_ARGUMENT = secondsArgument('timeoutSec', 10);

/** A locator's last check comes after its time is up, and has to end before the helpers' deadline. */
const LAST_CHECK_MS = 250;
/** The locator of the element that has the focus. */
const FOCUSED = { purpose: 'field' } as const;

const POINT = z.object({ x: numberArgument('x'), y: numberArgument('y') });
const CLICK_OPTIONS = optionsArgument({
  button: withDefault(enumArgument('button', MOUSE_BUTTONS), 'left'),
  clickCount: withDefault(
    positiveIntegerArgument('clickCount').max(MAX_CLICK_COUNT, `clickCount is over the limit of ${MAX_CLICK_COUNT}.`),
    1,
  ),
  timeoutSec: z.unknown().optional(),
});
const FILL_OPTIONS = optionsArgument({
  clearFirst: withDefault(booleanArgument('clearFirst'), true),
  timeoutSec: ELEMENT_TIMEOUT_ARGUMENT,
});
const MODIFIERS = withDefault(
  z.union([z.number(), z.array(z.unknown()), z.looseObject({})], 'modifiers must be an array, an object or a number.'),
  [],
);

/** Runs a helper's input in the current tab. Unlike a step, it does not wait for the page that the input leads to. */
export function runInput(call: CustomToolCall, work: (actions: ActionRunner) => Promise<unknown>): Promise<void> {
  const { currentTabId, progress } = call;
  return call.enqueueInput(async () => {
    const { lease, assertAllowed } = await call.session(currentTabId);
    assertAllowed();
    lease.driver.lifecycle?.forgetNavigatingFrame();
    lease.actions.fileChooser = undefined;
    const act = (): Promise<unknown> => lease.guardNavigation(() => work(lease.actions));
    if (!progress.timeLeftMs() || !(await waitWithin(progress, Infinity, act())))
      throw new Error("The call's time is up.");
  });
}

/** `runInput` on an element. `state` is what the error says that it never became. */
function runInputOnTarget(
  call: CustomToolCall,
  { selector, ms, state }: { selector: Selector; ms: number; state: string },
  work: (actions: ActionRunner, locator: CustomLocator) => Promise<unknown>,
): Promise<void> {
  return runInput(call, async (actions) => {
    const waitMs = Math.max(0, Math.min(ms, call.progress.timeLeftMs() - LAST_CHECK_MS));
    await work(actions, selectorLocator(actions.context, selector, 'visible', waitMs)).catch((error) => {
      if (!(error instanceof StepFailure) || error instanceof BadSelectorFailure) throw error;
      throw new Error(`${describeSelector(selector)} was not ${state} within ${ms / 1000}s. ${error.message}`);
    });
  });
}

/** The modifier keys' own names, from a list of names, an object of flags, or CDP's bits. */
function toModifierNames(given: z.output<typeof MODIFIERS>): string[] {
  const all = Object.keys(MODIFIER_BITS);
  if (typeof given === 'number') {
    if (!Number.isInteger(given) || given < 0 || given > 15) throw new Error('modifiers as bits go from 0 to 15.');
    return all.filter((name) => given & (MODIFIER_BITS[name] ?? 0));
  }
  const names = Array.isArray(given) ? given : Object.keys(given).filter((name) => given[name]);
  const known = names.map((name) => {
    const word = `${name}`.toLowerCase().replace('ctrl', 'control');
    const modifier = all.find((each) => each.toLowerCase() === word);
    if (!modifier) throw new Error(`unknown modifier: ${name}. It takes ${all.join(', ')}.`);
    return modifier;
  });
  return [...new Set(known)];
}

/** The helpers of custom tools that click, type and scroll. */
export const INPUT_HELPERS = {
  click: defineHelper([z.unknown(), CLICK_OPTIONS], (call, [target, { button, clickCount, timeoutSec }]) => {
    const options = { button, count: clickCount };
    if (!isObject(target) || 'backendNodeId' in target) {
      const selector = parseArgument(SELECTOR_ARGUMENT, target);
      const ms = parseArgument(ELEMENT_TIMEOUT_ARGUMENT, timeoutSec);
      return runInputOnTarget(call, { selector, ms, state: 'actionable' }, (actions, locator) =>
        actions.click(locator, options),
      );
    }
    const point = parseArgument(POINT, target);
    if (timeoutSec !== undefined) throw new Error('timeoutSec is for a selector or a node. A point is not waited for.');
    return runInput(call, async (actions) => {
      await actions.context.inMainFrame((frame) => actions.prepareForInput(frame));
      await clickAt(actions.context, point, options);
    });
  }),

  fillInput: defineHelper(
    [SELECTOR_ARGUMENT, stringArgument('text'), FILL_OPTIONS],
    (call, [selector, text, { clearFirst, timeoutSec: ms }]) =>
      runInputOnTarget(call, { selector, ms, state: 'editable' }, (actions, locator) =>
        fillByKeys(actions, locator, text, clearFirst),
      ),
  ),

  typeText: defineHelper([stringArgument('text')], (call, [text]) =>
    runInput(call, async (actions) => {
      await actions.whenActionable(FOCUSED, ({ frame, id }) => actions.context.call(frame, 'focusForKey', id, ''));
      await typeText(actions.context, text, 0, () => true);
    }),
  ),

  pressKey: defineHelper([stringArgument('key'), MODIFIERS], (call, [key, modifiers]) => {
    const chord = { ...buildKeyChord(toModifierNames(modifiers), key), isImplied: true };
    return runInput(call, (actions) => pressKeyOn(actions, FOCUSED, chord));
  }),

  scroll: defineHelper(
    [
      numberArgument('x'),
      numberArgument('y'),
      withDefault(numberArgument('dy'), -300),
      withDefault(numberArgument('dx'), 0),
    ],
    (call, [x, y, deltaY, deltaX]) => runInput(call, ({ context }) => scrollWheel(context, { x, y }, deltaX, deltaY)),
  ),
};
