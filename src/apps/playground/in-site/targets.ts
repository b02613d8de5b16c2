// WordPress assumes that its page is the top one, and gives some links and forms the target `_top` or `_parent`. Here
// that is the shell, which the frame may not replace.
import { SITE_FRAME_NAME } from './shared.js';

/** Redirects links, forms and `window.open` that target the shell to the site's own frame. */
export function keepLinkTargetsInFrame(): void {
  if (top === window) return;
  const isSitesTop = parent === top;
  const replacementFor = (target: string | null | undefined): string | undefined => {
    const name = target?.toLowerCase();
    if (isSitesTop) return name === '_top' || name === '_parent' ? '_self' : undefined;
    return name === '_top' ? SITE_FRAME_NAME : undefined;
  };

  function retarget(element: Element | null | undefined, attribute = 'target'): void {
    const inherited = attribute === 'target' ? document.querySelector('base[target]')?.getAttribute('target') : null;
    const target = replacementFor(element?.getAttribute(attribute) ?? inherited);
    if (target) element?.setAttribute(attribute, target);
  }

  const isLink = (each: EventTarget): boolean => each instanceof HTMLAnchorElement || each instanceof HTMLAreaElement;
  addEventListener('click', (event) => retarget(event.composedPath().find(isLink) as Element | undefined), true);
  addEventListener(
    'submit',
    ({ target, submitter }) => {
      retarget(target as Element);
      retarget(submitter, 'formtarget');
    },
    true,
  );
  const [{ submit }, { open }] = [HTMLFormElement.prototype, window];
  HTMLFormElement.prototype.submit = function () {
    retarget(this);
    submit.call(this);
  };
  window.open = (url, target, features) => open(url, replacementFor(target) ?? target, features);
}
