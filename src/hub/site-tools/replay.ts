// One call of a saved tool: to its start page, through its steps, and what came of them.
import { type Access, NotThereYet } from '../../core/access.js';
import { MAX_SAVED_TARGET_WAIT_MS } from '../../core/limits.js';
import type { Page } from '../../core/page.js';
import { type Recipe, type SavedTool, siteOf } from '../../core/site-tools.js';
import { isObject, type JsonObject, type Outcome } from '../../core/tool.js';
import { placeholdersIn } from '../../recipe/placeholders.js';
import type { Plan } from '../../recipe/plan.js';
import { act, aftermath, goTo } from '../access/acting.js';
import { type Job, partOfAccess } from '../access/job.js';
import { HIDDEN } from '../access/shown.js';
import { ruleAgainstSaving } from '../policy.js';

/** Enough for a tool of a few dozen steps, beside the page in one answer. */
const LONGEST_RECIPE = 6000;

export async function replay(job: Job, saved: SavedTool, { url, steps }: Plan): Promise<Outcome> {
  const { hub, page } = job;
  const left = hub.directory.topFrame(page);
  await goTo(job, url);
  // An address that differs in its fragment alone keeps the document, with whatever an earlier call left in it.
  if (hub.directory.topFrame(page) === left) await goTo(job, 'reload');
  if (placeholdersIn(saved.recipe.url).length && siteOf(page.url) !== siteOf(url.href)) {
    const cause = 'No step was run: with those arguments, the start page led to another site.';
    return { status: 'error', errorText: `${cause}\n\n${await aftermath(job)}` };
  }
  if (!steps.some(Boolean)) return { status: 'completed', output: await aftermath(job) };

  const access = { ...job.access, act: patient(partOfAccess(job, 'act'), page) };
  return act({ ...job, access }, steps, { mending: mendingOf(job, saved) });
}

/** An agent takes seconds between two steps, and a recipe none. So a step waits for as long as its page is at work. */
function patient(doStep: NonNullable<Access['act']>, page: Page): NonNullable<Access['act']> {
  return async (step, next) => {
    const began = performance.now();
    for (let since = began; ; since = performance.now()) {
      try {
        return await doStep(step, next);
      } catch (cause) {
        const { isHeld, changedAt = 0, traffic } = page.activity?.(began - MAX_SAVED_TARGET_WAIT_MS) ?? {};
        const hasStirred = Math.max(changedAt, traffic?.fetchedAt ?? 0) >= since;
        const isAtWork = isHeld || traffic?.isLoading || traffic?.isFetching || hasStirred;
        const mayCome = cause instanceof NotThereYet && isAtWork;
        if (!mayCome || performance.now() - began >= MAX_SAVED_TARGET_WAIT_MS) throw cause;
      }
    }
  };
}

/** The agent that gets a failure need not be the one that saved the tool. */
function mendingOf({ hub }: Job, { recipe, file }: SavedTool): string {
  if (ruleAgainstSaving(hub.policy)) return `If the site has changed, the user can mend the tool in ${file}.`;
  const { url, steps } = recipe;
  const text = JSON.stringify({ url, steps });
  const fix = 'If the site has changed, finish with webmcp_act, and save the mended tool with webmcp_save_tool.';
  return `${fix} ${text.length <= LONGEST_RECIPE ? `It is saved as ${text}` : `Its steps are in ${file}.`}`;
}

/** An argument that is typed may be a password, until its field has shown that it is not. */
export function loggedArguments({ steps }: Recipe, input: JsonObject, publicSteps: ReadonlySet<number>): JsonObject {
  if (!isObject(input)) return {};
  const hidden = steps.flatMap((step, index) =>
    step.do === 'fill' && !publicSteps.has(index) ? placeholdersIn(step.value) : [],
  );
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [name, hidden.includes(name) ? HIDDEN : value]),
  );
}
