// Recognizes content that a page keeps invisible until it is scrolled into view.

/** Libraries reveal an element only when it is well inside the window, so one below this share of it may still wait. */
const REVEAL_LINE = 0.6;
const MIN_SECTION_HEIGHT = 40;
const LIBRARY_HINT = /\b(aos|wow|sal|sr)\b|reveal|animat|fade|scroll|appear|elementor-invisible/i;
/** What a page shows in answer to something other than scrolling. */
const SHOWN_OTHERWISE =
  '[aria-hidden=true], [inert], [aria-live], [role=alert], [role=status], [role=tooltip], [role=menu], [role=tabpanel], [role$=dialog], input, select, textarea';

/**
 * How likely an invisible element is to appear on scrolling. `likely` means that it is set up to be animated, and
 * `possible` only that it keeps a large place for its text outside the window.
 */
export function chanceOfScrollReveal(element: Element, style: CSSStyleDeclaration): 'likely' | 'possible' | undefined {
  if (style.position !== 'static' && style.position !== 'relative') return undefined;
  const box = element.getBoundingClientRect();
  if (!box.height || (box.top < REVEAL_LINE * innerHeight && box.bottom > 0)) return undefined;
  if (element.matches(SHOWN_OTHERWISE) || !hasTextOutsideControls(element) || isStacked(element, box)) return undefined;
  const isAnimated =
    (/opacity|all/.test(style.transitionProperty) && /[1-9]/.test(style.transitionDuration)) ||
    style.animationName !== 'none' ||
    style.transform !== 'none' ||
    LIBRARY_HINT.test(`${element.getAttribute('class')} ${element.getAttributeNames()}`);
  return isAnimated ? 'likely' : box.height >= MIN_SECTION_HEIGHT ? 'possible' : undefined;
}

/** A row's buttons that show on hover are transparent too, and have no other text. */
function hasTextOutsideControls(element: Element): boolean {
  const lengthOf = ({ textContent }: Element): number => textContent?.replace(/\s+/g, '').length ?? 0;
  const controls = element.matches('a, button') ? [element] : [...element.querySelectorAll('a, button')];
  const isSection = element.querySelector('h1, h2, h3, h4, p') !== null;
  return isSection || lengthOf(element) > controls.reduce((sum, control) => sum + lengthOf(control), 0);
}

/** The slides of a carousel lie on top of each other. */
function isStacked({ previousElementSibling, nextElementSibling }: Element, box: DOMRect): boolean {
  return [previousElementSibling, nextElementSibling].some((sibling) => {
    const other = sibling?.getBoundingClientRect();
    return other?.height && Math.abs(other.top - box.top) < 2 && Math.abs(other.left - box.left) < 2;
  });
}
