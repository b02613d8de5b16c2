// From a name to an element, and from an element to words for it.
import { getRole } from 'dom-accessibility-api';
import { type NamedTarget, readTarget, surroundingTextsOf } from '../../core/target.js';
import type { Candidate, Found, Purpose } from '../../protocol/access.js';
import { type Control, checkedOf, nameOf, placeholderOf, showsValue, tokenOf, widgetRoleOf } from './controls.js';
import { elementOf, lineageOf, numberOf } from './elements.js';
import { handleFor, itemOf } from './handles.js';
import { type Block, flows, summaryOf } from './pieces.js';
import { recheckOf } from './recheck.js';
import { lacksRow } from './row-target.js';
import { fitOf, type Placed, phrasesAround } from './surroundings.js';
import { survey } from './survey.js';
import { comparable, oneLine, quoted } from './text.js';

const SUITS: Record<Purpose, (control: Control) => boolean> = {
  any: () => true,
  field: ({ role, element }) => showsValue({ role }) || element.matches('input:is([type=range], [type=color])'),
  choice: ({ role, element }) => /^(combo|list)box$/.test(role) || element.hasAttribute('aria-haspopup'),
  option: ({ role }) => /^(option|menuitem|treeitem)/.test(role),
  toggle: ({ element }) => checkedOf(element) !== undefined,
  file: ({ element }) => element.matches('input[type=file]'),
};
/** What speaks against a match. Each outweighs all that follow it. */
const DOUBTS = { behind: 32, unsuited: 16, text: 8, unseen: 4, spelling: 2, elsewhere: 1 };
const HOVERED_ROW = ':is(tr, li, article, [role=row], [role=listitem]):hover';
const MOST_LINES = 10;
const SURROUNDINGS = 80;

/** Calls `see` for each block, with those around it, innermost last. Gives the frames. */
export function walk(see: (block: Block, around: Block[], isBehind: boolean) => void): number[] {
  const { page, layers } = survey();
  const frames: number[] = [];
  let isBehind = false;
  const visit = (block: Block, around: Block[]): void => {
    see(block, around, isBehind);
    around.push(block);
    for (const piece of block.pieces) {
      if (piece.kind === 'block') visit(piece, around);
      else if (piece.kind === 'frame') frames.push(numberOf(piece.element));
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
export type Match = Placed & { rank: number; scope?: Element };

/** A block's control, or its text as one. A menu's title is its text, also while the menu is unfolded in it. */
export function controlOf({ element, pieces }: Block, enough: number): Control {
  if (pieces[0]?.kind === 'control') return pieces[0];
  const { text } = summaryOf(pieces.filter(flows), enough);
  return { kind: 'control', element, role: getRole(element) ?? 'generic', name: text, text };
}

/** A name is matched whole. What merely contains it is `near`, for the agent to choose from. */
export function lookFor(
  typed: string,
  purpose: Purpose,
  list?: number,
): { matches: Match[]; near: string[]; frames: number[] } {
  const { role, name: named } = readTarget(typed);
  const wanted = comparable(named);
  // Quotes and backslashes may also be the name's own.
  const spellings = [wanted, comparable(typed), comparable(/"(.+)"$/s.exec(typed)?.[1] ?? typed)];
  const scope = list === undefined ? [] : scopeOf(elementOf(list));
  const matches: Match[] = [];
  const near: string[] = [];

  const frames = walk((block, around, isBehind) => {
    const { element, pieces } = block;
    const first = pieces[0]?.kind === 'control' ? pieces[0] : undefined;
    const hasWords =
      purpose !== 'option' &&
      pieces.some((piece) => piece.kind === 'words' && !piece.labelled && /\S/.test(piece.text));
    if (!first && !hasWords) return;
    const text = hasWords ? summaryOf(pieces, typed.length + SURROUNDINGS).text : '';
    const own = hasWords ? summaryOf(pieces.filter(flows), typed.length + SURROUNDINGS).text : '';
    const control = controlOf(block, typed.length + SURROUNDINGS);
    const isSuited = Boolean(first) && SUITS[purpose](control);
    const isInScope = (): boolean => !scope.length || lineageOf(element).some((each) => scope.includes(each));
    const isOption = (): boolean => (isSuited ? isInScope() : isPlainOption(element));
    if ((role && role !== control.role) || (purpose === 'option' && !isOption())) return;

    const shown = showsValue(control) && control.role !== 'combobox' ? '' : control.text;
    const names = [control.name, shown, own, placeholderOf(control.element)].filter(Boolean);
    const same = (wanted ? [...names, text] : [control.name]).filter((name) => spellings.includes(comparable(name)));
    if (same.length) {
      const doubts = {
        behind: isBehind,
        unsuited: purpose === 'option' ? control.isUnseen : purpose !== 'any' && !isSuited,
        text: !first || (purpose === 'option' && !isSuited),
        unseen: control.isUnseen,
        spelling: !same.includes(oneLine(named)),
      };
      const rank = Object.entries(doubts).reduce((sum, [doubt, is]) => sum + (is ? DOUBTS[doubt as 'text'] : 0), 0);
      // Text that is the same in an element and in its parent is one match.
      if (!first && matches.at(-1)?.control.element.contains(element) && matches.at(-1)?.rank === rank) matches.pop();
      matches.push({ control, rank, around: [...around, block] });
    } else if (
      near.length < MOST_LINES &&
      (purpose === 'option' || names.some((name) => comparable(name).includes(wanted)))
    )
      near.push(tokenOf(control, false));
  });
  return { matches, near, frames };
}

/** Those that are where the target says. */
export function narrowed(matches: Match[], { place, ...target }: NamedTarget): Match[] {
  if (place) {
    const series = narrowed(matches, target);
    return series.length === place[1] ? series.slice(place[0] - 1, place[0]) : [];
  }
  const texts = surroundingTextsOf(target);
  if (!texts.length) return matches;
  const fits = phrasesAround(matches).map((phrases, index) => fitOf(matches[index] as Match, phrases, texts));
  const best = fits.some((fit) => fit?.quality === 'whole') ? 'whole' : 'part';
  return matches.flatMap((match, index) => {
    const fit = fits[index];
    if (fit?.quality === best) return { ...match, scope: match.around.at(-2 - fit.distance)?.element };
    return target.in ? [] : { ...match, rank: match.rank | DOUBTS.elsewhere };
  });
}

export function find(
  typed: string,
  purpose: Purpose,
  list?: number,
  needsRow = false,
): Found<{ exact: Candidate[]; near: string[] }> {
  const { matches: namesakes, near, frames } = lookFor(typed, purpose, list);
  const matches = narrowed(namesakes, readTarget(typed));
  if (!matches.length) near.unshift(...linesOf(namesakes));

  const best = matches.reduce((lowest, { rank }) => Math.min(lowest, rank), Infinity);
  // A row's actions that show only because the mouse rests there have no better claim than the other rows'.
  const isByChance = matches.some(({ rank, control }) => rank === best && control.element.closest(HOVERED_ROW));
  const candidates = matches.filter(({ rank }) => rank === best || (isByChance && rank === (best | DOUBTS.unseen)));
  const lines = linesOf(candidates);
  const isOnly = candidates.length === 1;
  const exact = candidates.map((match, index) => ({
    id: isOnly ? handleOf(match, typed, purpose, list) : numberOf(match.control.element),
    rank: best,
    line: lines[index] ?? '',
    lacksRow: needsRow && isOnly && lacksRow(match.control.element, match.scope),
  }));
  return { result: { exact, near }, frames };
}

/** A number for the match that is good for as long as the target fits it as well as it does now. */
function handleOf(
  { control: { element }, rank, scope }: Match,
  typed: string,
  purpose: Purpose,
  list?: number,
): number {
  const target = readTarget(typed);
  const isAsGood = (now: Match): boolean =>
    now.control.element === element && (now.rank & DOUBTS.elsewhere) <= (rank & DOUBTS.elsewhere);
  const fits = recheckOf(element, target, scope, () =>
    narrowed(lookFor(typed, purpose, list).matches, target).some(isAsGood),
  );
  // An option is chosen for the row that its list is in, although it may be drawn elsewhere.
  return handleFor(element, () => fits() && !(list !== undefined && itemOf(list)?.isReplaced()));
}

export function shows(text: string): Found<boolean> {
  const wanted = comparable(text);
  let result = false;
  const frames = walk(({ pieces }, around) => {
    const [first] = pieces;
    result ||= first?.kind === 'control' && !first.isUnseen && comparable(first.name).includes(wanted);
    result ||= !around.length && comparable(summaryOf(pieces, Infinity, true).text).includes(wanted);
  });
  return { result, frames };
}

export function describe(element: Element): string {
  const role = widgetRoleOf(element) ?? getRole(element) ?? 'generic';
  const name = nameOf(element, showsValue({ role }) ? '' : textIn(element));
  return tokenOf({ kind: 'control', element, role, name, text: '' }, false);
}

/** What lies over a target: the dialog or the banner, and not the part of it that happens to be there. */
export function describeCover(hit: Element, target: Element): string {
  const own = lineageOf(target);
  const lineage = lineageOf(hit).filter((each) => !own.includes(each));
  const cover =
    lineage.find((each) => /dialog$/.test(getRole(each) ?? '')) ??
    lineage.findLast((each) => /fixed|sticky/.test(getComputedStyle(each).position)) ??
    lineage.find((each) => widgetRoleOf(each)) ??
    hit;
  // A backdrop stands for the dialog in it, or, where it is empty, for the one beside it.
  const { block } = survey(cover).layers[0] ?? ((!textIn(cover) && survey().layers[0]) || {});
  return describe(block?.element ?? cover);
}

function textIn(element: Element): string {
  const { page, layers } = survey(element);
  return summaryOf([...layers.map(({ block }) => block), page], SURROUNDINGS, true).text;
}

/** Some lists keep their options for screen readers, and show plain clickable lines in a pop-up. */
function isPlainOption(element: Element): boolean {
  return !widgetRoleOf(element) && lineageOf(element).some((each) => getComputedStyle(each).position === 'absolute');
}

/** Where a list says that its options are. */
function scopeOf(list: Element | undefined): Element[] {
  if (!list) return [];
  const ids = `${list.getAttribute('aria-controls') ?? ''} ${list.getAttribute('aria-owns') ?? ''}`.split(/\s+/);
  const named = ids.flatMap((id) => (list.getRootNode() as Document).getElementById(id) ?? []);
  return getRole(list) === 'listbox' ? [list, ...named] : named;
}

/** A line for each of the first matches, with the nearest text around it that tells it from the others. */
function linesOf(matches: readonly Match[]): string[] {
  const listed = matches.slice(0, MOST_LINES);
  const surroundings = listed.map(textsAround);
  return listed.map(({ control }, index) => {
    const texts = surroundings[index] ?? [];
    const sharers = texts.map((text) => surroundings.filter((each) => each.includes(text)).length);
    const text = texts[sharers.indexOf(Math.min(...sharers))];
    return tokenOf(control, false) + (text ? ` in ${quoted(text, SURROUNDINGS)}` : '');
  });
}

/** The start of the text of each block around a match, innermost first, where that has more than the match's name. */
function textsAround({ control, around }: Match): string[] {
  return around
    .toReversed()
    .map(({ pieces }) => summaryOf(pieces, SURROUNDINGS, true).text)
    .filter((text) => text.replaceAll(control.name, '').trim());
}
