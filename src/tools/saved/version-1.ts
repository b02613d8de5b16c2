// Gives the steps of a file of version 1 the meaning that they had, in the syntax of the current version.
import { takesModifiers } from '../../core/modifiers.js';
import { type Step, targetFieldsOf } from '../../core/step.js';
import { formatTarget, parseSelector, parseTarget } from '../../core/target.js';
import { findPlaceholders } from './recipe/placeholders.js';
import { isPointTemplate } from './recipe/target-templates.js';

/** Version 1 had no points, selectors or modifier keys. So such a target is a name, and a click's value is not used. */
export function upgradeStep(given: Step): Step {
  const step = { ...given };
  for (const field of targetFieldsOf(step)) {
    const typed = step[field]?.trim() ?? '';
    if (isPointTemplate(typed) || parseSelector(typed) !== undefined) step[field] = formatTarget(parseTarget(typed));
  }
  if (!takesModifiers(step)) return step;
  const { value, ...click } = step;
  return findPlaceholders(value).length ? { ...click, unusedValue: value } : click;
}
