import type { CollectScript } from '../../core/collect-script.js';
import { withElement } from './by-id.js';
import { findListAround } from './collect/find-list.js';
import type { ListScroller } from './collect/list-scroller.js';
import { readListView } from './collect/list-view.js';
import { hasLoadingSignBelow } from './collect/loading-signs.js';
import { isDisabled, NAME_CLIP_LENGTH, widgetRoleOf } from './controls.js';
import { elementIdOf, selfAndAncestors } from './elements.js';
import { looksDisabled } from './guess-state.js';
import { forEachBlock } from './name-matches.js';
import { clickListenerTargets } from './snapshot/control-nodes.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';

const PAGING_NAME = /^\W*((go to )?(the )?next( page| \d+)?|older( \w+)?|(load|show|view|see) more( \w+)?)\W*$/i;

/** The injected script's methods for `collect` and `optional` steps. */
export function createCollectScript(): CollectScript {
  let scroller: ListScroller | undefined;
  let lowestRow: Element | undefined;
  /** Where the list and the window were before the step scrolled them. */
  let origin: [Element, ScrollToOptions][] = [];
  return {
    findListAround: withElement((element) => {
      const list = findListAround(element);
      return list && elementIdOf(list);
    }, undefined),
    readList: withElement((part, place?: string) => {
      const read = readListView(part, place);
      ({ scroller, lowestRow } = read);
      if (place === undefined)
        origin = [scroller.element, document.scrollingElement ?? scroller.element].map((box) => [
          box,
          { top: box.scrollTop, left: box.scrollLeft, behavior: 'instant' },
        ]);
      return read.view;
    }, undefined),
    scrollList(to) {
      if (to !== 'back') return scroller?.scrollTo(to) ?? false;
      for (const [box, position] of origin.splice(0)) box.scrollTo(position);
      return true;
    },
    showsLoadingSign: () => Boolean(lowestRow?.isConnected && hasLoadingSignBelow(lowestRow)),
    selectorOf: withElement(selectorOf, undefined),
    controlState: withElement(controlStateOf, 'absent' as const),
    findPagingControl() {
      let found: string | undefined;
      forEachBlock(takeSnapshot(), ({ nodes: [control] }, _, isBehind) => {
        if (control?.kind !== 'control' || isBehind) return;
        const name = control.name || control.guess || '';
        const isPaging = PAGING_NAME.test(name) || control.element.matches('a[rel~=next]');
        if (isPaging && controlStateOf(control.element) === 'enabled') found = name.slice(0, NAME_CLIP_LENGTH);
      });
      return found;
    },
  };
}

function controlStateOf(element: Element): ReturnType<CollectScript['controlState']> {
  const { display, visibility, cursor } = getComputedStyle(element);
  if (visibility !== 'visible' || (display !== 'contents' && !element.checkVisibility())) return 'absent';
  if (isDisabled(element) || looksDisabled(element)) return 'disabled';
  const takesClicks = (each: Element): boolean => Boolean(widgetRoleOf(each)) || each.hasAttribute('onclick');
  const isControl = cursor === 'pointer' || clickListenerTargets.has(element);
  return isControl || selfAndAncestors(element).some(takesClicks) ? 'enabled' : 'text';
}

function selectorOf(element: Element): string | undefined {
  if (element.getRootNode() !== document) return undefined;
  const id = element.getAttribute('id') ?? '';
  // Frameworks number the ids that they make up, anew in each document.
  if (/^[a-z][a-z_-]*$/i.test(id) && document.querySelectorAll(`#${id}`).length === 1) return `#${id}`;
  const { parentElement: parent, localName } = element;
  if (!parent || element === document.body) return CSS.escape(localName);
  const peers = [...parent.children].filter((each) => each.localName === localName);
  const position = peers.length > 1 ? `:nth-of-type(${peers.indexOf(element) + 1})` : '';
  return `${selectorOf(parent)} > ${CSS.escape(localName)}${position}`;
}
