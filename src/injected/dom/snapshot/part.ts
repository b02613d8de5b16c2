// Cuts one part out of a DOM snapshot.
import { type DomSnapshot, takeSnapshot } from './take-snapshot.js';

/** The snapshot of the part of the page that an element stands for. */
export function takeSnapshotOfPart(element: Element): DomSnapshot {
  return takeSnapshot(element);
}
