// A browser does not say what the person answered when a page asked to stay. So the shell asks in its place.
import { siteHooksOf } from '../in-site/shared.js';

export class UnloadCanceledError extends Error {
  constructor() {
    super('The page that the tab shows has unsaved changes, and the person chose to stay on it.');
  }
}

/** Throws `Stayed` unless the page and its frames may go. */
export function confirmUnload(page: Window): void {
  const views = listSameOriginWindows(page);
  const objections = views.filter(preventsUnload);
  // As in a browser, a page that nobody has touched has no say.
  const isTouched = page.navigator.userActivation?.hasBeenActive ?? true;
  if (objections.length && isTouched && !confirm('Leave this page? Changes that you made may not be saved.'))
    throw new UnloadCanceledError();
  for (const view of views) Object.assign(siteHooksOf(view) ?? {}, { hasLeave: true });
}

function preventsUnload(view: Window): boolean {
  const event = view.document.createEvent('BeforeUnloadEvent');
  event.initEvent('beforeunload', false, true);
  return !view.dispatchEvent(event) || Boolean(event.returnValue);
}

/** The window, and those of its frames that are of this origin. */
export function listSameOriginWindows(view: Window): Window[] {
  const inner = [...view.document.querySelectorAll('iframe')].flatMap(
    (frame) => frame.contentDocument?.defaultView ?? [],
  );
  return [view, ...inner.flatMap(listSameOriginWindows)];
}
