import { mayBeAmbiguousRow } from '../../automation/action-recorder.js';
import { type ElementIdentity, parseReference } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import { type Recipe, siteOf } from '../../core/site-tools.js';
import { type Step, targetFieldsOf } from '../../core/step.js';
import { isPointOrSelector, mapTargetTexts, parseTarget, surroundingTextsOf } from '../../core/target.js';
import type { Hub } from '../../hub/hub.js';
import type { JsonObject } from '../../util/json.js';
import { recipeParameters } from './recipe/faults.js';
import { escapePlaceholders, fillPlaceholders, solePlaceholder } from './recipe/placeholders.js';
import { stepEntersValue, stepTypesText, storedFieldsOf } from './recipe/steps.js';
import { actionRecorderOf } from './recording.js';

/**
 * Looks a target up in the site's open tabs. It resolves to undefined unless the target means exactly one element
 * there.
 */
export type IdentifyTarget = (target: string) => Promise<ElementIdentity | undefined>;

/** Recognizes a password field by its name, where it is in no open tab and no step has typed into it. */
const SECRET_NAME = /pass ?(word|code|phrase)|passwort|kennwort|mot de passe|contraseña|senha|\bpin\b|\bpwd\b/i;
/**
 * The passwords that are searched for inside other text. A shorter one, or a plain word, would be found there by
 * chance.
 */
const DISTINCTIVE_SECRET = /^(?=.{6})(?=.*\P{L})/su;
/** The keywords of a schema that hold values. */
const VALUE_KEYWORDS = ['default', 'const', 'enum', 'examples'];

/** The error for a tool that can't be saved as it was given. */
export function notSavedError(cause: string): PagewireError {
  return new PagewireError('invalid_input', `Nothing was saved. ${cause}`);
}

/**
 * Makes the recipe that an agent gave fit to be stored: references become targets that outlast the document. It throws
 * if a target would be ambiguous, or if the recipe holds a password.
 */
export async function toStorableRecipe(hub: Hub, recipe: Recipe, identify: IdentifyTarget): Promise<Recipe> {
  const recorder = actionRecorderOf(hub);
  const steps: Step[] = [];
  /** Where a step without a target types. */
  let focus = '';

  async function identityOf(target: string, asksTabs = true): Promise<ElementIdentity | undefined> {
    const isSame = (other = ''): boolean =>
      (parseReference(other) ?? other.trim()) === (parseReference(target) ?? target);
    const usesIn = (some: readonly Step[]): number =>
      some.flatMap((step) => targetFieldsOf(step).filter((field) => isSame(step[field]))).length;
    const earlier = usesIn(recipe.steps.slice(0, steps.length));
    const use = recorder.useOf(siteOf(recipe.url), target, earlier, usesIn(recipe.steps));
    return use?.identity ?? (target.includes('{{') || (use && !asksTabs) ? undefined : identify(target));
  }

  /** The target as it is saved: one that finds the same item again, or none. */
  async function toStableTarget(subject: string, target: string): Promise<string> {
    const isReference = parseReference(target) !== undefined;
    if (!isReference && (!mayBeAmbiguousRow(target) || target.includes('{{'))) return target;
    // After a step has used a name, the open page may have another row's button of that name.
    const identity = await identityOf(target, false);
    const fix = 'Name the element, as in button "Send", or use a reference from a new reading';
    if (!identity && isReference)
      throw notSavedError(`${subject} has a reference that is in no open page, and that no step has used. ${fix}.`);
    // An argument may decide which row is the only one, as a search does.
    const needsRow =
      identity?.inRow === 'one-of-several' || (identity?.inRow && !Object.keys(recipeParameters(recipe)).length);
    if (!identity || !(isReference || needsRow)) return target;
    if (isPointOrSelector(identity.target)) return escapePlaceholders(identity.target);
    if (!identity.isAmbiguous) return mapTargetTexts(identity.target, escapePlaceholders);
    if (!isReference && parseTarget(target).in) return target;
    const byOrder = parseTarget(identity.target).in ? ` If any of those rows will do, write ${identity.target}.` : '';
    throw notSavedError(
      `${subject} is in a row that no text tells from another, so a later call could take the wrong one.${byOrder}`,
    );
  }

  async function isSecret(target: string): Promise<boolean> {
    const typedInto = recorder.isSecretField(siteOf(recipe.url), target);
    if (typedInto !== undefined || !target) return Boolean(typedInto);
    const identity = await identityOf(target);
    // The open page may be another, on which a link or a heading has the field's name.
    if (identity && (identity.isSecret || parseTarget(identity.target).role === 'textbox')) return identity.isSecret;
    const named = parseTarget(target);
    return SECRET_NAME.test(named.name || surroundingTextsOf(named).join(' '));
  }

  for (const [index, given] of recipe.steps.entries()) {
    const step = storedFieldsOf({ ...given, target: given.target?.trim() || undefined });
    const subject = `Step ${index + 1} (${step.do})`;
    focus = step.target ?? (step.do === 'press' && !stepTypesText(step) ? '' : focus);
    if (stepTypesText(step) && step.value && (await isSecret(focus)))
      assertIsArgument(`${subject} types into a password field`, stepEntersValue(step) ? step.value : '', recipe);
    if (step.answer && SECRET_NAME.test(parseTarget((await identityOf(focus, false))?.target ?? focus).name))
      assertIsArgument(`${subject} seems to answer with a password`, step.answer, recipe);
    for (const field of targetFieldsOf(step)) {
      // A list and its control are in no row.
      const isStable = step.do === 'collect' && parseReference(step[field] ?? '') === undefined;
      if (!isStable) step[field] &&= await toStableTarget(subject, step[field]);
    }
    steps.push(step);
  }
  const storable = { ...recipe, steps };
  assertNoSecret(storable, recorder.secrets());
  return storable;
}

function assertIsArgument(cause: string, value: string | undefined, recipe: Recipe): void {
  const name = solePlaceholder(value);
  const lead = `${cause}, and a password is never stored.`;
  if (!name)
    throw notSavedError(`${lead} Fill it with one argument, such as {{password}}, and add that to the inputSchema.`);
  const sample = VALUE_KEYWORDS.find((keyword) => recipeParameters(recipe)[name]?.[keyword] !== undefined);
  if (sample) throw notSavedError(`${lead} Take the ${sample} of "${name}" out of the inputSchema.`);
}

/** Throws if any part of the recipe holds a password that a step has typed. The error does not repeat the password. */
function assertNoSecret(recipe: Recipe, secrets: readonly string[]): void {
  const { name, description, url, inputSchema, steps } = recipe;
  const samplesOf = (schema: JsonObject = {}): unknown[] => VALUE_KEYWORDS.flatMap((keyword) => schema[keyword] ?? []);
  const query = URL.canParse(url) ? [...new URL(url).searchParams.values()] : [];
  const places: [string, unknown, unknown[]][] = [
    ['The name or the description', [name, description], []],
    ['The url', [url, ...query], query],
    ['The inputSchema', inputSchema, Object.values(recipeParameters(recipe)).flatMap(samplesOf)],
    ...steps.map((step, index): [string, unknown, unknown[]] => [
      `Step ${index + 1} (${step.do})`,
      step,
      [stepEntersValue(step) ? step.value : '', step.answer].map((text = '') => fillPlaceholders(text, () => '')),
    ]),
  ];
  for (const [place, whole, values] of places) {
    const text = JSON.stringify(whole);
    const holds = (secret: string): boolean =>
      values.some((value) => `${value}` === secret) ||
      (DISTINCTIVE_SECRET.test(secret) && text.includes(JSON.stringify(secret).slice(1, -1)));
    if (secrets.some(holds))
      throw notSavedError(
        `${place} holds text that was typed into a password field. Take it out, or make it an argument.`,
      );
  }
}
