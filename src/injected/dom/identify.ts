// From an element to a target that finds it again in another document.
import type { Identity } from '../../core/access.js';
import { MAX_TARGET_LENGTH, type NamedTarget, writeTarget } from '../../core/target.js';
import { isSecret } from '../password-field.js';
import { controlOf, lookFor, type Match, narrowed, walk } from './find.js';
import { hasCount, isCountOrPrice, withoutCounts } from './numbers.js';
import type { Block } from './pieces.js';
import { lacksRow, rowToName } from './row-target.js';
import { isOneOfSeveral } from './rows.js';
import {
  areInSeries,
  byMerit,
  fitOf,
  lastingTextOf,
  type Phrase,
  phrasesAround,
  phrasesOfRow,
} from './surroundings.js';

type Place = Pick<Identity, 'inRow' | 'isAmbiguous'> & { target: NamedTarget };

/** An order's number names its row, whatever becomes of the row's other texts. */
const ORDER_NUMBER = /^#\d{3,}$/;
/** The words in these are about the page or a form, and not about one item. */
const NO_ITEM = 'html, body, main, form, header, footer, nav, [role=toolbar], [role=menubar]';
/** How many blocks outwards a card's title is at most, from the card's button. */
const FURTHEST_TITLE = 2;

export function identify(element: Element): Identity | undefined {
  let own: Block | undefined;
  walk((block) => {
    // A label stands in for a field that is not drawn.
    const [first] = block.pieces;
    if ((first?.kind === 'control' ? first : block).element === element) own ??= block;
  });
  if (!own) return undefined;
  const { role, name } = controlOf(own, MAX_TARGET_LENGTH);
  const place = placeOf({ role, name }, element);
  const field = (element instanceof HTMLLabelElement && element.control) || element;
  return place && { ...place, target: writeTarget(place.target), isSecret: isSecret(field) };
}

function placeOf(named: NamedTarget, element: Element): Place | undefined {
  const { matches } = lookFor(writeTarget(named), 'any');
  const index = matches.findIndex(({ control }) => control.element === element);
  const phrases = phrasesAround(matches);
  const [match, own] = [matches[index], phrases[index]];
  if (!match || !own) return undefined;
  const isAlone = matches.length === 1;
  const found = (texts: string[]): Match[] => narrowed(matches, { ...named, in: texts });
  const isOnlyHere = (texts: string[]): boolean => {
    const [first, second] = texts.length ? found(texts) : [];
    return !second && first?.control.element === element && !lacksRow(element, first.scope);
  };

  const row = rowToName(element);
  const inRow = row && (isOneOfSeveral(row) ? 'one-of-several' : 'only');
  const ofRow = row
    ? textsOfRow(
        named,
        match,
        phrases.filter((each) => each !== own),
      )
    : [];
  const isOnlyNear = (text: string): boolean =>
    phrases.every((each, other) => each === own || fitOf(matches[other] as Match, each, [text])?.quality !== 'whole');
  const rowTexts = ofRow.find(isOnlyHere);
  const text = rowTexts ? undefined : byMerit(own, Boolean(areInSeries(matches)[index])).find(isOnlyNear);
  const texts = text !== undefined && isOnlyHere([text]) ? [text] : rowTexts;
  if (inRow && texts) return { target: { ...named, in: texts }, inRow };
  if (inRow === 'one-of-several') {
    const within = ofRow.find((each) => each.length && found(each).some(({ control }) => control.element === element));
    const twins = within ? found(within) : matches;
    const place = twins.findIndex(({ control }) => control.element === element) + 1;
    return { target: { ...named, in: within, place: [place, twins.length] }, inRow, isAmbiguous: true };
  }

  const title = isAlone && titleOfLoneCard(match, own);
  if (title) return { target: { ...named, in: [title] }, inRow: 'only' };
  // An element without a name has nothing but its surroundings to go by.
  if (text) return { target: isAlone && named.name ? { ...named, near: text } : { ...named, in: [text] } };
  return { target: isAlone ? named : { ...named, place: [index + 1, matches.length] } };
}

/** Lists of texts that may identify its row, the one that is likeliest to last first. */
function textsOfRow(named: NamedTarget, match: Match, ofOthers: readonly Phrase[][]): string[][] {
  const phrases = phrasesOfRow(match).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const actions = new Set(ofOthers.flat().flatMap(({ role, text }) => (role ? text : [])));
  // A button that other rows have too is a further thing to do. A link may be the row's title.
  const isAction = ({ role, text }: Phrase, index: number): boolean =>
    role !== undefined && role !== 'link' && (ofOthers.length ? actions.has(text) : index > 0);
  const words = phrases.filter((phrase, index) => !isAction(phrase, index));
  // A text that every row has but for its number, such as "4 open pull requests", is a count, unless it leads the row.
  const isCountInEveryRow = ({ text }: Phrase, index: number): boolean =>
    index > 0 &&
    hasCount(text) &&
    ofOthers.length > 0 &&
    ofOthers.every((other) => other.some((each) => withoutCounts(each.text) === withoutCounts(text)));
  const lasting = words.filter((phrase, index) => !isCountOrPrice(phrase.text) && !isCountInEveryRow(phrase, index));
  const lists = [
    lasting.filter(({ text }) => ORDER_NUMBER.test(text)).map(lastingTextOf),
    lasting.map(lastingTextOf),
    // Rows that are otherwise alike differ in a size, a count or a price.
    words.map(({ text }) => text),
  ];
  return lists.map((texts) => {
    const fits = (_: string, index: number): boolean =>
      writeTarget({ ...named, in: texts.slice(0, index + 1) }).length <= 0.9 * MAX_TARGET_LENGTH;
    return texts.filter(fits);
  });
}

/** A page's only card has no other to be compared with. It is known by words that are close to its button. */
function titleOfLoneCard({ control, around }: Match, phrases: readonly Phrase[]): string | undefined {
  if (control.role !== 'button' && control.role !== 'generic') return undefined;
  const isOfCard = ({ role, kind, distance, text }: Phrase): boolean => {
    const blocks = around.slice(-2 - distance, -1);
    const isClose = distance <= FURTHEST_TITLE && !blocks.some(({ element }) => element.matches(NO_ITEM));
    return isClose && kind !== 'label' && (!role || role === 'link') && !isCountOrPrice(text);
  };
  const [title] = byMerit(phrases.filter(isOfCard), true);
  return title && lastingTextOf({ text: title });
}
