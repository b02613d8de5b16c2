import { DriverError, type PageDriver } from '../../../core/page-driver.js';
import type { CustomToolContext } from '../../../core/site-tools.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import { runUnlessAborted } from '../../../util/waiting.js';
import { CustomToolCall } from './call.js';
import { runPageTool } from './page-tool.js';
import { PageScriptError, sessionIdOf } from './target-session.js';

/** A custom tool's context as its creator has it, who has to end it. */
export interface OwnedCustomToolContext extends CustomToolContext {
  /** Stops the call's helpers, and removes all that it has set up in its tab. */
  end(): Promise<void>;
}

let loadingHelpers: Promise<typeof import('./index.js')> | undefined;

/** A `page` tool uses no helper, so it does not pay for loading them and zod. */
function loadHelpers(): NonNullable<typeof loadingHelpers> {
  loadingHelpers ??= import('./index.js');
  return loadingHelpers;
}

/** Creates what one call of a custom tool has of the browser, from a driver that has the `raw` part. */
export function createCustomToolContext(driver: PageDriver): OwnedCustomToolContext {
  const call = new CustomToolCall(driver);
  const { homeTab, hooks, progress } = call;
  return {
    async frames() {
      // If the tab can't be attached to, the first helper that needs it says why.
      await Promise.all([call.session().catch(ignore()), loadHelpers()]);
      return driver
        .frames()
        .filter(({ frameId }) => !homeTab.denial(frameId))
        .map(({ frameId, facts }) => {
          const targetId = homeTab.raw.targetIdOf(frameId);
          return {
            frame_id: frameId,
            session_id: sessionIdOf(targetId),
            target_id: targetId === frameId ? targetId : null,
            top_target_id: homeTab.id,
            url: facts.url,
          };
        });
    },

    exposeToolsInPage(tools) {
      hooks.listTools = tools;
    },

    runInPage: (source, input) => runPageTool(call, source, input),

    async callHelper(name, args) {
      // Every call awaits the same promise, so helpers still begin in the order in which they were called.
      const helper = (await loadHelpers()).HELPERS.get(name);
      if (!helper) throw new Error('There is no such helper.');
      progress.signal.throwIfAborted();
      try {
        return await helper(call, args);
      } catch (error) {
        // Tools match on the browser's and the page's own words, so those get no prefix.
        const isVerbatim = error instanceof DriverError || error instanceof PageScriptError;
        throw new Error(isVerbatim ? error.message : `${name}: ${errorMessage(error)}`);
      }
    },

    async waitForScheduled() {
      const { lifecycle } = driver;
      await runUnlessAborted(driver.progress.signal, () => hooks.timersDone(progress.timeLeftMs()));
      const ms = progress.timeLeftMs();
      if (ms && lifecycle?.navigatingFrameId()) await withTimeout(ms, lifecycle.waitForLoad(homeTab.id));
    },

    stop: () => call.stop(),
    end: () => call.end(),
  };
}
