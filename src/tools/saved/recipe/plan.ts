// Turns a recipe and one call's arguments into a URL and steps. An argument is always a value, and never read as
// syntax.

import { PagewireError } from '../../../core/errors.js';
import type { Recipe } from '../../../core/site-tools.js';
import type { Step } from '../../../core/step.js';
import { targetFieldsOf } from '../../../core/step.js';
import { MAX_TARGET_LENGTH, parsePoint } from '../../../core/target.js';
import type { JsonObject } from '../../../util/json.js';
import { truncate } from '../../../util/text.js';
import { argumentsUsedByStep, recipeParameters } from './faults.js';
import { fillPlaceholders, findPlaceholders, solePlaceholder } from './placeholders.js';
import { findStepSyntaxError } from './step-syntax.js';
import { asStepText, describeMissingField, stepTypesText } from './steps.js';
import { fillTargetTemplate, isPointTemplate } from './target-templates.js';

/** What one call of a saved tool does: the URL to open and the steps to run, with the arguments filled in. */
export interface ReplayPlan {
  url: URL;
  /** At the same indexes as in the recipe. A step whose arguments were all left out is undefined, and is skipped. */
  steps: (Step | undefined)[];
}

const OPPOSITES: Partial<Record<Step['do'], Step['do']>> = { check: 'uncheck', uncheck: 'check' };

function refuse(cause: string): never {
  throw new PagewireError('invalid_input', `The tool was not called: ${cause}.`);
}

/** Fills a call's arguments into a saved tool's recipe. Throws `invalid_input` if they don't make valid steps. */
export function planReplay(recipe: Recipe, input: JsonObject): ReplayPlan {
  const properties = recipeParameters(recipe);
  // The step of a misspelt argument would be skipped, and the form sent without it.
  const unknownName = Object.keys(input).find((name) => !properties[name]);
  if (unknownName !== undefined)
    refuse(
      `it has no argument ${JSON.stringify(truncate(unknownName, 100))}. It takes ${Object.keys(properties).join(', ') || 'none'}`,
    );
  const given = (name: string): unknown =>
    (Object.hasOwn(input, name) ? input[name] : undefined) ?? properties[name]?.default ?? undefined;
  const textOf = (name: string): string => {
    const text = asStepText(given(name) ?? '');
    return (typeof text === 'string' ? text : JSON.stringify(text)).toWellFormed();
  };

  function planStep(step: Step, index: number): Step | undefined {
    const names = argumentsUsedByStep(step);
    if (names.length && names.every((name) => given(name) === undefined)) return undefined;
    const opposite = OPPOSITES[step.do];
    const isReversed = opposite && given(solePlaceholder(step.value) ?? '') === false;
    const planned = {
      ...step,
      do: isReversed ? opposite : step.do,
      value: step.value && fillPlaceholders(step.value, textOf),
      answer: step.answer && fillPlaceholders(step.answer, textOf),
    };
    const refuseStep = (cause: string): never =>
      refuse(`with that ${names.join(' and ')}, step ${index + 1} (${step.do}) ${cause}`);
    for (const field of targetFieldsOf(step)) planned[field] = fillTarget(step[field], textOf, refuseStep);
    const lack = describeMissingField(planned);
    if (lack) refuseStep(`would lack ${lack}`);
    // The value of a check or an uncheck has chosen between the two, and means nothing more.
    const error = findStepSyntaxError(opposite ? { ...planned, value: undefined } : planned);
    if (error) refuseStep(error.replace(/\.$/, ''));
    const argument = solePlaceholder(step.value) ?? '';
    const isCallers = Object.hasOwn(input, argument) && input[argument] !== null && input[argument] !== undefined;
    return {
      ...planned,
      isSaved: true,
      typesStoredText: stepTypesText(planned) && Boolean(planned.value) && !isCallers,
    };
  }

  return { url: fillUrl(recipe.url, textOf), steps: recipe.steps.map(planStep) };
}

function fillTarget(
  typed: string | undefined,
  textOf: (name: string) => string,
  refuseStep: (cause: string) => never,
): string | undefined {
  if (!typed?.includes('{{')) return typed;
  const target = fillTargetTemplate(typed, textOf, (text) => {
    if (!text.trim()) refuseStep('would name nothing');
    if (text.length > MAX_TARGET_LENGTH) refuseStep(`would have a target of over ${MAX_TARGET_LENGTH} characters`);
  });
  return isPointTemplate(typed) && !parsePoint(target) ? refuseStep('would have no point as its target') : target;
}

function fillUrl(template: string, textOf: (name: string) => string): URL {
  const [path = ''] = template.split(/[?#]/, 1);
  const encoded = (name: string): string => encodeURIComponent(textOf(name));
  // The browser reads "." and ".." as relative path segments, however they are encoded.
  const upwards = path
    .split(/[/\\]/)
    .find((part) => part.includes('{{') && /^(\.|%2e){1,2}$/i.test(fillPlaceholders(part, encoded)));
  if (upwards) refuse(`${findPlaceholders(upwards).join(' and ')} is a part of an address, and can't be "." or ".."`);
  return new URL(fillPlaceholders(template, encoded));
}
