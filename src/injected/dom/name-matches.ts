// Finds the elements of a snapshot that have a target's role, name and surrounding text, and ranks them.

import type { LocateOptions, TargetPurpose } from '../../core/injected-script.js';
import { type NamedTarget, parseTarget, surroundingTextsOf } from '../../core/target.js';
import { roleOf } from './aria.js';
import { type ControlInContext, contextPhrasesOf, matchContext } from './context-text.js';
import {
  checkedStateOf,
  formatControl,
  hasState,
  isValueRole,
  type SnapshotControl,
  targetNamesOf,
  widgetRoleOf,
} from './controls.js';
import { CONTEXT_LENGTH } from './describe.js';
import { labelTextsOf } from './dom-text.js';
import { elementById, elementIdOf, selfAndAncestors } from './elements.js';
import { isInert } from './inert.js';
import { ownControlOf } from './own-control.js';
import { matchPart } from './part-names.js';
import { containsNode, hasContent } from './snapshot/blocks.js';
import { isShownOtherwise, shownTextOf } from './snapshot/marks.js';
import { isInline, type SnapshotBlock, summarizeNodes } from './snapshot/nodes.js';
import { regionNameOf } from './snapshot/regions.js';
import type { DomSnapshot } from './snapshot/take-snapshot.js';
import { normalizeName, normalizeWhitespace } from './text.js';

const MATCHES_PURPOSE: Record<TargetPurpose, (control: SnapshotControl) => boolean> = {
  any: () => true,
  part: isValueRole,
  field: ({ role, element }) => isValueRole({ role }) || element.matches('input:is([type=range], [type=color])'),
  choice: ({ role, element }) => /^(combo|list)box$/.test(role) || element.hasAttribute('aria-haspopup'),
  option: ({ role }) => /^(option|menuitem|treeitem)/.test(role),
  toggle: ({ element }) => checkedStateOf(element) !== undefined,
  file: ({ element }) => element.matches('input[type=file]'),
};
/** Penalties that lower a match's rank. Each is a bit that outweighs all the later ones together. */
export const RANK_PENALTIES = {
  counted: 1024,
  line: 512,
  inert: 256,
  behind: 128,
  unsuited: 64,
  guessed: 32,
  text: 16,
  unseen: 8,
  ariaHidden: 4,
  spelling: 2,
  elsewhere: 1,
};
/** How many candidates or suggestions one document describes. */
export const MAX_LISTED_MATCHES = 10;
const COUNT = String.raw`(?:\d{1,3}(?:[,. ]\d{3})+|\d+|\d+(?:[.,]\d)?k)\+?`;
/** What may follow a name in a link or a tab, as in "Issues 12", "Issues (12)" and "Stars 1.2k". */
const TRAILING_COUNT = new RegExp(String.raw`^(?: ${COUNT}| ?\( ?${COUNT} ?\))$`);

/** The elements that have a name, descriptions of some that nearly have it, and the frames still to be searched. */
export interface NameSearch {
  matches: NameMatch[];
  near: string[];
  frames: number[];
}

/**
 * Visits every block of a snapshot, passing its ancestor blocks (innermost last) and whether a modal covers it.
 * Returns the ids of the frame elements.
 */
export function forEachBlock(
  { page, layers }: DomSnapshot,
  onBlock: (block: SnapshotBlock, around: SnapshotBlock[], isBehind: boolean) => void,
): number[] {
  const frames: number[] = [];
  let isBehind = false;
  const visit = (block: SnapshotBlock, around: SnapshotBlock[]): void => {
    onBlock(block, around, isBehind);
    around.push(block);
    for (const node of block.nodes) {
      if (node.kind === 'block') visit(node, around);
      else if (node.kind === 'frame') frames.push(elementIdOf(node.element));
    }
    around.pop();
  };
  for (const { block, isModal } of [...layers, { block: page, isModal: false }]) {
    visit(block, []);
    isBehind ||= isModal;
  }
  return frames;
}

/**
 * An element whose name matches a target. The lowest `rank` is best. `scope` is the smallest element that contains both
 * the match and the target's `in` or `near` texts.
 */
export type NameMatch = ControlInContext & { rank: number; scope?: Element };

/**
 * The block's control, or else a control named by the block's inline text. So a menu is named by its title, even while
 * its items are expanded inside it.
 */
export function blockAsControl({ element, nodes }: SnapshotBlock, maxLength: number): SnapshotControl {
  if (nodes[0]?.kind === 'control') return nodes[0];
  const { text } = summarizeNodes(nodes.filter(isInline), maxLength);
  return { kind: 'control', element, role: roleOf(element) ?? 'generic', name: text, text };
}

/**
 * Finds the elements whose whole name equals the target's. Those whose name only contains it are returned in `near`, as
 * suggestions for the agent.
 */
export function findByName(
  snapshot: DomSnapshot,
  targetText: string,
  { purpose, list, allowsCount }: LocateOptions,
): NameSearch {
  const { role, name: named } = parseTarget(targetText);
  const wanted = normalizeName(named);
  // Quotes and backslashes may be part of the name rather than target syntax, so try those spellings too.
  const spellings = [wanted, normalizeName(targetText), normalizeName(/"(.+)"$/s.exec(targetText)?.[1] ?? targetText)];
  const scope = list === undefined ? [] : optionContainersOf(elementById(list));
  const maxLength = targetText.length + CONTEXT_LENGTH;
  const matches: NameMatch[] = [];
  const lines: NameMatch[] = [];
  const counted: NameMatch[] = [];
  const near: string[] = [];

  const frames = forEachBlock(snapshot, (block, around, isBehind) => {
    const { element, nodes } = block;
    const first = nodes[0]?.kind === 'control' ? nodes[0] : undefined;
    const hasWords =
      purpose !== 'option' && nodes.some((node) => node.kind === 'words' && !node.labelled && hasContent(node));
    if (!first && !hasWords) return;
    const control = blockAsControl(block, maxLength);
    const own = !first ? control.text : hasWords ? summarizeNodes(nodes.filter(isInline), maxLength).text : '';
    const text = hasWords && !nodes.every(isInline) ? summarizeNodes(nodes, maxLength).text : own;
    const isSuited = Boolean(first) && MATCHES_PURPOSE[purpose](control);
    const isInScope = (): boolean => !scope.length || selfAndAncestors(element).some((each) => scope.includes(each));
    const isOption = (): boolean => (isSuited ? isInScope() : isPlainOption(element));
    if ((role && role !== control.role) || (purpose === 'option' && !isOption())) return;

    const isMarked = hasWords && text.length <= targetText.length && containsNode(nodes, isShownOtherwise);
    const names = [...targetNamesOf(control), own, isMarked ? shownTextOf(nodes) : ''].filter(
      (name, index, all) => name && all.indexOf(name) === index,
    );
    const same = (wanted ? [...names, text] : [control.name]).filter((name) => spellings.includes(normalizeName(name)));
    const isCounted = !same.length && allowsCount && hasNameWithCount(control, names, wanted);
    const ownLines = same.length || role || !first || purpose !== 'any' ? [] : linesWithText(first, wanted);
    if (same.length || isCounted || ownLines.length) {
      const penalties = {
        counted: isCounted,
        line: ownLines.length > 0,
        inert: isInert(element),
        behind: isBehind,
        unsuited: purpose === 'option' ? control.isUnseen : purpose !== 'any' && !isSuited,
        guessed: same.length > 0 && same.every((name) => name === control.guess),
        text: !first || (purpose === 'option' && !isSuited),
        unseen: control.isUnseen,
        // Carousels and sticky headers mark their copies so.
        ariaHidden: Element.prototype.closest.call(element, '[aria-hidden=true]') !== null,
        spelling: purpose === 'part' || !same.includes(normalizeWhitespace(named)),
      };
      const rank = Object.entries(penalties).reduce(
        (sum, [penalty, is]) => sum + (is ? RANK_PENALTIES[penalty as 'text'] : 0),
        0,
      );
      const blocks = [...around, block];
      for (const line of ownLines) lines.push({ control: line, rank, blocks });
      if (!ownLines.length) addMatch(isCounted ? counted : matches, { control, rank, blocks }, !first);
    }
    if (
      !same.length &&
      near.length < MAX_LISTED_MATCHES &&
      (purpose === 'option' || names.some((name) => isNear(normalizeName(name), wanted)))
    )
      near.push(formatControl(control, false));
  });
  return { matches: [matches, lines].find(({ length }) => length) ?? counted, near, frames };
}

/** Whether a name contains the wanted one, or is the greater part of it, as when a count or a shortcut has gone. */
function isNear(name: string, wanted: string): boolean {
  return name.includes(wanted) || (name.length > wanted.length / 2 && wanted.startsWith(name));
}

/**
 * The lines of a clickable box that have this whole text. A short list with one listener for all its items, as sortable
 * lists have, is one control in a snapshot.
 */
function linesWithText(box: SnapshotControl, wanted: string): SnapshotControl[] {
  if (box.role !== 'generic' || !wanted || !normalizeName(box.text).includes(wanted)) return [];
  const isLine = (element: Element): boolean =>
    normalizeName(element.textContent ?? '') === wanted &&
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    getComputedStyle(element).display !== 'inline';
  return [...box.element.querySelectorAll('*')]
    .filter(isLine)
    .filter((element, index, all) => !all[index + 1] || !element.contains(all[index + 1] as Element))
    .map((element) => ({
      ...box,
      element,
      name: normalizeWhitespace(element.textContent ?? ''),
      shownName: undefined,
    }));
}

/** Whether a link or a tab has this name with a count after it. */
function hasNameWithCount({ role, element }: SnapshotControl, names: readonly string[], wanted: string): boolean {
  const begins = (name: string): boolean => normalizeName(name).startsWith(wanted);
  if ((role !== 'link' && role !== 'tab') || !wanted || !names.some(begins)) return false;
  // A count in an inline element of its own touches the word before it in the accessible name.
  return [...names, labelTextsOf(element).join(' ')].some(
    (name) => begins(name) && TRAILING_COUNT.test(normalizeName(name).slice(wanted.length)),
  );
}

/** Adds a match, in document order. One that is a single thing to a person with the match around it joins that. */
function addMatch(matches: NameMatch[], match: NameMatch, isText: boolean): void {
  const outer = matches.at(-1);
  if (outer && isText && outer.rank === match.rank && outer.control.element.contains(match.control.element))
    matches.pop();
  else if (outer && !isText && isWrapperOf(outer, match)) {
    // Where both suit the step, the one that a reading shows is kept.
    const showsOuter =
      hasState(outer.control) && !hasState(match.control) && /^(link|button)$/.test(match.control.role);
    if (outer.rank < match.rank || (outer.rank === match.rank && showsOuter)) return;
    matches.pop();
  }
  matches.push(match);
}

function isWrapperOf(outer: NameMatch, inner: NameMatch): boolean {
  const start = outer.blocks.length - 1;
  if (inner.blocks[start] !== outer.blocks[start] || outer.blocks[start]?.nodes[0] !== outer.control) return false;
  const holdsNothingElse = ({ nodes }: SnapshotBlock): boolean =>
    nodes.filter((node) => node !== outer.control && hasContent(node)).length === 1;
  return (
    inner.blocks.slice(start, -1).every(holdsNothingElse) ||
    ownControlOf(outer.control.element) === inner.control.element
  );
}

/**
 * `findByName` for a reading's target, which may also be a container, a heading or a frame. Those and fields win over
 * other controls and plain text. Where nothing is similar, `near` has the page's outline.
 */
export function findParts(snapshot: DomSnapshot, targetText: string): NameSearch {
  const { matches: controls, near, frames } = findByName(snapshot, targetText, { purpose: 'part' });
  const parts = new Map<Element, NameMatch>();
  const [similar, outline]: [SnapshotControl[], SnapshotControl[]] = [[], []];
  forEachBlock(snapshot, (block, around, isBehind) => {
    for (const node of [block, ...block.nodes.filter(({ kind }) => kind === 'frame')]) {
      const { control, fit } = matchPart(node, targetText) ?? {};
      if (!control) continue;
      if (fit === 'similar') similar.push(control);
      else if (!fit) {
        // What a header or a menu holds would crowd the main content out of the list.
        if (outline.length < MAX_LISTED_MATCHES && !around.some(regionNameOf)) outline.push(control);
      }
      // A section and its heading, or a wrapper and its content, count as one match.
      else if (fit === 'role' || !around.some(({ element }) => parts.has(element))) {
        const rank = (isBehind ? RANK_PENALTIES.behind : 0) + (fit === 'name' ? RANK_PENALTIES.spelling : 0);
        parts.set(control.element, { control, rank, blocks: [...around, block] });
      }
    }
  });
  const others = controls.filter(({ blocks }) => !blocks.some(({ element }) => parts.has(element)));
  const offered = (similar.length || near.length ? similar : outline).slice(0, MAX_LISTED_MATCHES);
  return {
    matches: [...parts.values(), ...others],
    near: [...new Set([...offered.map((control) => formatControl(control, false)), ...near])],
    frames,
  };
}

/**
 * Keeps the matches that fit the target's `in` texts and position. A `near` text only lowers the rank of the others.
 */
export function narrowByContext(matches: NameMatch[], { place, ...target }: NamedTarget): NameMatch[] {
  if (place) {
    const all = narrowByContext(matches, target);
    const { inert, ariaHidden } = RANK_PENALTIES;
    // A count may include what a reading lists, or only what a person can use.
    const series = all.length === place[1] ? all : all.filter(({ rank }) => !(rank & (inert | ariaHidden)));
    return series.length === place[1] ? series.slice(place[0] - 1, place[0]) : [];
  }
  const texts = surroundingTextsOf(target);
  if (!texts.length) return matches;
  const fits = contextPhrasesOf(matches).map((phrases, index) =>
    matchContext(matches[index] as NameMatch, phrases, texts),
  );
  const best = fits.some((fit) => fit?.quality === 'whole') ? 'whole' : 'part';
  return matches.flatMap((match, index) => {
    const fit = fits[index];
    if (fit?.quality === best) return { ...match, scope: match.blocks.at(-2 - fit.distance)?.element };
    return target.in ? [] : { ...match, rank: match.rank | RANK_PENALTIES.elsewhere };
  });
}

/** Some select widgets keep their ARIA options for screen readers, and show plain clickable lines in a pop-up. */
function isPlainOption(element: Element): boolean {
  return (
    !widgetRoleOf(element) && selfAndAncestors(element).some((each) => getComputedStyle(each).position === 'absolute')
  );
}

/** The elements that contain a list control's options, according to its `aria-controls` and `aria-owns`. */
function optionContainersOf(list: Element | undefined): Element[] {
  if (!list) return [];
  const ids = `${list.getAttribute('aria-controls') ?? ''} ${list.getAttribute('aria-owns') ?? ''}`.split(/\s+/);
  const named = ids.flatMap((id) => (list.getRootNode() as Document).getElementById(id) ?? []);
  return roleOf(list) === 'listbox' ? [list, ...named] : named;
}
