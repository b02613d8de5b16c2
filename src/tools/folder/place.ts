// Makes a call of a saved or a custom tool a call like any other, for the hub's one call path.
import { unknownToolError } from '../../core/errors.js';
import { whileQueued } from '../../core/progress.js';
import type { CustomTool, SiteTool } from '../../core/site-tools.js';
import type { Outcome } from '../../core/tool.js';
import { ChangeTracker } from '../../hub/clients/change-tracker.js';
import type { Hub } from '../../hub/hub.js';
import type { RegisteredTool } from '../../hub/page-registry.js';
import { baselineBeforeCall, waitUntilSettled } from '../../hub/settling.js';
import type { JsonObject } from '../../util/json.js';
import { type Job, partOfAccess } from '../page/job.js';
import { sourceOfOrder } from '../page/turn.js';
import { planReplay } from '../saved/recipe/plan.js';
import { maskTypedArguments, runSavedTool } from '../saved/replay.js';

export function placeSiteTool(
  hub: Hub,
  listed: RegisteredTool & { siteTool: SiteTool },
  given: unknown,
  news: ChangeTracker = new ChangeTracker(hub),
): RegisteredTool {
  const { registry } = hub;
  const { siteTool, page, listedName: name } = listed;
  // It is used only once the call path has checked it.
  const input = given as JsonObject;
  const publicSteps = new Set<number>();
  const isOffered = (): boolean => registry.tools(page).some((registered) => registered.siteTool === siteTool);
  const order = { hub, page, news, publicSteps, needs: 'act' } as const;

  if (siteTool.kind === 'custom') {
    // An earlier call may have taken the tab to a site that the tool, and its arguments, are not for.
    const admitAgain = (): void => {
      if (!isOffered()) throw unknownToolError(name);
    };
    const source = sourceOfOrder({ ...order, admitAgain, work: (job) => runCustom(job, siteTool, input) });
    const isCurrent = (): boolean => registry.toolByRef(listed.ref) !== undefined;
    // These are the words that Kernel's specification asks for.
    const invalidInputLead = 'input failed JSON Schema validation: The tool was not called.';
    return {
      ...listed,
      source,
      ownCall: { name, needs: 'act', admit() {}, isCurrent, shown: () => input, invalidInputLead },
    };
  }

  // A saved tool goes to its own start page, so which document the tab shows has no bearing on the call or on a yes.
  const { recipe } = siteTool;
  function isCurrent(): boolean {
    hub.siteTools?.refresh();
    return registry.has(page) && Boolean(hub.siteTools?.toolsAt([recipe.url]).includes(siteTool));
  }
  return {
    ...listed,
    source: sourceOfOrder({
      ...order,
      admitAgain() {},
      work: (job) => runSavedTool(job, siteTool, planReplay(recipe, input)),
    }),
    ownCall: {
      name,
      needs: 'act',
      admit: () => void planReplay(recipe, input),
      isCurrent,
      shown: (to) => (to === 'log' ? maskTypedArguments(recipe, input, publicSteps) : input),
    },
  };
}

async function runCustom(job: Job, tool: CustomTool, input: JsonObject): Promise<Outcome> {
  const { hub, page } = job;
  const { signal } = job.progress;
  const { registry } = hub;
  const frame = registry.topFrame(page);
  const before = baselineBeforeCall(registry, { page, frame });
  const controls = await whileQueued(job.progress, 'its tab', partOfAccess(job, 'controls'));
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
