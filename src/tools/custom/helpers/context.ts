import { DriverError, type PageDriver } from '../../../core/page-driver.js';
import type { CustomToolContext } from '../../../core/site-tools.js';
import type { CdpRawAccess } from '../../../drivers/cdp/tab-handle.js';
import { errorMessage } from '../../../util/error-message.js';
import { ignore } from '../../../util/ignore.js';
import { withTimeout } from '../../../util/timeout.js';
import { runUnlessAborted } from '../../../util/waiting.js';
import { CustomToolCall, type Helper } from './call.js';
import { cdp } from './cdp.js';
import { FILE_HELPERS } from './files.js';
import { httpGet } from './http-get.js';
import { INPUT_HELPERS } from './input.js';
import { runPageTool } from './page-tool.js';
import { QUERY_HELPERS } from './queries.js';
import { TAB_HELPERS } from './tabs.js';
import { PageScriptError, sessionIdOf } from './target-session.js';

export interface CustomToolTabLease extends CustomToolContext {
  /** Stops, and gives the tab back. */
  end(): Promise<void>;
}

const HELPERS = new Map<string, Helper>(
  Object.entries({ ...FILE_HELPERS, ...INPUT_HELPERS, ...QUERY_HELPERS, ...TAB_HELPERS, cdp, httpGet }),
);

/** The browser's half of one custom tool call. The driver's `raw` part has to be CDP's. */
export function createCustomToolContext({ raw, progress }: PageDriver): CustomToolTabLease {
  const { tab } = raw as CdpRawAccess;
  const call = new CustomToolCall(tab, progress);
  return {
    async frames() {
      // If the tab can't be attached to, the first helper that needs it says why.
      await call.session().catch(ignore());
      return tab.frames
        .all()
        .filter(({ frameId }) => !call.homeTab.denial(frameId))
        .map(({ frameId, target, facts }) => ({
          frame_id: frameId,
          session_id: sessionIdOf(target.frameId),
          target_id: target.frameId === frameId ? frameId : null,
          top_target_id: tab.id,
          url: facts.url,
        }));
    },

    exposeToolsInPage(tools) {
      call.hooks.listTools = tools;
    },

    runInPage: (source, input) => runPageTool(call, source, input),

    async callHelper(name, args) {
      const helper = HELPERS.get(name);
      if (!helper) throw new Error('There is no such helper.');
      call.progress.signal.throwIfAborted();
      try {
        // No helper takes more.
        return await helper(call, ...args.slice(0, 4));
      } catch (error) {
        // Tools know the words of the browser and of the page as they are.
        const isQuoted = error instanceof DriverError || error instanceof PageScriptError;
        throw new Error(isQuoted ? error.message : `${name}: ${errorMessage(error)}`);
      }
    },

    async waitForScheduled() {
      await runUnlessAborted(progress.signal, () => call.hooks.timersDone(call.clock.allow(Infinity)));
      const ms = call.clock.allow(Infinity);
      if (tab.activeCall.navigatingFrameId && ms)
        await withTimeout(ms, tab.lifecycle.waitForLoad(tab.id, progress.signal));
    },

    stop: () => call.stop(),
    end: () => call.end(),
  };
}
