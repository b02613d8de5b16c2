// Which tab a client means when its call names none. These are functions, so that the chat's bundle can leave them out.
import { PagewireError } from '../../core/errors.js';
import type { Page } from '../../core/page.js';
import type { Hub } from '../hub.js';
import type { RegisteredTool } from '../page-registry.js';
import type { ClientSession } from './client-session.js';

/** The most tabs that an error lists. */
const MAX_LISTED_TABS = 10;

/** The tab for a built-in tool's call that names none. Throws where there is none, or the client has to name one. */
export function findDefaultPage(hub: Hub, session: ClientSession): Page {
  const open = new Set(hub.pages());
  const current = session.usedPages().at(-1);
  if (current && !open.has(current)) {
    // Another tab takes the place of one that has gone only once the client has been told, which this error does.
    session.deselectPage(current);
    throw noPageError(`Page ${current.id}, which you last used, is gone. Name another as page, or open one`);
  }
  if (current && session.kind !== 'anonymous') return current;
  const tabs = hub.registry.pagesByActivity().filter((page) => open.has(page));
  if (!tabs.length) throw noPageError('No page is open. Open one');
  const chosen = choosePage(session, tabs, () => session.ownTabs?.hasHadTab());
  // Of clients that can't be told apart, one may be working in a tab that the person has since left.
  if (chosen && session.usedPages().every((page) => page === chosen || !open.has(page))) return chosen;
  throw ambiguousPageError(session, 'No open tab is known to be yours. Name one as page', tabs);
}

/** The tool that a call by `found`'s name means for a client. Throws where the client has to name its page. */
export function routeTool(hub: Hub, session: ClientSession, found: RegisteredTool): RegisteredTool {
  const candidates = hub.registry
    .pagesByActivity()
    .flatMap((page) => hub.registry.tools(page).find(({ listedName }) => listedName === found.listedName) ?? [])
    .filter((registered) => hub.mayCall(registered));
  const chosen = candidates.length ? chooseTool(session, candidates) : found;
  if (chosen) return chosen;
  throw ambiguousPageError(
    session,
    `No tab that offers ${found.listedName} is known to be yours. Use webmcp_call_tool, and name one as page`,
    candidates.map(({ page }) => page),
  );
}

/** One tool for each listed name: the one that this client's call would reach, where it would reach any. */
export function listedToolsFor(hub: Hub, session: ClientSession): readonly RegisteredTool[] {
  const listed = hub.listedTools();
  if (listed.length === hub.tools().length) return listed;
  const byName = new Map(listed.map(({ listedName }): [string, RegisteredTool[]] => [listedName, []]));
  for (const page of hub.registry.pagesByActivity())
    for (const registered of hub.tools(page)) byName.get(registered.listedName)?.push(registered);
  return listed.map((registered) => chooseTool(session, byName.get(registered.listedName) ?? []) ?? registered);
}

function chooseTool(session: ClientSession, candidates: RegisteredTool[]): RegisteredTool | undefined {
  const tabs = candidates.map(({ page }) => page);
  const chosen = choosePage(session, tabs, (page) => session.ownTabs?.hasHadTab(page));
  return candidates.find(({ page }) => page === chosen);
}

/**
 * Picks from `tabs`, which go from the least to the most recently active. Another client's tab never takes the place
 * of one that this client has had: `hadOwnLike` says whether it would.
 */
function choosePage(
  session: ClientSession,
  tabs: Page[],
  hadOwnLike: (page: Page) => boolean | undefined,
): Page | undefined {
  const { kind, ownTabs } = session;
  const isAnothers = (page: Page): boolean => Boolean(ownTabs?.isAnotherClients(page));
  if (tabs.every(isPersonsTab) || (kind === 'local' && !tabs.some(isAnothers))) return tabs.at(-1);
  const eligible = new Set(tabs.filter((page) => !isAnothers(page) || !hadOwnLike(page)));
  if (tabs.length === 1) return [...eligible][0];
  if (kind === 'anonymous') return undefined;
  const used = session.usedPages().filter((page) => eligible.has(page));
  const chosen =
    used.findLast((page) => !isAnothers(page)) ?? tabs.findLast((page) => ownTabs?.isOwn(page)) ?? used.at(-1);
  return chosen && isPersonsTab(chosen) ? tabs.findLast(isPersonsTab) : chosen;
}

/** The person's own tab, which comes through the relay or the extension. Among those, a client means the active one. */
function isPersonsTab({ kind, owned }: Page): boolean {
  return (kind === 'relay' || kind === 'extension') && !owned;
}

function noPageError(problem: string): PagewireError {
  return new PagewireError('unknown_page', `${problem} with webmcp_open_page.`);
}

function ambiguousPageError(session: ClientSession, problem: string, tabs: Page[]): PagewireError {
  const entries = tabs.slice(-MAX_LISTED_TABS).map((page) => {
    const owner = session.ownTabs?.isAnotherClients(page) ? ', opened by another client' : '';
    return `page ${page.id} (${session.displayUrl(page.url)}${owner})`;
  });
  const rest = tabs.length > entries.length ? ` and ${tabs.length - entries.length} more` : '';
  const header =
    session.kind === 'anonymous'
      ? ' This server can tell its clients apart only if each sends a Pagewire-Client header with a name of its own.'
      : '';
  return new PagewireError(
    'invalid_input',
    `The tool was not called. ${problem}: ${entries.join(', ')}${rest}. Or open a tab with webmcp_open_page.${header}`,
  );
}
