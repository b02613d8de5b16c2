// Keeps a client's record of the regions that it has been shown in step with the answers that it gets.
import type { PageSnapshot, SnapshotRegion } from '../../core/snapshot.js';
import { originOf } from '../../util/origin.js';
import type { TabContext } from '../context.js';
import { withoutReferences } from './snapshot-diff.js';

/** The text that this client last saw in a region of this name, on this site. */
export function lastSeenText(context: TabContext, region: SnapshotRegion): string | undefined {
  return context.session.shown?.region(keyOf(context, region));
}

/** Whether the client knows a region just as this snapshot has it. */
export function isRegionKnown(context: TabContext, { text }: PageSnapshot, region: SnapshotRegion): boolean {
  const seen = lastSeenText(context, region);
  return seen !== undefined && comparable(seen) === comparable(text.slice(region.start, region.end));
}

/** A reading with addresses shows the same region as one without. */
function comparable(text: string): string {
  return withoutReferences(text).replace(/ url="(?:[^"\\]|\\.)*"/g, '');
}

/**
 * Records the regions of a snapshot that an answer tells in full. Any other that has changed is forgotten, because the
 * client may have seen a part of the change.
 */
export function recordRegions(
  context: TabContext,
  snapshot: PageSnapshot,
  isTold: (region: SnapshotRegion) => boolean,
): void {
  const { shown } = context.session;
  if (!shown || context.progress.signal.aborted) return;
  for (const region of snapshot.regions) {
    if (isTold(region)) shown.setRegion(keyOf(context, region), snapshot.text.slice(region.start, region.end));
    else if (!isRegionKnown(context, snapshot, region)) shown.setRegion(keyOf(context, region));
  }
}

function keyOf({ page }: TabContext, { name, ordinal }: SnapshotRegion): string {
  return `${originOf(page.url)} ${name} ${ordinal}`;
}
