import type { DocumentSurvey, InspectedScript } from '../../core/inspection.js';
import { openChannel } from '../page-objects/channel.js';
import { addClosedRoot, setSurveyedRootCount } from './closed-roots.js';
import { findNewEditors, takeNewEditors } from './editor-content.js';
import { findNewCustomElements, matchInternals, setAriaValues, takeUnmatchedElements } from './element-internals.js';
import { documentAndShadowRoots, isCustomTag } from './elements.js';
import { clickListenerTargets } from './snapshot/take-snapshot.js';

/** The standard elements that a page can attach a shadow root to. None of them has a user-agent shadow root. */
const STANDARD_HOST = /^(article|aside|blockquote|body|div|footer|h[1-6]|header|main|nav|p|section|span)$/;
const FRAME_OWNER = /^(iframe|frame|object|embed|fencedframe)$/;

/** Creates the object through which a driver shows this document's script what it can't see by itself. */
export function createInspectedScript(): InspectedScript {
  const bareHosts = new WeakSet<Element>();
  let bareHostCount = 0;
  let describedHosts = new WeakSet<Element>();

  function survey(): DocumentSurvey {
    const customElements: Element[] = [];
    let elementCount = 0;
    let hasFrames = false;
    /** Most elements share a few names, so each name is examined once. */
    const kinds = new Map<string, 'custom' | 'other'>();
    const roots = documentAndShadowRoots((element) => {
      elementCount++;
      const { localName } = element;
      let kind = kinds.get(localName);
      if (!kind) {
        kind = isCustomTag(localName) ? 'custom' : 'other';
        kinds.set(localName, kind);
        hasFrames ||= FRAME_OWNER.test(localName);
      }
      if (kind === 'custom' && element instanceof HTMLElement && element.matches(':defined'))
        customElements.push(element);
    });
    for (const element of customElements) {
      if (element.shadowRoot || bareHosts.has(element)) continue;
      bareHosts.add(element);
      bareHostCount++;
    }
    for (const root of roots) if (root instanceof ShadowRoot) showAsChildren(root);
    const closedRootCount = roots.filter((root) => root instanceof ShadowRoot && root.mode === 'closed').length;
    setSurveyedRootCount(closedRootCount);
    return {
      elementCount,
      closedRootCount,
      bareHostCount,
      hasShadowRoots: roots.length > 1,
      hasFrames,
      newCustomTags: findNewCustomElements(customElements),
      hasNewEditors: findNewEditors(roots),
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
