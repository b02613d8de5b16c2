// Generates a target string that finds an element again in another document, as a saved tool needs.
import type { ElementIdentity } from '../../core/automation.js';
import { formatTarget, MAX_TARGET_LENGTH, type NamedTarget } from '../../core/target.js';
import { isPasswordField } from '../password-field.js';
import {
  areInRepeatedList,
  type ContextPhrase,
  contextPhrasesOf,
  matchContext,
  phrasesOfRow,
  rankPhrases,
  stableTextOf,
} from './context-text.js';
import { blockAsControl, findByName, forEachBlock, type NameMatch, narrowByContext } from './name-matches.js';
import { hasCount, isCountOrPrice, normalizeRowText } from './numbers.js';
import { isRowUnspecified, rowNeededInTarget } from './row-target.js';
import { hasSiblingRows } from './rows.js';
import type { SnapshotBlock } from './snapshot/nodes.js';
import type { DomSnapshot } from './snapshot/take-snapshot.js';

type GeneratedTarget = Pick<ElementIdentity, 'inRow' | 'isAmbiguous'> & { target: NamedTarget };

/** An order number identifies its row, however the row's other texts change. */
const ORDER_NUMBER = /^#\d{3,}$/;
/** Text directly in these describes the page or a form, not one item. */
const PAGE_LEVEL_CONTAINER = 'html, body, main, form, header, footer, nav, [role=toolbar], [role=menubar]';
/** How many blocks outwards from a card's button its title can be. */
const MAX_TITLE_DISTANCE = 2;
/** How many texts near an element are tried as its mark. Each is compared with the texts of all its namesakes. */
const MAX_TRIED_PHRASES = 50;

/** Generates a target (role, name and surrounding text) that identifies the element in a later visit to the page. */
export function generateTarget(element: Element, snapshot: DomSnapshot): ElementIdentity | undefined {
  let own: SnapshotBlock | undefined;
  forEachBlock(snapshot, (block) => {
    // The block may be a label that replaces a hidden field, so compare its control's element.
    const [first] = block.nodes;
    if ((first?.kind === 'control' ? first : block).element === element) own ??= block;
  });
  if (!own) return undefined;
  const { role, name } = blockAsControl(own, MAX_TARGET_LENGTH);
  const place = qualifyTarget({ role, name }, element, snapshot);
  return place && { ...place, target: formatTarget(place.target), isSecret: isSecretField(element) };
}

/** Whether the element is a password field, or the label of one. */
export function isSecretField(element: Element): boolean {
  return isPasswordField((element instanceof HTMLLabelElement && element.control) || element);
}

function qualifyTarget(named: NamedTarget, element: Element, snapshot: DomSnapshot): GeneratedTarget | undefined {
  const { matches } = findByName(snapshot, formatTarget(named), { purpose: 'any' });
  const index = matches.findIndex(({ control }) => control.element === element);
  const phrases = contextPhrasesOf(matches);
  const [match, own] = [matches[index], phrases[index]];
  if (!match || !own) return undefined;
  const isAlone = matches.length === 1;
  const found = (texts: string[]): NameMatch[] => narrowByContext(matches, { ...named, in: texts });
  const isOnlyHere = (texts: string[]): boolean => {
    const [first, second] = texts.length ? found(texts) : [];
    return !second && first?.control.element === element && !isRowUnspecified(element, first.scope);
  };

  const row = rowNeededInTarget(element);
  const inRow = row && (hasSiblingRows(row) ? 'one-of-several' : 'only');
  const ofRow = row
    ? rowTextCandidates(
        named,
        match,
        phrases.filter((each) => each !== own),
      )
    : [];
  const isOnlyNear = (text: string): boolean =>
    phrases.every(
      (each, other) => each === own || matchContext(matches[other] as NameMatch, each, [text])?.quality !== 'whole',
    );
  const rowTexts = ofRow.find(isOnlyHere);
  const text = rowTexts
    ? undefined
    : rankPhrases(own, Boolean(areInRepeatedList(matches)[index]))
        .slice(0, MAX_TRIED_PHRASES)
        .find(isOnlyNear);
  const texts = text !== undefined && isOnlyHere([text]) ? [text] : rowTexts;
  if (inRow && texts) return { target: { ...named, in: texts }, inRow };
  if (inRow === 'one-of-several') {
    const within = ofRow.find((each) => each.length && found(each).some(({ control }) => control.element === element));
    const duplicates = within ? found(within) : matches;
    const place = duplicates.findIndex(({ control }) => control.element === element) + 1;
    return { target: { ...named, in: within, place: [place, duplicates.length] }, inRow, isAmbiguous: true };
  }

  const title = isAlone && titleOfLoneCard(match, own);
  if (title) return { target: { ...named, in: [title] }, inRow: 'only' };
  // An element without a name can be identified only by its surrounding text.
  if (text) return { target: isAlone && named.name ? { ...named, near: text } : { ...named, in: [text] } };
  return { target: isAlone ? named : { ...named, place: [index + 1, matches.length] } };
}

/** Lists of texts that could identify the match's row, starting with the one most likely to stay the same. */
function rowTextCandidates(named: NamedTarget, match: NameMatch, ofOthers: readonly ContextPhrase[][]): string[][] {
  const phrases = phrasesOfRow(match).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const actions = new Set(ofOthers.flat().flatMap(({ role, text }) => (role ? text : [])));
  // A button that other rows have too is an action, not the row's name. A link may be the row's title.
  const isAction = ({ role, text }: ContextPhrase, index: number): boolean =>
    role !== undefined && role !== 'link' && (ofOthers.length ? actions.has(text) : index > 0);
  const words = phrases.filter((phrase, index) => !isAction(phrase, index));
  // A text that differs between rows only in its number, such as "4 open pull requests", is a count, unless it comes
  // first in the row.
  const isCountInEveryRow = ({ text }: ContextPhrase, index: number): boolean =>
    index > 0 &&
    hasCount(text) &&
    ofOthers.length > 0 &&
    ofOthers.every((other) => other.some((each) => normalizeRowText(each.text) === normalizeRowText(text)));
  const stable = words.filter((phrase, index) => !isCountOrPrice(phrase.text) && !isCountInEveryRow(phrase, index));
  const lists = [
    stable.filter(({ text }) => ORDER_NUMBER.test(text)).map(stableTextOf),
    stable.map(stableTextOf),
    // Rows that are otherwise alike differ in a size, a count or a price.
    words.map(({ text }) => text),
  ];
  return lists.map((texts) => {
    const fits = (_: string, index: number): boolean =>
      formatTarget({ ...named, in: texts.slice(0, index + 1) }).length <= 0.9 * MAX_TARGET_LENGTH;
    return texts.filter(fits);
  });
}

/** The title of a page's only card. With no other card to compare it to, the text close to its button is used. */
function titleOfLoneCard(
  { control, blocks: around }: NameMatch,
  phrases: readonly ContextPhrase[],
): string | undefined {
  if (control.role !== 'button' && control.role !== 'generic') return undefined;
  const isOfCard = ({ role, kind, distance, text }: ContextPhrase): boolean => {
    const blocks = around.slice(-2 - distance, -1);
    const isClose =
      distance <= MAX_TITLE_DISTANCE && !blocks.some(({ element }) => element.matches(PAGE_LEVEL_CONTAINER));
    return isClose && kind !== 'label' && (!role || role === 'link') && !isCountOrPrice(text);
  };
  const [title] = rankPhrases(phrases.filter(isOfCard), true);
  return title && stableTextOf({ text: title });
}
