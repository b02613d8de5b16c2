// The rules of a recipe that its schema can't state. They hold for an agent's call and for a person's file alike.

import { parseReference } from '../../../core/automation.js';
import { takesModifiers } from '../../../core/modifiers.js';
import type { Recipe } from '../../../core/site-tools.js';
import { type Step, targetFieldsOf } from '../../../core/step.js';
import { isPortableName } from '../../../schema/portable-names.js';
import { isObject, type JsonObject } from '../../../util/json.js';
import { findPlaceholders, solePlaceholder } from './placeholders.js';
import { findStepSyntaxError } from './step-syntax.js';
import { findTargetPlaceholders, isPointTemplate } from './target-templates.js';

/** A mistake in a saved tool's recipe, with its JSON path. */
export interface RecipeFault {
  path: (string | number)[];
  text: string;
}

/** A URL with nothing but a scheme, a host and a port before its path: no placeholder and no login. */
const FIXED_ORIGIN = /^https?:\/\/[^/\\?#{}@\s]+([/?#]|$)/i;

const EXAMPLE_VALUES: Partial<Record<Step['do'], string>> = { press: 'Enter', scroll: 'down' };

/** The schemas of a saved tool's parameters, by name, in an object without a prototype. */
export function recipeParameters({ inputSchema }: Recipe): Record<string, JsonObject | undefined> {
  const declared = Object.entries(isObject(inputSchema.properties) ? inputSchema.properties : {});
  const schemas = declared.map(([name, schema]) => [name, isObject(schema) ? schema : {}]);
  return Object.setPrototypeOf(Object.fromEntries(schemas), null);
}

/** The names of the `{{placeholders}}` in a saved step. */
export function argumentsUsedByStep(step: Step): string[] {
  const targets: string[] = targetFieldsOf(step);
  return (['target', 'value', 'unusedValue', 'answer'] as const).flatMap((field) =>
    targets.includes(field) ? findTargetPlaceholders(step[field]) : findPlaceholders(step[field]),
  );
}

/** Yields the mistakes in a saved tool's recipe that its JSON Schema can't catch, such as an undeclared placeholder. */
export function* findRecipeFaults(recipe: Recipe): Generator<RecipeFault> {
  const { name, description, url, inputSchema, steps } = recipe;
  const properties = recipeParameters(recipe);
  if (!isPortableName(name))
    yield { path: ['name'], text: 'The name takes up to 64 letters, digits, "_" and "-", as in order_tea.' };
  if (!description.trim()) yield { path: ['description'], text: 'The description is empty. Say what the tool does.' };
  const ofStartPage = findStartUrlFault(url);
  if (ofStartPage) yield { path: ['url'], text: ofStartPage };
  if ((inputSchema.type ?? 'object') !== 'object')
    yield { path: ['inputSchema'], text: 'The inputSchema needs "type": "object".' };

  const unknown = (names: string[]): string | undefined => {
    const undeclared = names.find((each) => !properties[each]);
    return undeclared && `uses {{${undeclared}}}, which is not among the properties of the inputSchema. Add it there`;
  };
  const inUrl = unknown(findPlaceholders(url));
  if (inUrl) yield { path: ['url'], text: `The url ${inUrl}.` };
  for (const [index, step] of steps.entries()) {
    const fault = unknown(argumentsUsedByStep(step)) ?? faultOfStep(step, properties);
    const text = fault ? `${fault}.` : syntaxErrorOfTemplate(step);
    if (text) yield { path: ['steps', index], text: `Step ${index + 1} (${step.do}) ${text}` };
  }
}

/** Why this can't be the URL at which a saved tool begins, if it can't. */
export function findStartUrlFault(url: string): string | undefined {
  if (FIXED_ORIGIN.test(url) && URL.canParse(url)) return undefined;
  const fix = 'An argument can stand in its path, query or fragment';
  return `The url has to be http or https, with a fixed host and no login in it. ${fix}.`;
}

/** A key or a direction that comes from an argument is checked when the tool is called. */
function syntaxErrorOfTemplate(step: Step): string | undefined {
  const value = takesModifiers(step) ? 'Shift' : EXAMPLE_VALUES[step.do];
  const example = value && findPlaceholders(step.value).length ? { ...step, value } : { ...step };
  for (const field of targetFieldsOf(step)) if (isPointTemplate(step[field] ?? '')) example[field] = 'at 0,0';
  return findStepSyntaxError(example);
}

function faultOfStep(step: Step, properties: ReturnType<typeof recipeParameters>): string | undefined {
  if (targetFieldsOf(step).some((field) => parseReference(step[field] ?? '') !== undefined))
    return 'has a reference, which lasts only as long as its document. Name the element, as in button "Send"';
  // Any key can be a command, so the tool's author has to have chosen the ones that a caller may press.
  const isOpen = findPlaceholders(step.value).some((name) => !Array.isArray(properties[name]?.enum));
  if (step.do === 'press' && isOpen)
    return 'would let an argument be any key. Use fill for text, or give the argument an enum of keys';
  if (takesModifiers(step) && isOpen)
    return 'would let an argument be any modifier key. Give the argument an enum of keys';
  const coordinates = targetFieldsOf(step).flatMap((field) =>
    isPointTemplate(step[field] ?? '') ? findPlaceholders(step[field]) : [],
  );
  if (coordinates.some((name) => !/^(number|integer)$/.test(`${properties[name]?.type}`)))
    return "has a point, whose arguments need the type number. If it is the page's own text, put quotes round it";
  const isToggle = step.do === 'check' || step.do === 'uncheck';
  const switchedBy = properties[solePlaceholder(step.value) ?? ''];
  if (isToggle && findPlaceholders(step.value).length && switchedBy?.type !== 'boolean')
    return 'can take one boolean argument as its value, which says whether to do it or its opposite';
  return undefined;
}
