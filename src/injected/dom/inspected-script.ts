import type { DocumentSurvey, InspectedScript } from '../../core/inspection.js';
import { openChannel } from '../page-objects/channel.js';
import { addClosedRoot, setSurveyedRootCount } from './closed-roots.js';
import { findNewEditors, takeNewEditors } from './editor-content.js';
import { WIDGET_ROOTS } from './editor-parts.js';
import { findNewCustomElements, matchInternals, setAriaValues, takeUnmatchedElements } from './element-internals.js';
import { documentAndShadowRoots, isCustomTag } from './elements.js';
import { clickListenerTargets } from './snapshot/control-nodes.js';

/** The standard elements that a page can attach a shadow root to. None of them has a user-agent shadow root. */
const STANDARD_HOST = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
/** The browser filters these out, which is several times faster than a script's look at each element. */
const COMMON_TAGS = 'div, span, a, td, li, p, tr, button, path, svg, img, option, input, label, i, b, br, code';
const FRAME_OWNER = /^(iframe|frame|object|embed|fencedframe)$/;

/** Creates the object through which a driver shows this document's script what it can't see by itself. */
export function createInspectedScript(): InspectedScript {
  const bareHosts = new WeakSet<Element>();
  let bareHostCount = 0;
  let describedHosts = new WeakSet<Element>();

  let roots: (Document | ShadowRoot)[] = [document];

  function survey(keepsRoots = false): DocumentSurvey {
    roots = keepsRoots ? roots.filter(({ isConnected }) => isConnected) : documentAndShadowRoots();
    const rare = roots.flatMap(rareElementsIn);
    const customElements = rare.filter(
      (element) => isCustomTag(element.localName) && element instanceof HTMLElement && element.matches(':defined'),
    );
    for (const element of customElements) {
      if (element.shadowRoot || bareHosts.has(element)) continue;
      bareHosts.add(element);
      bareHostCount++;
    }
    for (const root of roots) if (root instanceof ShadowRoot) showAsChildren(root);
    const closedRootCount = roots.filter((root) => root instanceof ShadowRoot && root.mode === 'closed').length;
    setSurveyedRootCount(closedRootCount);
    return {
      elementCount: roots.reduce((sum, root) => sum + root.querySelectorAll('*').length, 0),
      closedRootCount,
      bareHostCount,
      hasShadowRoots: roots.length > 1,
      hasFrames: rare.some(({ localName }) => FRAME_OWNER.test(localName)),
      newCustomTags: findNewCustomElements(customElements),
      hasNewEditors: findNewEditors(rare),
    };
  }

  return {
    survey,
    documentAndShadowRoots: (limit) => (limit ? documentAndShadowRoots().slice(0, limit + 1) : [document]),
    markClickListeners(...nodes) {
      for (const node of nodes) if (node instanceof Element) clickListenerTargets.add(node);
    },
    takePossibleHosts(tags, startsOver) {
      if (startsOver) describedHosts = new WeakSet();
      const wanted = tags && new Set(tags);
      const hosts: Element[] = [];
      documentAndShadowRoots((element) => {
        const { localName } = element;
        if (wanted?.has(localName) === false || element.shadowRoot || describedHosts.has(element)) return;
        if (element instanceof HTMLElement && (isCustomTag(localName) || STANDARD_HOST.test(localName)))
          hosts.push(element);
      });
      for (const host of hosts) describedHosts.add(host);
      return hosts;
    },
    addClosedRoots(...roots) {
      for (const root of roots) if (root instanceof ShadowRoot) addClosedRoot(root);
    },
    mainWorldChannel: () => [openChannel()],
    takeNewEditors,
    matchInternals,
    takeUnmatchedElements,
    setAriaValues,
  };
}

/** dom-accessibility-api names an element from its `childNodes`, and would miss the text of its shadow root. */
function showAsChildren(root: ShadowRoot): void {
  if (!Object.hasOwn(root.host, 'childNodes'))
    Object.defineProperty(root.host, 'childNodes', { value: root.childNodes });
}

/** The elements that may be custom elements, frames or the roots of editors. */
function rareElementsIn(root: ParentNode): Element[] {
  const selector = `:not(${COMMON_TAGS}),${WIDGET_ROOTS}`;
  // A single class is found fastest by itself, but a shadow root is too small for that to pay.
  const selectors = root === document ? [`:not(${COMMON_TAGS})`, ...WIDGET_ROOTS.split(',')] : [selector];
  return [...new Set(selectors.flatMap((each) => [...root.querySelectorAll(each)]))];
}
