import { isInsecureOrigin, type Page } from '../core/page.js';
import { ruleAgainstAccess } from './policy.js';
import type { View } from './view.js';

const NO_CAUSE = ['The page has registered no tools. It may not use WebMCP, or may add them later or after a login.'];

/** The same for an agent, which is also told what it can do where there are no tools. */
export function hintsForAgent(hub: View, page: Page, lastWords?: readonly string[]): string[] {
  const hints = hintsFor(hub, page, lastWords);
  if (!page.access || hub.tools(page).length) return hints;
  const [reading, acting] = (['read', 'act'] as const).map((needs) =>
    ruleAgainstAccess(hub.policy, { name: needs === 'read' ? 'webmcp_read_page' : 'webmcp_act', needs }),
  );
  const offers = [
    !reading && 'Read it with webmcp_read_page.',
    !acting && 'Work it with webmcp_act.',
    reading === '--page-access' && 'The user can let you read it with --page-access read.',
    acting === '--page-access' && 'The user can let you click and type in it with --page-access act.',
  ].filter(Boolean);
  return offers.length ? [...hints, offers.join(' ')] : hints;
}

/** What an agent or a person should know about a page's list: what was left out, and why it may be empty. */
export function hintsFor(hub: View, page: Page, lastWords: readonly string[] = NO_CAUSE): string[] {
  const { directory } = hub;
  const problems = directory.faults(page).map(({ text }) => text);
  if (hub.tools(page).length) return problems;
  const hidden = directory.tools(page);
  if (hidden.some((placed) => hub.mayCall(placed)))
    return [...problems, "This page's tools are for debugging. The user can list them with --debugging-tools."];
  if (hidden.length) return [...problems, "The user's policy hides all of this page's tools."];
  const frames = directory.frames(page);
  if (!frames.length) return ['The tab shows no page that can be read. It may be empty, frozen or crashed.'];
  const causes = frames.flatMap(({ id, origin, blocked }) => {
    if (blocked && id) return `The frame from ${origin} may not offer tools. Its <iframe> needs allow="tools".`;
    if (blocked) return "The page's Permissions-Policy header switches tools off.";
    return !id && isInsecureOrigin(origin)
      ? `${origin} is plain http, where browsers offer no WebMCP. Use https or localhost.`
      : [];
  });
  return [...new Set([...problems, ...causes, ...lastWords])];
}
