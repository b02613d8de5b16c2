// What can be known to be wrong with a step before any page is looked at.

import { StepFailure } from '../../../core/automation.js';
import { parseKeyChord } from '../../../core/keys.js';
import { parseModifiers, takesModifiers } from '../../../core/modifiers.js';
import { parseScrollDirection, SCROLL_DIRECTIONS, type Step, targetFieldsOf } from '../../../core/step.js';
import { parsePoint, parseSelector, parseTarget } from '../../../core/target.js';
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
  return targetError ?? errorOfValue(step) ?? errorOfOptions(step);
}

/** Models fill in every field, so `false` and an empty answer are no mistakes. */
function errorOfOptions({ do: kind, target = '', value = '', optional, answer }: Step): string | undefined {
  if (optional && (kind === 'wait' || !target.trim() || parsePoint(target)))
    return "can't be optional: that is for a step whose target is an element that may be absent.";
  if (answer && (kind === 'wait' || kind === 'scroll' || kind === 'collect'))
    return "can't have an answer. Give that to the step that opens the prompt, such as a click.";
  if (kind === 'collect' && (parsePoint(target) || parsePoint(value)))
    return "can't take a point, where the next page may have something else. Give a name, a reference or css=.";
  return undefined;
}

function errorOfValue({ do: kind, value = '' }: Step): string | undefined {
  if (kind === 'press') return errorOfKeys(() => parseKeyChord(value));
  if (takesModifiers({ do: kind })) return errorOfKeys(() => parseModifiers(value));
  if (kind === 'scroll' && !parseScrollDirection(value))
    return `needs one of ${SCROLL_DIRECTIONS.join(', ')} as its value. Or give only a target, to bring that into view.`;
  if (kind === 'check' && /^(false|no|off)$/i.test(value.trim()))
    return `would check the box, although its value is "${value.trim()}". Use uncheck.`;
  return undefined;
}

function errorOfKeys(parse: () => unknown): string | undefined {
  try {
    parse();
    return undefined;
  } catch (error) {
    if (!(error instanceof StepFailure)) throw error;
    return `has a wrong value. ${error.message}`;
  }
}

function errorOfTarget(typed: string): string | undefined {
  const { name, place } = parseTarget(typed);
  const lead = `has a malformed target: ${truncate(typed, 100)}.`;
  const selector = parseSelector(typed);
  if (selector !== undefined) return selector.trim() ? undefined : `${lead} Write a selector after it, as in css=.row.`;
  if (place && (place[0] < 1 || place[0] > place[1]))
    return `${lead} A position goes from 1 to the count, as in 2 of 3.`;
  if (name !== typed || !ROLE.test(typed) || !UNFINISHED.test(typed.replace(ROLE, ''))) return undefined;
  return `${lead} Write it like button "Remove" in "Sencha" or button "Remove" 2 of 3. If it is the page's own text, put quotes round all of it.`;
}
