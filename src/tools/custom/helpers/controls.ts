import type { TabParts } from '../../../automation/tab-parts.js';
import { messageOf } from '../../../core/errors.js';
import type { Progress } from '../../../core/progress.js';
import type { Controls } from '../../../core/site-tools.js';
import { CdpError } from '../../../drivers/cdp/connection.js';
import { ignore } from '../../../util/ignore.js';
import { atMost } from '../../../util/timeout.js';
import { unlessAborted } from '../../../util/waiting.js';
import { type Helper, ToolCall } from './call.js';
import { FILES } from './files.js';
import { httpGet } from './http-get.js';
import { INPUT } from './input.js';
import { PageError, sessionIdOf } from './link.js';
import { LOOKING } from './looking.js';
import { runInPage } from './page-tool.js';
import { cdp } from './raw.js';
import { TABS } from './tabs.js';

export interface ToolControls extends Controls {
  /** Stops, and gives the tab back. */
  end(): Promise<void>;
}

const HELPERS = new Map<string, Helper>(Object.entries({ ...FILES, ...INPUT, ...LOOKING, ...TABS, cdp, httpGet }));

export function controlsOf(tab: TabParts, progress: Progress): ToolControls {
  const call = new ToolCall(tab, progress);
  return {
    async frames() {
      // If the tab can't be attached to, the first helper that needs it says why.
      await call.link().catch(ignore());
      return tab.frames
        .all()
        .filter(({ frameId }) => !call.home.refusal(frameId))
        .map(({ frameId, target, facts }) => ({
          frame_id: frameId,
          session_id: sessionIdOf(target.frameId),
          target_id: target.frameId === frameId ? frameId : null,
          top_target_id: tab.id,
          url: facts.url,
        }));
    },

    listInPage(tools) {
      call.hooks.listTools = tools;
    },

    runInPage: (source, input) => runInPage(call, source, input),

    async use(name, args) {
      const helper = HELPERS.get(name);
      if (!helper) throw new Error('There is no such helper.');
      call.progress.signal.throwIfAborted();
      try {
        // No helper takes more.
        return await helper(call, ...args.slice(0, 4));
      } catch (error) {
        // Tools know the words of the browser and of the page as they are.
        const isQuoted = error instanceof CdpError || error instanceof PageError;
        throw new Error(isQuoted ? error.message : `${name}: ${messageOf(error)}`);
      }
    },

    async waitForScheduled() {
      await unlessAborted(progress.signal, () => call.hooks.timersDone(call.clock.allow(Infinity)));
      const ms = call.clock.allow(Infinity);
      if (tab.errand.navigatingFrameId && ms) await atMost(ms, tab.loading.waitForLoad(tab.id, progress.signal));
    },

    stop: () => call.stop(),
    end: () => call.end(),
  };
}
