// The steps `click`, `double_click` and `right_click`, with the modifier keys that they may hold.

import type { Point } from '../../core/actionability.js';
import { StepFailure, type StepReport } from '../../core/automation.js';
import { parseModifiers } from '../../core/modifiers.js';
import type { ClickResult } from '../../core/pointer-script.js';
import type { Step } from '../../core/step.js';
import { ignore } from '../../util/ignore.js';
import type { AutomationContext } from '../context.js';
import { describeElement, type ElementHandle, findFocusedElement, locatorOfStep } from '../locators/locator.js';
import { askUnlessNavigated } from '../polling.js';
import type { ActionRunner } from './action-runner.js';
import { assertClicked, moveMouseOnto, sendGuardedClick } from './mouse.js';

const MENU_NOTES: Partial<Record<ClickResult, string>> = {
  'no-menu':
    "The page has no context menu of its own for that element, though the row or box around it may. The browser's menu was kept closed: steps can't use it.",
  'browser-menu':
    "The page has no context menu of its own there. In a window, the browser's menu may be open: steps can't use it, and the person can close it.",
};

const NEW_TAB_NOTE = 'That opens a new tab. webmcp_list_pages gives its number.';
const UNDELIVERED: (ClickResult | undefined)[] = ['missed', 'changed', 'changed-while-pressed'];

/** Runs a click step of any of the three kinds. */
export async function runClickStep(runner: ActionRunner, step: Step): Promise<StepReport | undefined> {
  const { context } = runner;
  const locator = locatorOfStep(step, 'any');
  const modifiers = parseModifiers(step.value);
  if (step.do === 'click' && !modifiers.length) return void (await runner.click(locator));

  const { target, result: point } = await runner.whenActionable(locator, (each, round) =>
    moveMouseOnto(context, each, 'click', round),
  );
  // Key events go to the focus, which may be in a frame that the site rules leave out.
  const isImplied = !modifiers.length || !(await findFocusedElement(context).catch(ignore()));
  // Moving the mouse takes a few animation frames, in which the page can change its route and keep the element.
  await runner.prepareForInput(target.frame);
  let opensTab = false;
  // The browser gives such a tab no opener, so the call's other notes do not know that it is this step's.
  const stopObserving = context.driver.events?.observe(target.frame, {
    onNavigationRequested({ opensIn }) {
      opensTab ||= opensIn === 'new-tab' && modifiers.length > 0;
    },
  });
  const held = context.input.holdModifiers(modifiers, isImplied);
  try {
    await context.waitForAnswer(() => held.pressed);
    const button = step.do === 'right_click' ? 'right' : 'left';
    const click = await sendGuardedClick(context, target, point, { button });
    await assertClicked(context, target, click.result, step.do !== 'click');
    if (step.do === 'double_click') return await clickAgain(context, target, click.point);
    await askUnlessNavigated(context, () => context.nextAnimationFrame(target.frame));
    const note = opensTab ? NEW_TAB_NOTE : click.result && MENU_NOTES[click.result];
    return note ? { notes: [note] } : undefined;
  } finally {
    stopObserving?.();
    // The keys are released also in a call that has been aborted.
    const released = held.release();
    await context.waitForAnswer(() => released).catch(ignore());
  }
}

/** The second half of a double click. If the first click removed a row, it must not go to the row that moved up. */
async function clickAgain(
  context: AutomationContext,
  first: ElementHandle,
  point: Point,
): Promise<StepReport | undefined> {
  const { driver } = context;
  const { frame } = first;
  const id = await askUnlessNavigated(context, () => driver.callInjected(frame, 'findSecondClickTarget'));
  if (driver.lifecycle?.navigatingFrameId() || !context.isCurrent(frame))
    return { notes: ['The first click began a navigation, so the second was not sent.'] };
  const second =
    id === undefined ? undefined : await sendGuardedClick(context, { frame, id }, point, { clickCount: 2 });
  if (second && !UNDELIVERED.includes(second.result)) return undefined;
  const cause = 'and was then gone, covered, disabled or showing another item, so it got no double click';
  throw new StepFailure(`${await describeElement(context, first)} got one click, ${cause}.`);
}
