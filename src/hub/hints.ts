import type { Page } from '../core/page.js';
import { isInsecureOrigin } from '../util/origin.js';
import { findBuiltInByRole } from './built-in-rule.js';
import type { HubView } from './hub-view.js';
import { findBlockingFlag, findFlagBlockingBuiltIn } from './policy.js';
import { describeLoadBlocker } from './settling.js';

const DEFAULT_HINTS = [
  'The page has registered no tools. It may not use WebMCP, or may add them later or after a login.',
];
const MAX_FILES_NAMED = 5;

/** `toolListHints` plus, for a page without tools, a pointer to the page access that the agent can use instead. */
export function toolListHintsForAgent(hub: HubView, page: Page, fallbackHints?: readonly string[]): string[] {
  const hints = toolListHints(hub, page, fallbackHints);
  if (!page.withDriver || hub.tools(page).length) return hints;
  const [reading, acting] = (['readsPages', 'actsInPages'] as const).map((role) => {
    const rule = findBuiltInByRole(hub.builtIns, role);
    return rule ? findFlagBlockingBuiltIn(hub.policy, rule) : 'no such tool';
  });
  const offers = [
    !reading && 'Read it with webmcp_read_page.',
    !acting && 'Work it with webmcp_act.',
    reading === '--page-access' && 'The user can let you read it with --page-access read.',
    acting === '--page-access' && 'The user can let you click and type in it with --page-access act.',
  ].filter(Boolean);
  return offers.length ? [...hints, offers.join(' ')] : hints;
}

/**
 * Sentences about a page's tool list: what was left out, and why it may be empty. `fallbackHints` end an empty list's.
 */
export function toolListHints(hub: HubView, page: Page, fallbackHints: readonly string[] = DEFAULT_HINTS): string[] {
  const { registry } = hub;
  const problems = [...registry.faults(page).map(({ text }) => text), ...siteToolHints(hub, page)];
  if (hub.tools(page).length) return problems;
  const hidden = registry.ownTools(page);
  if (hidden.some((registered) => hub.mayCall(registered)))
    return [...problems, "This page's tools are for debugging. The user can list them with --debugging-tools."];
  if (hidden.length) return [...problems, "The user's policy hides all of this page's tools."];
  const holdUp = describeLoadBlocker(page.activity?.(0));
  if (holdUp.length) return [...problems, ...holdUp];
  const frames = registry.frames(page);
  if (!frames.length) return ['The tab shows no page that can be read. It may be empty, frozen or crashed.'];
  const causes = frames.flatMap(({ id, origin, blocked }) => {
    if (blocked && id) return `The frame from ${origin} may not offer tools. Its <iframe> needs allow="tools".`;
    if (blocked) return "The page's Permissions-Policy header switches tools off.";
    return !id && isInsecureOrigin(origin)
      ? `${origin} is plain http, where browsers offer no WebMCP. Use https or localhost.`
      : [];
  });
  return [...new Set([...problems, ...causes, ...fallbackHints])];
}

/** A file that can't be read does not say which site it is for, so it is reported for every page. */
function siteToolHints({ registry, policy }: HubView, page: Page): string[] {
  const faults = (page.withDriver && registry.siteTools?.faults()) || [];
  const rest = faults.length - MAX_FILES_NAMED;
  const isWithheld = registry.tools(page).some((each) => findBlockingFlag(policy, each) === '--page-access');
  return [
    ...faults.slice(0, MAX_FILES_NAMED).map((fault) => `A tool of --site-tools is left out. ${fault}`),
    ...(rest > 0 ? [`${rest} more of its files are left out.`] : []),
    ...(isWithheld ? ['This site has saved tools. The user can offer them with --page-access act.'] : []),
  ];
}
