// `waitForToolsUntil(promise)`: the page's word that its tools are not ready yet. Whoever provides or wraps it notes it here.

/** Copies of the page code from different bundles meet under this key. */
const KEY = Symbol.for('pagewire.holds');
type Holder = { [KEY]?: number };

export function holdTools(until: unknown): void {
  const holder = document as Holder;
  const count = (change: number): void => {
    holder[KEY] = (holder[KEY] ?? 0) + change;
  };
  const release = (): void => count(-1);
  count(1);
  Promise.resolve(until).then(release, release);
}

export function areToolsHeld(): boolean {
  return Boolean((document as Holder)[KEY]);
}
