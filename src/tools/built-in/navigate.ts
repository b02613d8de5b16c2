import { HISTORY_MOVES, type NavigationDestination } from '../../core/automation.js';
import { isStartedDownload } from '../../core/download.js';
import type { Hub } from '../../hub/hub.js';
import { checkAddress } from '../../hub/tabs.js';
import { defineTool } from '../define-tool.js';
import { describePageAfterAction, navigateAndSettle } from '../page/steps.js';

/** The built-in tool that takes a tab to an address, or through its history. */
export const navigateTool = defineTool({
  name: 'webmcp_navigate',
  title: 'Navigate',
  description: 'Takes a tab to an address, back or forward, or reloads it past the cache. Answers with the page.',
  inputSchema: {
    type: 'object',
    properties: { to: { type: 'string', description: 'A URL, "back", "forward" or "reload".' } },
    required: ['to'],
  },
  annotations: { destructiveHint: false, openWorldHint: true },
  scope: 'tab',
  needs: 'act',
  route: { id: 'navigatePage', path: 'navigate' },
  check: ({ to }, { hub }) => parseDestination(hub, to),
  async handler({ to }, context) {
    try {
      await navigateAndSettle(context, parseDestination(context.hub, to));
    } catch (error) {
      if (!isStartedDownload(error)) throw error;
      return { status: 'completed', output: `${error.message}\nThe tab keeps the page that it had.` };
    }
    return { status: 'completed', output: await describePageAfterAction(context) };
  },
});

/** Throws for an address that the policy rules out. */
function parseDestination(hub: Hub, typed: string): NavigationDestination {
  return HISTORY_MOVES.find((move) => move === typed.trim().toLowerCase()) ?? checkAddress(hub, typed);
}
