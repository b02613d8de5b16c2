// Keeps the snapshot that an agent was last given for as long as the document stays as it is, so that the next step can
// find its target without walking the page again.
import { documentAndShadowRoots } from '../elements.js';
import type { DomSnapshot } from './take-snapshot.js';

/** A snapshot holds on to its elements, so it is dropped after this long. */
const MAX_KEPT_MS = 120_000;
/** Events after which styles may differ although no node has changed. */
const INVALIDATING_EVENTS = [
  'pointerover',
  'pointerdown',
  'keydown',
  'input',
  'focusin',
  'scroll',
  'resize',
  'toggle',
  'load',
  'hashchange',
  'transitionend',
  'animationend',
];

let latest: { snapshot: DomSnapshot; observer: MutationObserver; lifetime: AbortController } | undefined;

/** Keeps a snapshot of the whole document that has just been taken. */
export function keepSnapshot(snapshot: DomSnapshot): void {
  dropSnapshot();
  const observer = new MutationObserver(dropSnapshot);
  const lifetime = new AbortController();
  const { signal } = lifetime;
  for (const root of documentAndShadowRoots())
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  for (const type of INVALIDATING_EVENTS)
    (type === 'load' ? document : window).addEventListener(type, dropSnapshot, {
      capture: true,
      passive: true,
      signal,
    });
  const timer = setTimeout(dropSnapshot, MAX_KEPT_MS);
  signal.addEventListener('abort', () => clearTimeout(timer));
  latest = { snapshot, observer, lifetime };
}

/**
 * The kept snapshot, if nothing is known to have changed since. It is given once, since a script can change a style sheet
 * or a field's state without any sign: a search that has to be repeated walks the page anew.
 */
export function takeKeptSnapshot(): DomSnapshot | undefined {
  const snapshot = latest?.observer.takeRecords().length ? undefined : latest?.snapshot;
  dropSnapshot();
  return snapshot;
}

function dropSnapshot(): void {
  latest?.observer.disconnect();
  latest?.lifetime.abort();
  latest = undefined;
}
