import type { EmulationAutomation, EmulationDriver } from '../core/emulation.js';
import { PagewireError } from '../core/errors.js';
import { MAX_FRAME_BUSY_MS } from '../core/page.js';
import { DriverError } from '../core/page-driver.js';
import { allowsDebugging, allowsSite, type UrlPolicy } from '../core/url-policy.js';
import { ignore } from '../util/ignore.js';
import { withTimeout } from '../util/timeout.js';
import type { AutomationContext } from './context.js';

/** The `emulate` operation, where the driver has that part. */
export function createEmulationAutomation(context: AutomationContext): EmulationAutomation {
  const { driver, progress } = context;
  const { emulation } = driver;
  if (!emulation) return {};
  return {
    async emulate(changes, reset) {
      const frame = context.mainFrame();
      const earlier = emulation.settings();
      const settings = { ...(reset ? {} : earlier), ...changes };
      const mayLocate = createLocationRule(progress.permissions.urls, emulation.permissions);
      await context.waitForAnswer(() => emulation.apply(settings, mayLocate)).catch(explainRefusal);
      // Listeners for `resize` and for media queries run before the next frame is drawn.
      await context.nextAnimationFrame();
      const viewport = await withTimeout(MAX_FRAME_BUSY_MS, driver.callInjected(frame, 'viewport')).catch(ignore());
      return { settings, earlier, isLocationGranted: mayLocate(frame.facts.url), viewport };
    },
  };
}

/**
 * A permission holds for all tabs of a site, and the others would get the real position. So where the person can be
 * asked, it is granted only to the sites that they let agents debug.
 */
function createLocationRule(urls: UrlPolicy, permissions: EmulationDriver['permissions']): (url: string) => boolean {
  if (!permissions) return () => false;
  return (url) => (permissions.isHeadless ? allowsSite(urls, url) : allowsDebugging(urls, url));
}

function explainRefusal(error: unknown): never {
  if (!(error instanceof DriverError)) throw error;
  throw new PagewireError('unavailable', `The tab keeps the emulation that it had. ${error.message}.`);
}
