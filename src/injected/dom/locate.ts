// From a name to an element, and from an element to words for it.
import { getRole } from 'dom-accessibility-api';
import type { DocumentSearchResult, TargetCandidate, TargetPurpose } from '../../core/injected-script.js';
import { type NamedTarget, parseTarget, surroundingTextsOf } from '../../core/target.js';
import { type ControlInContext, contextPhrasesOf, matchContext } from './context-text.js';
import {
  accessibleNameOf,
  checkedStateOf,
  formatControl,
  isValueRole,
  placeholderOf,
  type SnapshotControl,
  widgetRoleOf,
} from './controls.js';
import { elementById, elementIdOf, selfAndAncestors } from './elements.js';
import { createHandle, itemIdentityOf } from './handles.js';
import { createMatchValidator } from './revalidate.js';
import { isRowUnspecified } from './row-target.js';
import { takeSnapshot } from './snapshot.js';
import { isInline, type SnapshotBlock, summarizeNodes } from './snapshot-nodes.js';
import { normalizeName, normalizeWhitespace, quoteAndClip } from './text.js';

const MATCHES_PURPOSE: Record<TargetPurpose, (control: SnapshotControl) => boolean> = {
  any: () => true,
  field: ({ role, element }) => isValueRole({ role }) || element.matches('input:is([type=range], [type=color])'),
  choice: ({ role, element }) => /^(combo|list)box$/.test(role) || element.hasAttribute('aria-haspopup'),
  option: ({ role }) => /^(option|menuitem|treeitem)/.test(role),
  toggle: ({ element }) => checkedStateOf(element) !== undefined,
  file: ({ element }) => element.matches('input[type=file]'),
};
/** What speaks against a match. Each outweighs all that follow it. */
const RANK_PENALTIES = { behind: 32, unsuited: 16, text: 8, unseen: 4, spelling: 2, elsewhere: 1 };
const HOVERED_ROW = ':is(tr, li, article, [role=row], [role=listitem]):hover';
const MAX_LISTED_MATCHES = 10;
const CONTEXT_LENGTH = 80;

/** Calls `see` for each block, with those around it, innermost last. Gives the frames. */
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

/** `scope` holds the element and the texts that the target gives as its surroundings. */
export type NameMatch = ControlInContext & { rank: number; scope?: Element };

/** A block's control, or its text as one. A menu's title is its text, also while the menu is unfolded in it. */
export function blockAsControl({ element, nodes }: SnapshotBlock, maxLength: number): SnapshotControl {
  if (nodes[0]?.kind === 'control') return nodes[0];
  const { text } = summarizeNodes(nodes.filter(isInline), maxLength);
  return { kind: 'control', element, role: getRole(element) ?? 'generic', name: text, text };
}

/** A name is matched whole. What merely contains it is `near`, for the agent to choose from. */
export function findByName(
  targetText: string,
  purpose: TargetPurpose,
  list?: number,
): { matches: NameMatch[]; near: string[]; frames: number[] } {
  const { role, name: named } = parseTarget(targetText);
  const wanted = normalizeName(named);
  // Quotes and backslashes may also be the name's own.
  const spellings = [wanted, normalizeName(targetText), normalizeName(/"(.+)"$/s.exec(targetText)?.[1] ?? targetText)];
  const scope = list === undefined ? [] : optionContainersOf(elementById(list));
  const matches: NameMatch[] = [];
  const near: string[] = [];

  const frames = forEachBlock((block, around, isBehind) => {
    const { element, nodes } = block;
    const first = nodes[0]?.kind === 'control' ? nodes[0] : undefined;
    const hasWords =
      purpose !== 'option' && nodes.some((node) => node.kind === 'words' && !node.labelled && /\S/.test(node.text));
    if (!first && !hasWords) return;
    const text = hasWords ? summarizeNodes(nodes, targetText.length + CONTEXT_LENGTH).text : '';
    const own = hasWords ? summarizeNodes(nodes.filter(isInline), targetText.length + CONTEXT_LENGTH).text : '';
    const control = blockAsControl(block, targetText.length + CONTEXT_LENGTH);
    const isSuited = Boolean(first) && MATCHES_PURPOSE[purpose](control);
    const isInScope = (): boolean => !scope.length || selfAndAncestors(element).some((each) => scope.includes(each));
    const isOption = (): boolean => (isSuited ? isInScope() : isPlainOption(element));
    if ((role && role !== control.role) || (purpose === 'option' && !isOption())) return;

    const shown = isValueRole(control) && control.role !== 'combobox' ? '' : control.text;
    const names = [control.name, shown, own, placeholderOf(control.element)].filter(Boolean);
    const same = (wanted ? [...names, text] : [control.name]).filter((name) => spellings.includes(normalizeName(name)));
    if (same.length) {
      const penalties = {
        behind: isBehind,
        unsuited: purpose === 'option' ? control.isUnseen : purpose !== 'any' && !isSuited,
        text: !first || (purpose === 'option' && !isSuited),
        unseen: control.isUnseen,
        spelling: !same.includes(normalizeWhitespace(named)),
      };
      const rank = Object.entries(penalties).reduce(
        (sum, [penalty, is]) => sum + (is ? RANK_PENALTIES[penalty as 'text'] : 0),
        0,
      );
      // Text that is the same in an element and in its parent is one match.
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

/** Those that are where the target says. */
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

export function locate(
  targetText: string,
  purpose: TargetPurpose,
  list?: number,
  needsRow = false,
): DocumentSearchResult<{ exact: TargetCandidate[]; near: string[] }> {
  const { matches: sameNamed, near, frames } = findByName(targetText, purpose, list);
  const matches = narrowByContext(sameNamed, parseTarget(targetText));
  if (!matches.length) near.unshift(...describeMatches(sameNamed));

  const best = matches.reduce((lowest, { rank }) => Math.min(lowest, rank), Infinity);
  // A row's actions that show only because the mouse rests there have no better claim than the other rows'.
  const isByChance = matches.some(({ rank, control }) => rank === best && control.element.closest(HOVERED_ROW));
  const candidates = matches.filter(
    ({ rank }) => rank === best || (isByChance && rank === (best | RANK_PENALTIES.unseen)),
  );
  const lines = describeMatches(candidates);
  const isOnly = candidates.length === 1;
  const exact = candidates.map((match, index) => ({
    id: isOnly ? createMatchHandle(match, targetText, purpose, list) : elementIdOf(match.control.element),
    rank: best,
    line: lines[index] ?? '',
    lacksRow: needsRow && isOnly && isRowUnspecified(match.control.element, match.scope),
  }));
  return { result: { exact, near }, frames };
}

/** A number for the match that is good for as long as the target fits it as well as it does now. */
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
  // An option is chosen for the row that its list is in, although it may be drawn elsewhere.
  return createHandle(element, () => fits() && !(list !== undefined && itemIdentityOf(list)?.isReplaced()));
}

export function isTextVisible(text: string): DocumentSearchResult<boolean> {
  const wanted = normalizeName(text);
  let result = false;
  const frames = forEachBlock(({ nodes }, around) => {
    const [first] = nodes;
    result ||= first?.kind === 'control' && !first.isUnseen && normalizeName(first.name).includes(wanted);
    result ||= !around.length && normalizeName(summarizeNodes(nodes, Infinity, true).text).includes(wanted);
  });
  return { result, frames };
}

export function describeElement(element: Element): string {
  const role = widgetRoleOf(element) ?? getRole(element) ?? 'generic';
  const name = accessibleNameOf(element, isValueRole({ role }) ? '' : textIn(element));
  return formatControl({ kind: 'control', element, role, name, text: '' }, false);
}

/** What lies over a target: the dialog or the banner, and not the part of it that happens to be there. */
export function describeCoveringElement(hit: Element, target: Element): string {
  const own = selfAndAncestors(target);
  const ancestors = selfAndAncestors(hit).filter((each) => !own.includes(each));
  const cover =
    ancestors.find((each) => /dialog$/.test(getRole(each) ?? '')) ??
    ancestors.findLast((each) => /fixed|sticky/.test(getComputedStyle(each).position)) ??
    ancestors.find((each) => widgetRoleOf(each)) ??
    hit;
  // A backdrop stands for the dialog in it, or, where it is empty, for the one beside it.
  const { block } = takeSnapshot(cover).layers[0] ?? ((!textIn(cover) && takeSnapshot().layers[0]) || {});
  return describeElement(block?.element ?? cover);
}

function textIn(element: Element): string {
  const { page, layers } = takeSnapshot(element);
  return summarizeNodes([...layers.map(({ block }) => block), page], CONTEXT_LENGTH, true).text;
}

/** Some lists keep their options for screen readers, and show plain clickable lines in a pop-up. */
function isPlainOption(element: Element): boolean {
  return (
    !widgetRoleOf(element) && selfAndAncestors(element).some((each) => getComputedStyle(each).position === 'absolute')
  );
}

/** Where a list says that its options are. */
function optionContainersOf(list: Element | undefined): Element[] {
  if (!list) return [];
  const ids = `${list.getAttribute('aria-controls') ?? ''} ${list.getAttribute('aria-owns') ?? ''}`.split(/\s+/);
  const named = ids.flatMap((id) => (list.getRootNode() as Document).getElementById(id) ?? []);
  return getRole(list) === 'listbox' ? [list, ...named] : named;
}

/** A line for each of the first matches, with the nearest text around it that tells it from the others. */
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

/** The start of the text of each block around a match, innermost first, where that has more than the match's name. */
function textsAround({ control, blocks }: NameMatch, limit: number): string[] {
  const texts: string[] = [];
  for (const { nodes } of blocks.toReversed()) {
    const { text } = summarizeNodes(nodes, CONTEXT_LENGTH, true);
    if (text.replaceAll(control.name, '').trim()) texts.push(text);
    if (texts.length >= limit) break;
  }
  return texts;
}
