// A list that is too large for one message is shared out evenly, so that no site can crowd out another.
import { truncate } from '../util/text.js';
import { sleep } from '../util/waiting.js';
import type { RegisteredTool } from './page-registry.js';

/** After this much work, other pages' calls get a turn. */
const TURN_MS = 10;
const MAX_SITES_NAMED = 5;

export interface FittedList<Entry> {
  /** In the order of the tools. */
  entries: Entry[];
  /** Says how many tools of which sites did not fit. */
  leftOut?: string;
}

interface Share {
  site: string;
  tools: RegisteredTool[];
  taken: number;
  /** Its bytes, with those of its next tool. */
  wanted: number;
  nextSize: number;
}

/**
 * The entries of as many tools as fit in `room` bytes. The site that would hold the least always comes next, so one
 * that needs less than an even share is whole. Tools far past the limit are never looked at.
 */
export async function fitToolsToSize<Entry>(
  tools: readonly RegisteredTool[],
  room: number,
  entryOf: (registered: RegisteredTool) => Entry,
  sizeOf: (entry: Entry) => number,
): Promise<FittedList<Entry>> {
  const shares = sharesOf(tools);
  const open = new Set(shares);
  const entries = new Map<RegisteredTool, Entry>();
  let turnEndsAt = performance.now() + TURN_MS;
  let free = room;

  while (open.size) {
    const share = leastOf(open);
    const next = share.tools[share.taken];
    if (!next || share.nextSize > free) {
      if (next) entries.delete(next);
      open.delete(share);
    } else if (share.nextSize) {
      free -= share.nextSize;
      share.nextSize = 0;
      share.taken++;
    } else {
      const entry = entryOf(next);
      entries.set(next, entry);
      share.nextSize = sizeOf(entry) + 1;
      share.wanted += share.nextSize;
      if (performance.now() > turnEndsAt) turnEndsAt = await sleep(0).then(() => performance.now() + TURN_MS);
    }
  }
  return { entries: tools.flatMap((registered) => entries.get(registered) ?? []), leftOut: leftOutOf(shares) };
}

function leastOf(shares: Set<Share>): Share {
  let least: Share | undefined;
  for (const share of shares) if (!least || share.wanted < least.wanted) least = share;
  return least as Share;
}

/** A tab's frames count for the tab's site, since a page can have frames of any number of origins. */
function sharesOf(tools: readonly RegisteredTool[]): Share[] {
  const sites = new Map<RegisteredTool['page'], string>();
  const counts = new Map<RegisteredTool['frame'], number>();
  const ranked = tools.map((registered) => {
    const rank = counts.get(registered.frame) ?? 0;
    counts.set(registered.frame, rank + 1);
    return { placed: registered, rank };
  });
  const shares = new Map<string, Share>();
  // Within a site, its documents take turns.
  for (const { placed: registered } of ranked.sort((a, b) => a.rank - b.rank)) {
    const { page } = registered;
    const site = sites.get(page) ?? (URL.canParse(page.url) ? new URL(page.url).origin : 'pagewire');
    sites.set(page, site);
    const share = shares.get(site) ?? { site, tools: [], taken: 0, wanted: 0, nextSize: 0 };
    share.tools.push(registered);
    shares.set(site, share);
  }
  return [...shares.values()];
}

function leftOutOf(shares: Share[]): string | undefined {
  const cut = shares.filter(({ tools, taken }) => taken < tools.length);
  const count = cut.reduce((sum, { tools, taken }) => sum + tools.length - taken, 0);
  const named = cut
    .slice(0, MAX_SITES_NAMED)
    .map(({ site, tools, taken }) => `${tools.length - taken} of ${truncate(site, 300)}`);
  if (cut.length > named.length) named.push(`and those of ${cut.length - named.length} more sites`);
  return count
    ? `${count} page tools are left out of the list, which is at its limit: ${named.join(', ')}.`
    : undefined;
}
