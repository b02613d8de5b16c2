// The arguments in a saved step's target. Each is a value there, and never becomes part of the target's syntax.
import { mapTargetTexts, parsePoint, parseSelector, parseTarget, surroundingTextsOf } from '../../../core/target.js';
import { fillPlaceholders, findPlaceholders } from './placeholders.js';

/** Whether a target is a point once its arguments are numbers, as `at {{x}},60` is. */
export function isPointTemplate(typed: string): boolean {
  return parsePoint(fillPlaceholders(typed, () => '0')) !== undefined;
}

/** The names of the `{{placeholders}}` in a target. */
export function findTargetPlaceholders(typed = ''): string[] {
  if (isPointTemplate(typed) || parseSelector(typed) !== undefined) return findPlaceholders(typed);
  const target = parseTarget(typed.trim());
  return [target.name, ...surroundingTextsOf(target)].flatMap((text) => findPlaceholders(text));
}

/** Fills arguments into a target. `check` gets each text that has come of it, and may throw. */
export function fillTargetTemplate(
  typed: string,
  textOf: (name: string) => string,
  check: (text: string) => void,
): string {
  const checked = (text: string): string => {
    check(text);
    return text;
  };
  if (isPointTemplate(typed)) return checked(fillPlaceholders(typed, textOf));
  if (parseSelector(typed) === undefined)
    return mapTargetTexts(typed, (template) => checked(fillPlaceholders(template, textOf)));
  const escaped = (name: string, before: string): string => escapeForSelector(checked(textOf(name)), before);
  return checked(fillPlaceholders(typed, escaped));
}

/** CSS reads an escaped character as itself, in a string and in a name alike. */
function escapeForSelector(text: string, before: string): string {
  // A name can't begin with a digit, whereas the number in `:nth-child()` can't be escaped.
  const special = /[#.=]\s*$/.test(before) ? /^\d|\W/gu : /\W/gu;
  return text.replace(special, (character) => `\\${character.codePointAt(0)?.toString(16)} `);
}
