// What can be known to be wrong with a step before any page is looked at.

import { StepFailure } from '../../../core/automation.js';
import { parseKeyChord } from '../../../core/keys.js';
import { parseScrollDirection, SCROLL_DIRECTIONS, type Step, targetFieldsOf } from '../../../core/step.js';
import { parseTarget } from '../../../core/target.js';
import { truncate } from '../../../util/text.js';
import { describeMissingField } from './steps.js';

/** The roles that a snapshot gives to controls. Other words before a quote may be a page's own text. */
const ROLE =
  /^(?:button|link|textbox|searchbox|spinbutton|checkbox|radio|switch|slider|combobox|listbox|option|menuitem\w*|tab|treeitem|generic) /;
/** A quote that is never closed, or a quoted name that goes on as a row or a position would. */
const UNFINISHED = /^"(?:[^"]*$|[^"]*"\s*(?:(?:in|near)\b|\d))/;

/** What is wrong with a step's target or value, if anything, in words that follow "step 2 (press)". */
export function findStepSyntaxError(step: Step): string | undefined {
  const lack = describeMissingField(step);
  if (lack) return `needs ${lack}.`;
  const [targetError] = targetFieldsOf(step).flatMap((field) => errorOfTarget(step[field]?.trim() ?? '') ?? []);
  return targetError ?? errorOfValue(step);
}

function errorOfValue({ do: kind, value = '' }: Step): string | undefined {
  if (kind === 'press') return errorOfKey(value);
  if (kind === 'scroll' && !parseScrollDirection(value))
    return `needs one of ${SCROLL_DIRECTIONS.join(', ')} as its value. Or give only a target, to bring that into view.`;
  if (kind === 'check' && /^(false|no|off)$/i.test(value.trim()))
    return `would check the box, although its value is "${value.trim()}". Use uncheck.`;
  return undefined;
}

function errorOfKey(value: string): string | undefined {
  try {
    parseKeyChord(value);
    return undefined;
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    return `has a wrong value. ${error.message}`;
  }
}

function errorOfTarget(typed: string): string | undefined {
  const { name, place } = parseTarget(typed);
  const lead = `has a malformed target: ${truncate(typed, 100)}.`;
  if (place && (place[0] < 1 || place[0] > place[1]))
    return `${lead} A position goes from 1 to the count, as in 2 of 3.`;
  if (name !== typed || !ROLE.test(typed) || !UNFINISHED.test(typed.replace(ROLE, ''))) return undefined;
  return `${lead} Write it like button "Remove" in "Sencha" or button "Remove" 2 of 3. If it is the page's own text, put quotes round all of it.`;
}
