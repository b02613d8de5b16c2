// Keeps the latest snapshot for as long as the document stays as it is, so that a step can find its target without
// walking the page again.
import { ChangeWatcher } from '../change-watcher.js';
import { FIELD_SELECTOR } from '../dom-text.js';
import type { DomSnapshot } from './take-snapshot.js';

/** A snapshot holds on to its elements, so it is dropped after this long. */
const MAX_KEPT_MS = 120_000;
const POINTER_EVENTS = ['pointerover', 'pointerdown'];
const TYPING_EVENTS = ['keydown', 'input', 'focusin'];
const ANY_FIELD = `${FIELD_SELECTOR}, [role=searchbox], [role=spinbutton], [role=listbox]`;

/** A snapshot of a document in which no node has changed since. */
export interface KeptSnapshot {
  snapshot: DomSnapshot;
  /**
   * A step has used it, or the focus or a value has changed, so styles may differ. It is then known only that no other
   * field has appeared.
   */
  isOnlyForFields: boolean;
}

let latest: (KeptSnapshot & { watcher: ChangeWatcher; hiddenFields: Element[]; targets: Set<string> }) | undefined;

/** Keeps a snapshot of the whole document that has just been taken. */
export function keepSnapshot(snapshot: DomSnapshot): void {
  latest?.watcher.stop();
  const watcher = new ChangeWatcher(MAX_KEPT_MS, POINTER_EVENTS);
  const hiddenFields = watcher.roots.flatMap((root) => [...root.querySelectorAll(ANY_FIELD)].filter(isHidden));
  const kept = { snapshot, isOnlyForFields: false, watcher, hiddenFields, targets: new Set<string>() };
  latest = kept;
  watcher.onStop(() => {
    latest = undefined;
  });
  for (const type of TYPING_EVENTS)
    watcher.listen(type, () => {
      kept.isOnlyForFields = true;
    });
}

/** The kept snapshot, if nothing is known to have changed since. */
export function keptSnapshot(): KeptSnapshot | undefined {
  if (!latest || latest.watcher.mayHaveChanged || !latest.hiddenFields.every(isHidden)) return undefined;
  return { snapshot: latest.snapshot, isOnlyForFields: latest.isOnlyForFields };
}

/**
 * Records that a step searches the kept snapshot. A script can change a style sheet without any sign, so a search that
 * has to be repeated gets no kept snapshot.
 */
export function takeKeptSnapshot(target: string): KeptSnapshot | undefined {
  const kept = latest?.targets.has(target) ? undefined : keptSnapshot();
  if (latest) latest.isOnlyForFields = true;
  latest?.targets.add(target);
  return kept;
}

function isHidden(element: Element): boolean {
  return !Element.prototype.checkVisibility.call(element, { opacityProperty: true, visibilityProperty: true });
}
