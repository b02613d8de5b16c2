// What pages show while a list's next rows are on their way.

/** The whole text of a row or a message that only says so. */
export const LOADING_TEXT = /^(loading( more( \w+)?)?[\s.…]*|…|\.\.\.)$/i;

const INDICATOR = '[role=progressbar]:not([aria-valuenow]), progress:not([value]), [aria-busy=true]';
/** How far below a list's last row a sign still belongs to the list. */
const MAX_DISTANCE_PX = 300;

/** Whether a spinner, a progress bar or such a text is shown right below this row. */
export function hasLoadingSignBelow(row: Element): boolean {
  const { bottom } = row.getBoundingClientRect();
  const { left, right } = (row.parentElement ?? row).getBoundingClientRect();
  const signs = [...document.querySelectorAll(INDICATOR)];
  for (const { effect, playState } of document.getAnimations()) {
    const isEndless = playState === 'running' && effect?.getComputedTiming().iterations === Infinity;
    if (isEndless && effect instanceof KeyframeEffect && effect.target) signs.push(effect.target);
  }
  const texts = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    const text = node.nodeValue?.trim() ?? '';
    // An ellipsis alone stands for left-out page numbers here.
    if (text.length > 3 && LOADING_TEXT.test(text) && node.parentElement) signs.push(node.parentElement);
  }
  return signs.some((sign) => {
    if (!sign.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
    const box = sign.getBoundingClientRect();
    const isBelow = box.top + box.height / 2 > bottom && box.top < bottom + MAX_DISTANCE_PX;
    return isBelow && box.height > 1 && box.left < right && box.right > left;
  });
}
