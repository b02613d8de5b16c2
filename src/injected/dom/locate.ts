// Searches a document for a step's target, or for a text.

import type {
  DocumentSearchResult,
  LocateOptions,
  TargetCandidate,
  TargetMatches,
} from '../../core/injected-script.js';
import { parseSelector, parseTarget, surroundingTextsOf } from '../../core/target.js';
import { accessibleNameOf, formatControl, isValueRole } from './controls.js';
import { CONTEXT_LENGTH } from './describe.js';
import { matchesSelector } from './dom-text.js';
import { elementIdOf } from './elements.js';
import { generateTarget } from './generate-target.js';
import { createHandle, endTargetUse, itemIdentityOf } from './handles.js';
import {
  findByName,
  findParts,
  forEachBlock,
  MAX_LISTED_MATCHES,
  type NameMatch,
  type NameSearch,
  narrowByContext,
  RANK_PENALTIES,
} from './name-matches.js';
import { locateBySelector } from './query.js';
import { createMatchValidator } from './revalidate.js';
import { isRowUnspecified, rowNeededInTarget } from './row-target.js';
import { containsNode, hasContent } from './snapshot/blocks.js';
import { keepSnapshot, keptSnapshot, takeKeptSnapshot } from './snapshot/latest-snapshot.js';
import { isShownOtherwise, shownTextOf } from './snapshot/marks.js';
import { type SnapshotBlock, type SnapshotNode, summarizeNodes } from './snapshot/nodes.js';
import { type DomSnapshot, takeSnapshot } from './snapshot/take-snapshot.js';
import { normalizeName, quoteAndClip } from './text.js';

/** The elements that pages make show their buttons on hover. */
const HOVER_ROW = ':is(tr, li, article, [role=row], [role=listitem])';

/**
 * Finds the best matches for a target string in this document, with suggestions and the frames still to be searched.
 */
export function locate(targetText: string, options: LocateOptions): DocumentSearchResult<TargetMatches> {
  const selector = parseSelector(targetText);
  if (selector !== undefined) return locateBySelector(selector);
  if (options.identifies) endTargetUse();
  const snapshot = takeSnapshot();
  if (isPlainFieldTarget(targetText, options)) {
    keepSnapshot(snapshot);
    takeKeptSnapshot(targetText);
  }
  return chooseMatches(snapshot, searchSnapshot(snapshot, targetText, options), targetText, options);
}

/** As `locate`, in the snapshot that was last taken. Gives nothing unless that is still good, and has one match. */
export function locateInKeptSnapshot(
  targetText: string,
  options: LocateOptions,
): DocumentSearchResult<TargetMatches> | undefined {
  if (parseSelector(targetText) !== undefined) return undefined;
  const kept = options.identifies ? keptSnapshot() : takeKeptSnapshot(targetText);
  if (!kept || (kept.isOnlyForFields && !isPlainFieldTarget(targetText, options))) return undefined;
  if (options.identifies) endTargetUse();
  const search = searchSnapshot(kept.snapshot, targetText, options);
  if (kept.isOnlyForFields && !hasOnlyOneField(search)) return undefined;
  const found = chooseMatches(kept.snapshot, search, targetText, options);
  return found.result.exact.length === 1 ? found : undefined;
}

function searchSnapshot(snapshot: DomSnapshot, targetText: string, options: LocateOptions): NameSearch {
  return options.purpose === 'part' ? findParts(snapshot, targetText) : findByName(snapshot, targetText, options);
}

/** Whether a target means a field by its name alone, so that what the rest of the page shows does not matter. */
function isPlainFieldTarget(targetText: string, { purpose, needsRow, identifies }: LocateOptions): boolean {
  const target = parseTarget(targetText);
  return purpose === 'field' && !needsRow && !identifies && !target.place && !surroundingTextsOf(target).length;
}

/** Whether one field has the name, and nothing else. A label may contain another field's value, so the name is checked. */
function hasOnlyOneField({ matches: [match, other] }: NameSearch): boolean {
  if (!match || other) return false;
  return isValueRole(match.control) && accessibleNameOf(match.control.element) === match.control.name;
}

function chooseMatches(
  snapshot: DomSnapshot,
  { matches: sameNamed, near, frames }: NameSearch,
  targetText: string,
  options: LocateOptions,
): DocumentSearchResult<TargetMatches> {
  const { purpose, needsRow = false, identifies } = options;
  const matches = narrowByContext(sameNamed, parseTarget(targetText));
  if (!matches.length) near.unshift(...describeMatches(sameNamed.filter((match) => !hasCount(match))));

  const best = matches.reduce((lowest, { rank }) => Math.min(lowest, rank), Infinity);
  const isRival = rivalsOfHovered(matches.filter(({ rank }) => rank === best));
  const candidates = matches.filter(
    (match) => match.rank === best || (match.rank === (best | RANK_PENALTIES.unseen) && isRival(match)),
  );
  const lines = describeMatches(candidates);
  const isOnly = candidates.length === 1;
  const exact = candidates.map((match, index): TargetCandidate => {
    const { element } = match.control;
    const needsIdentity = isOnly && identifies && (identifies === 'any' || rowNeededInTarget(element));
    const needsHandle = isOnly && purpose !== 'part' && !identifies;
    return {
      id: needsHandle ? createMatchHandle(match, targetText, options) : elementIdOf(element),
      rank: best,
      line: lines[index] ?? '',
      lacksRow: needsRow && isOnly && isRowUnspecified(element, match.scope),
      hasCount: hasCount(match),
      identity: needsIdentity ? generateTarget(element, snapshot) : undefined,
    };
  });
  return { result: { exact, near }, frames };
}

function hasCount({ rank }: NameMatch): boolean {
  return (rank & RANK_PENALTIES.counted) !== 0;
}

/**
 * A row's button that is visible only because the mouse happens to rest on that row must not beat the hidden buttons of
 * other rows. One whose whole row is hidden, as in a closed drawer, is no rival.
 */
function rivalsOfHovered(best: readonly NameMatch[]): (hidden: NameMatch) => boolean {
  const rowOf = ({ blocks }: NameMatch): SnapshotBlock | undefined =>
    blocks.findLast(({ element }) => matchesSelector(element, HOVER_ROW));
  const hovered = best.map(({ control }) => control.element.closest(`${HOVER_ROW}:hover`)).find(Boolean);
  const isSeen = (node: SnapshotNode): boolean =>
    node.kind === 'control' ? !node.isUnseen : node.kind !== 'block' && hasContent(node);
  return (hidden) => {
    const row = hovered && rowOf(hidden);
    return Boolean(row && (row.element.parentNode === hovered.parentNode || containsNode(row.nodes, isSeen)));
  };
}

/** Creates a handle that stays valid for as long as the target matches this element as well as it does now. */
function createMatchHandle(
  { control: { element }, rank, scope }: NameMatch,
  targetText: string,
  options: LocateOptions,
): number {
  const { list } = options;
  const target = parseTarget(targetText);
  const isAsGood = (now: NameMatch): boolean =>
    now.control.element === element && (now.rank & RANK_PENALTIES.elsewhere) <= (rank & RANK_PENALTIES.elsewhere);
  const fits = createMatchValidator(element, target, scope, () =>
    narrowByContext(findByName(takeSnapshot(), targetText, options).matches, target).some(isAsGood),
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
  const frames = forEachBlock(takeSnapshot(), ({ nodes }, around) => {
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
