// webmcp_save_tool.

import type { ElementIdentity } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import { MAX_NOTE_LENGTH } from '../../core/outcome.js';
import type { Page } from '../../core/page.js';
import { type Recipe, type SavedTool, siteOf } from '../../core/site-tools.js';
import type { Outcome } from '../../core/tool.js';
import { MAX_DESCRIPTION_SIZE } from '../../core/tool.js';
import { allowsSite, siteNotAllowedError } from '../../core/url-policy.js';
import { callDeniedError } from '../../hub/approvals.js';
import { ChangeTracker } from '../../hub/clients/change-tracker.js';
import type { Hub } from '../../hub/hub.js';
import type { ListedTool } from '../../hub/listing.js';
import { BUILT_IN_PREFIX, findFlagBlockingSaving, policyDeniedError, SAVING } from '../../hub/policy.js';
import { validateBuiltInInput } from '../../schema/built-in-input.js';
import { coerceInput } from '../../schema/coerce.js';
import { assertBoundedInput } from '../../schema/validate.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';
import type { JsonObject } from '../../util/json.js';
import type { PageCall } from '../built-ins.js';
import { displaySteps } from '../page/display-steps.js';
import { partOfAccess } from '../page/job.js';
import { sourceOfCall, sourceOfOrder } from '../page/turn.js';
import { argumentsUsedByStep, findRecipeFaults, findStartUrlFault, recipeParameters } from './recipe/faults.js';
import { fillPlaceholders, findPlaceholders } from './recipe/placeholders.js';
import { stepsSchema, stringifyStepValues } from './recipe/steps.js';
import { notSavedError, toStorableRecipe } from './storable-recipe.js';

export const SAVE_TOOL = {
  name: SAVING.name,
  title: 'Save steps as a tool',
  description:
    'Saves steps of webmcp_act that have worked as a tool of that site, so that next time the task is one call. The tool opens url and runs the steps. {{name}} in url or a step stands for an argument; a password has to be one. References are saved as role, name and surroundings, which you can also write: button "Remove" in "{{tea}}". Saving a name again replaces the tool.',
  inputSchema: {
    type: 'object',
    properties: {
      name: { type: 'string', description: 'Such as order_tea.' },
      description: {
        type: 'string',
        maxLength: MAX_DESCRIPTION_SIZE,
        description: 'For an agent that has not seen the site.',
      },
      url: { type: 'string', maxLength: MAX_NOTE_LENGTH, description: 'The page on which the steps begin.' },
      inputSchema: { type: 'object', additionalProperties: true, description: 'A JSON Schema of the arguments.' },
      steps: stepsSchema(),
    },
    required: ['name', 'description', 'url', 'steps'],
  },
  annotations: { destructiveHint: true, idempotentHint: true },
} as const satisfies ListedTool & { inputSchema: JsonObject };

/** Saving is about a site, and needs none of its tabs. */
const NO_PAGE: Page = { id: 0, kind: 'built-in', windowId: 0, url: '', title: '' };

export function offersSaving({ siteTools, policy }: Hub): boolean {
  return Boolean(siteTools?.save) && !findFlagBlockingSaving(policy);
}

export function placeSaving(hub: Hub, given: JsonObject): PageCall {
  const save = hub.siteTools?.save;
  const rule = findFlagBlockingSaving(hub.policy);
  if (rule) throw policyDeniedError(rule);
  if (!save)
    throw callDeniedError('there is no folder to save tools in. The user can name one with --site-tools <dir>');
  assertBoundedInput(given);
  const input = stringifyStepValues(coerceInput(SAVE_TOOL.inputSchema, given, { quotedScalars: true }));
  validateBuiltInInput(SAVE_TOOL.inputSchema, input);
  const draft = readDraftRecipe(hub, input as unknown as Recipe);

  async function run(signal: AbortSignal): Promise<Outcome> {
    const recipe = await toStorableRecipe(hub, draft, (target) => identifyOnSite(hub, draft.url, target, signal));
    if (signal.aborted) return { status: 'canceled' };
    const [fault] = findRecipeFaults(recipe);
    if (fault) throw notSavedError(fault.text);
    assertNameIsFree(hub, recipe);
    return {
      status: 'completed',
      output: describeSavedTool(
        hub,
        write(() => save?.(recipe) as SavedTool),
      ),
    };
  }

  const { name, title, description, inputSchema } = SAVE_TOOL;
  const shownOfSteps = displaySteps({ steps: [...draft.steps] }, '', new Set());
  const shown = (to: 'person' | 'log'): JsonObject =>
    to === 'log' ? { name: draft.name, steps: shownOfSteps(to).steps } : input;
  const { origin } = new URL(draft.url);
  return {
    input,
    placed: {
      ref: '',
      listedName: name,
      tool: { name, title, description, inputSchema, annotations: { consequentialHint: true } },
      page: NO_PAGE,
      frame: { origin, url: draft.url },
      source: sourceOfCall(({ signal }) => run(signal)),
      ownCall: { ...SAVING, admit() {}, isCurrent: () => true, shown },
    },
  };
}

function readDraftRecipe(hub: Hub, { name, description, url, inputSchema = {}, steps }: Recipe): Recipe {
  const schema = { type: 'object', ...inputSchema };
  return {
    name: name.trim(),
    description: description.trim(),
    url: readUrlTemplate(hub, url),
    inputSchema: schema,
    steps,
  };
}

/** Reads an address as people type it, and keeps the arguments in it from being encoded. */
function readUrlTemplate(hub: Hub, typed: string): string {
  const names: string[] = [];
  const url = hub.readUrl(fillPlaceholders(typed, (name) => `pagewire${names.push(name) - 1}argument`));
  const template = url.href.replace(/pagewire(\d+)argument/g, (whole, index) =>
    names[index] ? `{{${names[index]}}}` : whole,
  );
  const fault = findStartUrlFault(template);
  if (fault) throw notSavedError(fault);
  if (!allowsSite(hub.policy, url.href)) throw siteNotAllowedError(url.href);
  return template;
}

function assertNameIsFree({ registry }: Hub, { name, url }: Recipe): void {
  if (name.toLowerCase().startsWith(BUILT_IN_PREFIX))
    throw notSavedError(`Names that begin with ${BUILT_IN_PREFIX} are pagewire's own. Choose another.`);
  // Names are given out when tools are listed.
  registry.tools();
  if (registry.names.isOfferedBySite(new URL(url).origin, name))
    throw notSavedError(`The site has a tool "${name}" of its own. Use that, or choose another name.`);
}

function write(save: () => SavedTool): SavedTool {
  try {
    return save();
  } catch (cause) {
    const isOurs = cause instanceof PagewireError;
    const fix = isOurs ? '' : '. Ask the user to see that the folder of --site-tools has room and is writable.';
    throw new PagewireError(isOurs ? cause.code : 'unavailable', `Nothing was saved. ${errorMessage(cause)}${fix}`);
  }
}

/** Asks the site's open tabs, the most recently used first. */
async function identifyOnSite(
  hub: Hub,
  url: string,
  target: string,
  signal: AbortSignal,
): Promise<ElementIdentity | undefined> {
  const open = new Set(hub.pages());
  const tabs = hub.registry
    .pagesByActivity()
    .filter((page) => open.has(page) && page.withDriver && siteOf(page.url) === siteOf(url));
  let identity: ElementIdentity | undefined;
  for (const page of tabs.reverse()) {
    const source = sourceOfOrder({
      hub,
      page,
      news: new ChangeTracker(hub),
      needs: 'read',
      publicSteps: new Set(),
      admitAgain() {},
      async work(job) {
        identity = await partOfAccess(job, 'identify')(target);
        return { status: 'completed' };
      },
    });
    // A tab that is busy or has closed knows nothing of the target.
    await source.call('', {}, signal).catch(ignore());
    if (identity) break;
  }
  return identity;
}

function describeSavedTool(hub: Hub, { recipe, file }: SavedTool): string {
  const { name, url, steps } = recipe;
  const listed = hub.tools().find(({ siteTool }) => siteTool?.kind === 'saved' && siteTool.file === file);
  const use = listed
    ? `Call it as ${listed.listedName}.`
    : `It is listed on pages of ${siteOf(url)}, unless the user's policy hides it.`;
  const used = [...findPlaceholders(url), ...steps.flatMap(argumentsUsedByStep)];
  const unused = Object.keys(recipeParameters(recipe)).filter((each) => !used.includes(each));
  return [
    `Saved ${name} in ${file}. ${use} It has not been run.`,
    unused.length &&
      `No step uses the argument ${unused.join(' or ')}. Write {{${unused[0]}}} where it belongs, and save again.`,
    steps.length && `Its steps: ${JSON.stringify(steps)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
