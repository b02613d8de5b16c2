import type { ElementIdentity } from '../../core/automation.js';
import { PagewireError } from '../../core/errors.js';
import { MAX_NOTE_LENGTH } from '../../core/outcome.js';
import { progressFromSignal } from '../../core/progress.js';
import { type Recipe, type SavedTool, siteOf } from '../../core/site-tools.js';
import type { Outcome } from '../../core/tool.js';
import { MAX_DESCRIPTION_SIZE } from '../../core/tool.js';
import { allowsSite, siteNotAllowedError } from '../../core/url-policy.js';
import { ClientSession } from '../../hub/clients/client-session.js';
import type { Hub } from '../../hub/hub.js';
import { BUILT_IN_PREFIX } from '../../hub/policy.js';
import { parseAddress } from '../../hub/tabs.js';
import { errorMessage } from '../../util/error-message.js';
import { ignore } from '../../util/ignore.js';
import { requireAutomation, type TabContext, type ToolContext } from '../context.js';
import { defineTool } from '../define-tool.js';
import { displaySteps } from '../page/display-steps.js';
import { runInTab } from '../page/tab-queue.js';
import { argumentsUsedByStep, findRecipeFaults, findStartUrlFault, recipeParameters } from '../saved/recipe/faults.js';
import { fillPlaceholders, findPlaceholders } from '../saved/recipe/placeholders.js';
import { stepsSchema, stringifyStepValues } from '../saved/recipe/steps.js';
import { notSavedError, toStorableRecipe } from '../saved/storable-recipe.js';
import { actTool } from './act.js';
import { navigateTool } from './navigate.js';
import { openPageTool } from './open-page.js';

/** The built-in tool that saves steps in a file, as a tool of their site. */
export const saveToolTool = defineTool({
  name: 'webmcp_save_tool',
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
  scope: 'hub',
  needs: 'act',
  // An agent that may not take steps, or go to an address, must not get that by saving a tool.
  deniedWith: [actTool, navigateTool, openPageTool],
  fronts: ['mcp', 'node'],
  whyUnavailable: ({ siteTools }) =>
    siteTools?.save ? undefined : 'there is no folder to save tools in. The user can name one with --site-tools <dir>',
  repairInput: stringifyStepValues,
  siteUrl: ({ url }, hub) => readUrlTemplate(hub, url),
  displayInput(input) {
    const steps = displaySteps(input, '', new Set());
    return (to) => (to === 'log' ? { name: input.name.trim(), steps: steps(to).steps } : input);
  },
  async handler({ name, description, url, inputSchema, steps }, context) {
    const { hub } = context;
    const draft: Recipe = {
      name: name.trim(),
      description: description.trim(),
      url: readUrlTemplate(hub, url),
      inputSchema: { type: 'object', ...inputSchema },
      steps,
    };
    const recipe = await toStorableRecipe(hub, draft, (target) => identifyOnSite(context, draft.url, target));
    if (context.progress.signal.aborted) return { status: 'canceled' };
    const [fault] = findRecipeFaults(recipe);
    if (fault) throw notSavedError(fault.text);
    assertNameIsFree(hub, recipe);
    return { status: 'completed', output: describeSavedTool(hub, writeRecipe(hub, recipe)) };
  },
});

/** Reads an address as people type it, and keeps the arguments in it from being encoded. */
function readUrlTemplate(hub: Hub, typed: string): string {
  const names: string[] = [];
  const url = parseAddress(
    hub,
    fillPlaceholders(typed, (name) => `pagewire${names.push(name) - 1}argument`),
  );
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

function writeRecipe({ siteTools }: Hub, recipe: Recipe): SavedTool {
  try {
    return siteTools?.save?.(recipe) as SavedTool;
  } catch (cause) {
    const isOurs = cause instanceof PagewireError;
    const fix = isOurs ? '' : '. Ask the user to see that the folder of --site-tools has room and is writable.';
    throw new PagewireError(isOurs ? cause.code : 'unavailable', `Nothing was saved. ${errorMessage(cause)}${fix}`);
  }
}

/** Asks the site's open tabs, the most recently used first. */
async function identifyOnSite(context: ToolContext, url: string, target: string): Promise<ElementIdentity | undefined> {
  const { hub } = context;
  // These look-ups are no part of what the client has been shown, nor of how far its call has got.
  const session = new ClientSession(hub, { kind: 'transient', tracksChanges: false });
  const open = new Set(hub.pages());
  const tabs = hub.registry
    .pagesByActivity()
    .filter((page) => open.has(page) && page.withDriver && siteOf(page.url) === siteOf(url));
  let identity: ElementIdentity | undefined;
  for (const page of tabs.reverse()) {
    const progress = progressFromSignal(context.progress.signal);
    const run = async (tab: TabContext): Promise<Outcome> => {
      identity = await requireAutomation(tab, 'identify')(target);
      return { status: 'completed' };
    };
    // A tab that is busy or has closed knows nothing of the target.
    await runInTab({ ...context, session, page, progress }, { needs: 'read', run }).catch(ignore());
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
