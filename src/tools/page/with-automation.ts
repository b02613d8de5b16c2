// Loaded at the first call that reads or acts, so that a start and a page that is never read pay nothing for the engine.
import { withAutomation } from '../../automation/automation.js';
import type { Automation } from '../../core/automation.js';
import type { PageDriver } from '../../core/page-driver.js';
import type { Outcome } from '../../core/tool.js';
import { ignore } from '../../util/ignore.js';
import type { OwnedCustomToolContext } from '../custom/helpers/context.js';

/** Puts the engine on a driver for one call, and adds the helpers of custom tools where the driver has raw CDP. */
export function withPageAutomation(
  driver: PageDriver,
  work: (automation: Automation) => Promise<Outcome>,
): Promise<Outcome> {
  let customTool: Promise<OwnedCustomToolContext> | undefined;
  function controls(): Promise<OwnedCustomToolContext> {
    customTool ??= import('../custom/helpers/context.js').then((helpers) => helpers.createCustomToolContext(driver));
    return customTool;
  }
  return withAutomation(driver, async (automation) => {
    try {
      return await work(driver.raw ? { ...automation, controls } : automation);
    } finally {
      await customTool?.then((lease) => lease.end()).catch(ignore());
    }
  });
}
