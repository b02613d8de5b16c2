// Locates an element by role, name and surrounding text, and describes an element for the agent.

import type { DocumentSearchResult, TargetCandidate, TargetPurpose } from '../../core/injected-script.js';
import { type NamedTarget, parseTarget, surroundingTextsOf } from '../../core/target.js';
import { roleOf } from './aria.js';
import { type ControlInContext, contextPhrasesOf, matchContext } from './context-text.js';
import {
  accessibleNameOf,
  checkedStateOf,
  formatControl,
  isValueRole,
  type SnapshotControl,
  targetNamesOf,
  widgetRoleOf,
} from './controls.js';
import { elementById, elementIdOf, selfAndAncestors } from './elements.js';
import { createHandle, itemIdentityOf } from './handles.js';
import { matchPart } from './part-names.js';
import { createMatchValidator } from './revalidate.js';
import { isRowUnspecified } from './row-target.js';
import { containsNode, hasContent } from './snapshot/blocks.js';
import { isShownOtherwise, shownTextOf } from './snapshot/marks.js';
import { isInline, type SnapshotBlock, type SnapshotNode, summarizeNodes } from './snapshot/nodes.js';
import { regionNameOf } from './snapshot/regions.js';
import { takeSnapshot } from './snapshot/take-snapshot.js';
import { normalizeName, normalizeWhitespace, quoteAndClip } from './text.js';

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
const RANK_PENALTIES = { behind: 64, unsuited: 32, guessed: 16, text: 8, unseen: 4, spelling: 2, elsewhere: 1 };
const HOVERED_ROW = ':is(tr, li, article, [role=row], [role=listitem]):hover';
const MAX_LISTED_MATCHES = 10;
const CONTEXT_LENGTH = 80;

/**
 * Takes a snapshot and visits every block, passing its ancestor blocks (innermost last) and whether a modal covers it.
 * Returns the ids of the frame elements.
 */
export function forEachBlock(
  onBlock: (block: SnapshotBlock, around: SnapshotBlock[], isBehind: boolean) => void,
): number[] {
  const { page, layers } = takeSnapshot();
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
  targetText: string,
  purpose: TargetPurpose,
  list?: number,
): { matches: NameMatch[]; near: string[]; frames: number[] } {
  const { role, name: named } = parseTarget(targetText);
  const wanted = normalizeName(named);
  // Quotes and backslashes may be part of the name rather than target syntax, so try those spellings too.
  const spellings = [wanted, normalizeName(targetText), normalizeName(/"(.+)"$/s.exec(targetText)?.[1] ?? targetText)];
  const scope = list === undefined ? [] : optionContainersOf(elementById(list));
  const matches: NameMatch[] = [];
  const near: string[] = [];

  const frames = forEachBlock((block, around, isBehind) => {
    const { element, nodes } = block;
    const first = nodes[0]?.kind === 'control' ? nodes[0] : undefined;
    const hasWords =
      purpose !== 'option' && nodes.some((node) => node.kind === 'words' && !node.labelled && hasContent(node));
    if (!first && !hasWords) return;
    const text = hasWords ? summarizeNodes(nodes, targetText.length + CONTEXT_LENGTH).text : '';
    const own = hasWords ? summarizeNodes(nodes.filter(isInline), targetText.length + CONTEXT_LENGTH).text : '';
    const control = blockAsControl(block, targetText.length + CONTEXT_LENGTH);
    const isSuited = Boolean(first) && MATCHES_PURPOSE[purpose](control);
    const isInScope = (): boolean => !scope.length || selfAndAncestors(element).some((each) => scope.includes(each));
    const isOption = (): boolean => (isSuited ? isInScope() : isPlainOption(element));
    if ((role && role !== control.role) || (purpose === 'option' && !isOption())) return;

    const isMarked = hasWords && text.length <= targetText.length && containsNode(nodes, isShownOtherwise);
    const names = [...targetNamesOf(control), own, isMarked ? shownTextOf(nodes) : ''].filter(Boolean);
    const same = (wanted ? [...names, text] : [control.name]).filter((name) => spellings.includes(normalizeName(name)));
    if (same.length) {
      const penalties = {
        behind: isBehind,
        unsuited: purpose === 'option' ? control.isUnseen : purpose !== 'any' && !isSuited,
        guessed: same.every((name) => name === control.guess),
        text: !first || (purpose === 'option' && !isSuited),
        unseen: control.isUnseen,
        spelling: purpose === 'part' || !same.includes(normalizeWhitespace(named)),
      };
      const rank = Object.entries(penalties).reduce(
        (sum, [penalty, is]) => sum + (is ? RANK_PENALTIES[penalty as 'text'] : 0),
        0,
      );
      // An element and its parent with the same text count as one match.
      if (!first && matches.at(-1)?.control.element.contains(element) && matches.at(-1)?.rank === rank) matches.pop();
      matches.push({ control, rank, blocks: [...around, block] });
    } else if (
      near.length < MAX_LISTED_MATCHES &&
      (purpose === 'option' || names.some((name) => normalizeName(name).includes(wanted)))
    )
      near.push(formatControl(control, false));
  });
  return { matches, near, frames };
}

/**
 * `findByName` for a reading's target, which may also be a container, a heading or a frame. Those and fields win over
 * other controls and plain text. Where nothing is similar, `near` has the page's outline.
 */
function findParts(targetText: string): ReturnType<typeof findByName> {
  const { matches: controls, near, frames } = findByName(targetText, 'part');
  const parts = new Map<Element, NameMatch>();
  const [similar, outline]: [SnapshotControl[], SnapshotControl[]] = [[], []];
  forEachBlock((block, around, isBehind) => {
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
    const series = narrowByContext(matches, target);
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

/**
 * Finds the best matches for a target string in this document, with suggestions and the frames still to be searched.
 */
export function locate(
  targetText: string,
  purpose: TargetPurpose,
  list?: number,
  needsRow = false,
): DocumentSearchResult<{ exact: TargetCandidate[]; near: string[] }> {
  const {
    matches: sameNamed,
    near,
    frames,
  } = purpose === 'part' ? findParts(targetText) : findByName(targetText, purpose, list);
  const matches = narrowByContext(sameNamed, parseTarget(targetText));
  if (!matches.length) near.unshift(...describeMatches(sameNamed));

  const best = matches.reduce((lowest, { rank }) => Math.min(lowest, rank), Infinity);
  // A row's button that is visible only because the mouse happens to rest on that row must not beat the other rows'
  // buttons.
  const isByChance = matches.some(({ rank, control }) => rank === best && control.element.closest(HOVERED_ROW));
  const candidates = matches.filter(
    ({ rank }) => rank === best || (isByChance && rank === (best | RANK_PENALTIES.unseen)),
  );
  const lines = describeMatches(candidates);
  const isOnly = candidates.length === 1;
  const exact = candidates.map((match, index) => ({
    id:
      isOnly && purpose !== 'part'
        ? createMatchHandle(match, targetText, purpose, list)
        : elementIdOf(match.control.element),
    rank: best,
    line: lines[index] ?? '',
    lacksRow: needsRow && isOnly && isRowUnspecified(match.control.element, match.scope),
  }));
  return { result: { exact, near }, frames };
}

/** Creates a handle that stays valid for as long as the target matches this element as well as it does now. */
function createMatchHandle(
  { control: { element }, rank, scope }: NameMatch,
  targetText: string,
  purpose: TargetPurpose,
  list?: number,
): number {
  const target = parseTarget(targetText);
  const isAsGood = (now: NameMatch): boolean =>
    now.control.element === element && (now.rank & RANK_PENALTIES.elsewhere) <= (rank & RANK_PENALTIES.elsewhere);
  const fits = createMatchValidator(element, target, scope, () =>
    narrowByContext(findByName(targetText, purpose, list).matches, target).some(isAsGood),
  );
  // An option belongs to the row of its list control, even if the pop-up is rendered elsewhere.
  return createHandle(element, () => fits() && !(list !== undefined && itemIdentityOf(list)?.isReplaced()));
}

/**
 * Whether this document shows the text, as content or in a control's name. Also returns the frames still to be
 * searched.
 */
export function isTextVisible(text: string): DocumentSearchResult<boolean> {
  const wanted = normalizeName(text);
  const has = (shown = ''): boolean => normalizeName(shown).includes(wanted);
  const withoutWaiting = (nodes: readonly SnapshotNode[]): SnapshotNode[] =>
    nodes.flatMap((node): SnapshotNode[] => {
      if (node.kind !== 'block') return [node];
      return node.mark === 'onScroll' ? [] : [{ ...node, nodes: withoutWaiting(node.nodes) }];
    });
  let result = false;
  const frames = forEachBlock(({ nodes }, around) => {
    const [first] = nodes;
    if (first?.kind === 'control' && !first.isUnseen)
      result ||= [first.name, first.shownName, first.value].some((each) => each && has(each));
    if (result || around.length) return;
    const shown = withoutWaiting(nodes);
    result =
      has(summarizeNodes(shown, Infinity, true).text) ||
      (containsNode(shown, isShownOtherwise) && has(shownTextOf(shown)));
  });
  return { result, frames };
}

/** Formats an element for a message, as `[e7 button "Save"]`. */
export function describeElement(element: Element): string {
  const role = widgetRoleOf(element) ?? roleOf(element) ?? 'generic';
  const name = accessibleNameOf(element, isValueRole({ role }) ? '' : textIn(element));
  return formatControl({ kind: 'control', element, role, name, text: '' }, false);
}

/** Describes what covers a target: the whole dialog or banner, rather than the part of it that the hit test found. */
export function describeCoveringElement(hit: Element, target: Element): string {
  const own = selfAndAncestors(target);
  const ancestors = selfAndAncestors(hit).filter((each) => !own.includes(each));
  const cover =
    ancestors.find((each) => /dialog$/.test(roleOf(each) ?? '')) ??
    ancestors.findLast((each) => /fixed|sticky/.test(getComputedStyle(each).position)) ??
    ancestors.find((each) => widgetRoleOf(each)) ??
    hit;
  // For a backdrop, describe the dialog inside it. If the backdrop is empty, describe the topmost dialog.
  const { block } = takeSnapshot(cover).layers[0] ?? ((!textIn(cover) && takeSnapshot().layers[0]) || {});
  return describeElement(block?.element ?? cover);
}

function textIn(element: Element): string {
  const { page, layers } = takeSnapshot(element);
  return summarizeNodes([...layers.map(({ block }) => block), page], CONTEXT_LENGTH, true).text;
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

/**
 * Formats the first matches, one line each, with the nearest surrounding text that distinguishes each from the others.
 */
function describeMatches(matches: readonly NameMatch[]): string[] {
  const listed = matches.slice(0, MAX_LISTED_MATCHES);
  // A single match needs only the nearest text, which saves summarizing every block around it.
  const surroundings = listed.map((match) => textsAround(match, listed.length > 1 ? Infinity : 1));
  return listed.map(({ control }, index) => {
    const texts = surroundings[index] ?? [];
    const sharers = texts.map((text) => surroundings.filter((each) => each.includes(text)).length);
    const text = texts[sharers.indexOf(Math.min(...sharers))];
    return formatControl(control, false) + (text ? ` in ${quoteAndClip(text, CONTEXT_LENGTH)}` : '');
  });
}

/**
 * The leading text of each block around a match, innermost first. Blocks with nothing but the match's name are skipped.
 */
function textsAround({ control, blocks }: NameMatch, limit: number): string[] {
  const texts: string[] = [];
  for (const { nodes } of blocks.toReversed()) {
    const { text } = summarizeNodes(nodes, CONTEXT_LENGTH, true);
    if (text.replaceAll(control.name, '').trim()) texts.push(text);
    if (texts.length >= limit) break;
  }
  return texts;
}
