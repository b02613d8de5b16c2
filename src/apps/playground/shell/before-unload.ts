// A browser does not report what the person answered to a `beforeunload` prompt. So the shell runs the page's handlers
// and asks the question itself.
import { siteHooksOf } from '../in-site/shared.js';

/** The person chose to stay on a page that has unsaved changes. */
export class UnloadCanceledError extends Error {
  constructor() {
    super('The page that the tab shows has unsaved changes, and the person chose to stay on it.');
  }
}

/**
 * Runs the `beforeunload` handlers of a page and its frames. Throws `UnloadCanceledError` if the person wants to stay.
 */
export function confirmUnload(page: Window): void {
  const views = listSameOriginWindows(page);
  const objections = views.filter(preventsUnload);
  // As in a browser, a page without user activation can't ask.
  const isTouched = page.navigator.userActivation?.hasBeenActive ?? true;
  if (objections.length && isTouched && !confirm('Leave this page? Changes that you made may not be saved.'))
    throw new UnloadCanceledError();
  for (const view of views) Object.assign(siteHooksOf(view) ?? {}, { isUnloadConfirmed: true });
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
