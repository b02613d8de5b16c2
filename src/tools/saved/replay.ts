import { type Automation, StepFailure, StoredPasswordFailure, TargetNotFoundYet } from '../../core/automation.js';
import type { Page } from '../../core/page.js';
import { type Recipe, type SavedTool, siteOf } from '../../core/site-tools.js';
import { MAX_SAVED_TARGET_WAIT_MS } from '../../core/step.js';
import type { Outcome } from '../../core/tool.js';
import { findFlagBlockingBuiltIn } from '../../hub/policy.js';
import { isObject, type JsonObject } from '../../util/json.js';
import { MASK_TEXT } from '../../util/secret-mask.js';
import { saveToolTool } from '../built-in/save-tool.js';
import type { TabContext } from '../context.js';
import { withCollectedRows } from '../page/collected-rows.js';
import { describePageAfterAction, navigateAndSettle, runSteps } from '../page/steps.js';
import { recipeParameters } from './recipe/faults.js';
import { findPlaceholders } from './recipe/placeholders.js';
import type { ReplayPlan } from './recipe/plan.js';
import { stepEntersValue } from './recipe/steps.js';
import { withRecording } from './recording.js';

type DoStep = NonNullable<Automation['act']>;

/** Enough for a tool of a few dozen steps, beside the page in one answer. */
const MAX_QUOTED_RECIPE_LENGTH = 6000;

/** Runs one call of a saved tool: loads its start page, replays its steps, and answers with what changed. */
export async function runSavedTool(
  context: TabContext,
  saved: SavedTool,
  { url, steps }: ReplayPlan,
): Promise<Outcome> {
  const { hub, page } = context;
  const left = hub.registry.topFrame(page);
  if (steps.some(Boolean)) context.progress.setStatus({ stage: 'while the start page was loading. No step ran.' });
  await navigateAndSettle(context, url);
  // An address that differs in its fragment alone keeps the document, with whatever an earlier call left in it.
  if (hub.registry.topFrame(page) === left) await navigateAndSettle(context, 'reload');
  if (findPlaceholders(saved.recipe.url).length && siteOf(page.url) !== siteOf(url.href)) {
    const cause = 'No step was run: with those arguments, the start page led to another site.';
    return { status: 'error', errorText: `${cause}\n\n${await describePageAfterAction(context)}` };
  }
  if (!steps.some(Boolean)) return { status: 'completed', output: await describePageAfterAction(context) };

  const doStep = failIfNewTabOpened(retryWhilePageIsBusy(withRecording(context).automation.act, page), context);
  let holdsPassword = false;
  const noteAndThrow = (cause: unknown): never => {
    holdsPassword ||= cause instanceof StoredPasswordFailure;
    throw cause;
  };
  const automation: Automation = { ...context.automation, act: (step, next) => doStep(step, next).catch(noteAndThrow) };
  const repairHint = repairHintFor(context, saved);
  const outcome = await withCollectedRows({ ...context, automation }, steps, (each) =>
    runSteps(each, steps, { repairHint, failsOnStepErrors: true }),
  );
  if (!holdsPassword) return outcome;
  // The saved steps would show the password to the agent.
  return { ...outcome, errorText: outcome.errorText?.replace(repairHint, () => `Its steps are in ${saved.file}.`) };
}

/**
 * An agent would go on in a tab that a step has opened. In the first tab, the next step might hit another element of
 * the same name.
 */
function failIfNewTabOpened(doStep: DoStep, { hub, page }: TabContext): DoStep {
  const { lastPageId } = hub.registry;
  return async (step, next) => {
    if (step.do !== 'wait' && hub.pages().some(({ id, openerId }) => id > lastPageId && openerId === page.id))
      throw new StepFailure('A new tab has opened, and a saved tool works in one. Save the rest as a tool of its own.');
    return doStep(step, next);
  };
}

/**
 * A replay is much quicker than the agent that saved it, so a step looks for a missing target for as long as the page
 * is busy.
 */
function retryWhilePageIsBusy(doStep: DoStep, page: Page): DoStep {
  return async (step, next) => {
    const began = performance.now();
    for (let since = began; ; since = performance.now()) {
      try {
        return await doStep(step, next);
      } catch (cause) {
        const { isHeld, changedAt = 0, traffic } = page.activity?.(began - MAX_SAVED_TARGET_WAIT_MS) ?? {};
        const hasChanged = Math.max(changedAt, traffic?.fetchedAt ?? 0) >= since;
        const isAtWork = isHeld || traffic?.isLoading || traffic?.isFetching || hasChanged;
        const mayCome = cause instanceof TargetNotFoundYet && isAtWork;
        if (!mayCome || performance.now() - began >= MAX_SAVED_TARGET_WAIT_MS) throw cause;
      }
    }
  };
}

/** What to do about a failed step. It quotes the steps, because the agent need not be the one that saved the tool. */
function repairHintFor({ hub }: TabContext, { recipe, file }: SavedTool): string {
  if (findFlagBlockingBuiltIn(hub.policy, saveToolTool))
    return `If the site has changed, the user can mend the tool in ${file}.`;
  const { url, steps } = recipe;
  const text = JSON.stringify({ url, steps });
  const fix = 'If the site has changed, finish with webmcp_act, and save the mended tool with webmcp_save_tool.';
  return `${fix} ${text.length <= MAX_QUOTED_RECIPE_LENGTH ? `It is saved as ${text}` : `Its steps are in ${file}.`}`;
}

/**
 * A saved tool's arguments for the log. One that is typed is masked until its field is known not to be a password's,
 * and so is an unknown one, which may be a misspelt password. A prompt does not say whether it asks for one.
 */
export function maskTypedArguments(recipe: Recipe, input: JsonObject, publicSteps: ReadonlySet<number>): JsonObject {
  if (!isObject(input)) return {};
  const properties = recipeParameters(recipe);
  const hidden = recipe.steps.flatMap((step, index) => [
    ...(stepEntersValue(step) && !publicSteps.has(index) ? findPlaceholders(step.value) : []),
    ...findPlaceholders(step.answer),
  ]);
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [
      name,
      hidden.includes(name) || !properties[name] ? MASK_TEXT : value,
    ]),
  );
}
