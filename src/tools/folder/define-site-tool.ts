// Saved and custom tools as definitions, so that their calls take the same path as those of built-in tools.
import { unknownToolError } from '../../core/errors.js';
import { whileQueued } from '../../core/progress.js';
import type { CustomTool, SiteTool } from '../../core/site-tools.js';
import type { Outcome } from '../../core/tool.js';
import type { ToolDefinition } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { baselineBeforeCall, waitUntilSettled } from '../../hub/settling.js';
import type { JsonObject } from '../../util/json.js';
import { requireAutomation, type TabContext } from '../context.js';
import { defineTool } from '../define-tool.js';
import { planReplay } from '../saved/recipe/plan.js';
import { maskTypedArguments, runSavedTool } from '../saved/replay.js';

/** The definition of a saved or a custom tool, in the tab that `registered` lists it for. */
export function defineSiteTool(registered: RegisteredTool, siteTool: SiteTool): ToolDefinition {
  const common = {
    name: registered.listedName,
    description: registered.tool.description,
    inputSchema: registered.tool.inputSchema as { type: 'object' },
    needs: 'act',
    registered,
  } as const;

  if (siteTool.kind === 'custom')
    return defineTool({
      ...common,
      scope: 'tab',
      // These are the words that Kernel's specification asks for.
      invalidInputLead: 'input failed JSON Schema validation: The tool was not called.',
      // An earlier call may have taken the tab to a site that the tool, and its arguments, are not for.
      recheck({ hub, page }) {
        if (!hub.registry.tools(page).some((each) => each.siteTool === siteTool)) throw unknownToolError(common.name);
      },
      handler: (input, context) => runCustomTool(context, siteTool, input),
    });

  const { recipe } = siteTool;
  return defineTool({
    ...common,
    scope: 'tab',
    check: (input) => planReplay(recipe, input),
    // A saved tool goes to its own start page, so an approval holds whichever document the tab shows.
    isCurrent({ hub, page }) {
      hub.siteTools?.refresh();
      return hub.registry.has(page) && Boolean(hub.siteTools?.toolsAt([recipe.url]).includes(siteTool));
    },
    displayInput:
      (input, { publicSteps }) =>
      (to) =>
        to === 'log' ? maskTypedArguments(recipe, input, publicSteps) : input,
    handler: (input, context) => runSavedTool(context, siteTool, planReplay(recipe, input)),
  });
}

async function runCustomTool(context: TabContext, tool: CustomTool, input: JsonObject): Promise<Outcome> {
  const { hub, page } = context;
  const { signal } = context.progress;
  const { registry } = hub;
  const frame = registry.topFrame(page);
  const before = baselineBeforeCall(registry, { page, frame });
  const controls = await whileQueued(context.progress, 'its tab', requireAutomation(context, 'controls'));
  controls.exposeToolsInPage(async () => {
    await registry.prepareSiteTools(page);
    return hub.tools(page).flatMap(({ siteTool }) => (siteTool?.kind === 'custom' ? siteTool : []));
  });
  // What a body has left running must not go on while the page is waited for.
  const outcome = await tool.run(controls, input, signal).finally(controls.stop);
  if (signal.aborted) return outcome;
  await controls.waitForScheduled();
  await page.refresh?.();
  await waitUntilSettled(
    registry,
    page,
    frame === registry.topFrame(page) ? before : { ...before, frame: undefined },
    signal,
  );
  return outcome;
}
