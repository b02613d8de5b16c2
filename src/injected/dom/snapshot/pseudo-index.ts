// Finds the elements that may have a `::before` or an `::after`. Asking the browser about each element would be a third
// of the time that a large page takes to read.
import { attempt } from '../../../util/ignore.js';

/** With more selectors than this, matching them costs more than asking about each element. */
const MAX_SELECTORS = 200;
const PSEUDO_ELEMENT = /::(before|after)/g;
/** Content that shows no text: none, an empty string, or one character of an icon font. */
const NO_TEXT = /^(|none|normal|"\s*"|"\p{Co}")$/u;

/** The elements outside shadow trees for which a rule draws text. Undefined if the style sheets don't tell. */
export function findElementsWithGeneratedText(): Set<Element> | undefined {
  // Only the browser's own style sheet has the rule for quotation marks.
  const selectors = ['q'];
  const collect = (rules: CSSRuleList, isRelative: boolean): boolean =>
    [...rules].every((rule) => {
      if (rule instanceof CSSImportRule) return !rule.styleSheet || collect(rule.styleSheet.cssRules, false);
      const isStyleRule = rule instanceof CSSStyleRule;
      const isPseudo = isStyleRule && rule.selectorText.includes('::');
      if (isPseudo && (!NO_TEXT.test(rule.style.content) || rule.cssRules?.length)) {
        if (isRelative) return false;
        selectors.push(rule.selectorText.replace(PSEUDO_ELEMENT, ':is(*)'));
      }
      const inner = (rule as CSSGroupingRule).cssRules;
      return !inner?.length || collect(inner, isRelative || isStyleRule || 'start' in rule);
    });
  // The rules of another origin's style sheet can't be read, which throws.
  return attempt(() => {
    const isKnown = [...document.styleSheets, ...document.adoptedStyleSheets].every(({ cssRules }) =>
      collect(cssRules, false),
    );
    return isKnown && selectors.length <= MAX_SELECTORS
      ? new Set(document.querySelectorAll(selectors.join()))
      : undefined;
  });
}
