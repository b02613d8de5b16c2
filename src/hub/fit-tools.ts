// Fits a tool list into a size limit. The space is shared fairly among sites, so that none can crowd out another.

import { allocateFairShares } from '../util/fair-share.js';
import { originOf } from '../util/origin.js';
import { truncate } from '../util/text.js';
import { sleep } from '../util/waiting.js';
import type { RegisteredTool } from './page-registry.js';

/** After this much work, the event loop gets a turn, so that other pages' calls are not held up. */
const TIME_SLICE_MS = 10;
const MAX_SITES_NAMED = 5;

/** The part of a tool list that fits into a size limit. */
export interface FittedList<Entry> {
  /** In the order of the tools. */
  entries: Entry[];
  /** A sentence that says how many tools of which sites did not fit. Absent if all did. */
  leftOut?: string;
}

/** Makes list entries of as many tools as fit into `maxSize` bytes. Tools far past the limit are never converted. */
export async function fitToolsToSize<Entry>(
  tools: readonly RegisteredTool[],
  maxSize: number,
  entryOf: (registered: RegisteredTool) => Entry,
  sizeOf: (entry: Entry) => number,
): Promise<FittedList<Entry>> {
  const bySite = groupBySite(tools);
  const entries = new Map<RegisteredTool, Entry>();
  const allocation = allocateFairShares([...bySite.values()], maxSize, (registered) => {
    const entry = entryOf(registered);
    entries.set(registered, entry);
    return sizeOf(entry) + 1;
  });
  let sliceEndsAt = performance.now() + TIME_SLICE_MS;
  let step = allocation.next();
  for (; !step.done; step = allocation.next())
    if (performance.now() > sliceEndsAt) sliceEndsAt = await sleep(0).then(() => performance.now() + TIME_SLICE_MS);

  const counts = step.value;
  const cuts = [...bySite]
    .map(([site, ofSite], index) => ({ site, dropped: ofSite.slice(counts[index]) }))
    .filter(({ dropped }) => dropped.length);
  for (const registered of cuts.flatMap(({ dropped }) => dropped)) entries.delete(registered);
  return { entries: tools.flatMap((registered) => entries.get(registered) ?? []), leftOut: describeCuts(cuts) };
}

/** A tab's frames count for the tab's site, since a page can have frames of any number of origins. */
function groupBySite(tools: readonly RegisteredTool[]): Map<string, RegisteredTool[]> {
  const sites = new Map<RegisteredTool['page'], string>();
  const counts = new Map<RegisteredTool['frame'], number>();
  const ranked = tools.map((registered) => {
    const rank = counts.get(registered.frame) ?? 0;
    counts.set(registered.frame, rank + 1);
    return { registered, rank };
  });
  const bySite = new Map<string, RegisteredTool[]>();
  // Within a site, the tools of its documents are interleaved, so that each document keeps its first ones.
  for (const { registered } of ranked.sort((a, b) => a.rank - b.rank)) {
    const { page } = registered;
    const site = sites.get(page) ?? (originOf(page.url) || 'pagewire');
    sites.set(page, site);
    const ofSite = bySite.get(site) ?? [];
    ofSite.push(registered);
    bySite.set(site, ofSite);
  }
  return bySite;
}

function describeCuts(cuts: { site: string; dropped: RegisteredTool[] }[]): string | undefined {
  if (!cuts.length) return undefined;
  const count = cuts.reduce((sum, { dropped }) => sum + dropped.length, 0);
  const named = cuts
    .slice(0, MAX_SITES_NAMED)
    .map(({ site, dropped }) => `${dropped.length} of ${truncate(site, 300)}`);
  if (cuts.length > named.length) named.push(`and those of ${cuts.length - named.length} more sites`);
  return `${count} page tools are left out of the list, which is at its limit: ${named.join(', ')}.`;
}
