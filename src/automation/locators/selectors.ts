// Locators for custom tools, which name an element by a CSS selector or a node id.

import { StepFailure, TargetNotFoundYet } from '../../core/automation.js';
import type { DriverFrame } from '../../core/driver-frame.js';
import type { SelectorMatches } from '../../core/injected-script.js';
import { DriverError } from '../../core/page-driver.js';
import { truncate } from '../../util/text.js';
import type { AutomationContext } from '../context.js';
import type { CustomLocator } from './locator.js';

/** A CSS selector for the main frame, or the browser's own id for a node. */
export type Selector = string | number;

/** The selector is not valid CSS, or it matches several elements. Waiting won't help. */
export class BadSelectorFailure extends StepFailure {}

/** A selector as messages name it. */
export function describeSelector(selector: Selector): string {
  return typeof selector === 'string'
    ? `selector ${JSON.stringify(truncate(selector, 200))}`
    : `backend node ${selector}`;
}

/** Counts what a selector matches now, in an allowed frame. Rejects with a `DriverError` if the document goes meanwhile. */
export async function matchSelector(
  context: AutomationContext,
  selector: Selector,
): Promise<SelectorMatches & { frame?: DriverFrame }> {
  const { driver } = context;
  const isCss = typeof selector === 'string';
  const frame = isCss ? context.mainFrame() : driver.frame((await driver.nodes?.frameIdOf(selector)) ?? '');
  if (!frame || !context.canReach(frame)) return { count: 0, visibleCount: 0 };
  const found = await (isCss
    ? driver.callInjected(frame, 'matchSelector', selector)
    : driver.nodes?.match(frame, selector));
  if (!context.isCurrent(frame)) throw new DriverError('Inspected target navigated or closed');
  if (!found) throw new BadSelectorFailure(`${describeSelector(selector)} is not valid CSS.`);
  return { ...found, frame };
}

/** The locator for a selector's only `visible` match, or for its `first` match whether that is visible or not. */
export function selectorLocator(
  context: AutomationContext,
  selector: Selector,
  which: 'visible' | 'first',
  waitMs: number,
): CustomLocator {
  return {
    waitMs,
    async find() {
      const { frame, count, first, visibleCount, firstVisible } = await context.waitForAnswer(() =>
        matchSelector(context, selector),
      );
      if (which === 'visible' && visibleCount > 1)
        throw new BadSelectorFailure(
          `${describeSelector(selector)} matches ${visibleCount} visible elements. Make it narrower.`,
        );
      const id = which === 'visible' ? firstVisible : first;
      if (!frame || id === undefined)
        throw new TargetNotFoundYet(count ? 'It is not visible.' : 'No element matches it.');
      return { frame, id };
    },
  };
}
