// The words that tell an element from its namesakes: those of its own row, card, dialog or section.
import { type Control, showsValue } from './controls.js';
import type { Block, Piece } from './pieces.js';
import { comparable, oneLine } from './text.js';

export interface Placed {
  control: Control;
  /** The blocks that it is in, with its own last. */
  around: Block[];
}

interface Phrase {
  text: string;
  kind: keyof typeof REACH;
  /** How many blocks outwards it is. */
  distance: number;
}

const LONGEST_PHRASE = 80;
/** From how many blocks further out a phrase still wins. A region's label changes least, and plain words most. */
const REACH = { label: 8.5, heading: 2.5, words: 0 };
/** What stands between a thing's name and its price or details. */
const DIVIDER = /\s[-–—|·•/]\s|[,:;()]|\s(?=\p{Sc})/u;

/** The phrases around each of some namesakes, in their order. */
export function phrasesAround(namesakes: readonly Placed[]): Phrase[][] {
  const counts = new Map<Block, number>();
  for (const block of namesakes.flatMap(({ around }) => around)) counts.set(block, (counts.get(block) ?? 0) + 1);
  return namesakes.map((each) => ownPhrases(each, (block) => counts.get(block) !== 1, namesakes.length === 1));
}

/** A phrase is matched whole, or as far as a divider, so that "Earl Grey" is never "Earl Grey Decaf". */
export function hasPhrase(phrases: readonly Phrase[], text: string): 'whole' | 'part' | undefined {
  const wanted = comparable(text);
  const isIt = (each: string): boolean => comparable(each) === wanted;
  if (phrases.some((phrase) => isIt(phrase.text))) return 'whole';
  return phrases.some((phrase) => phrase.text.split(DIVIDER).some(isIt)) ? 'part' : undefined;
}

/**
 * From the phrase that is likeliest to last, to the least. A row or a card goes by its heading or its first words, which
 * name it. Anything else goes by what is nearest, since what is far off has the least to do with it.
 */
export function byMerit(phrases: readonly Phrase[], isOneOfASeries: boolean): string[] {
  const isNumber = ({ text }: Phrase): number => Number(!/\p{L}/u.test(text));
  const remoteness = ({ distance, kind }: Phrase): number => (isOneOfASeries ? 0 : distance) - REACH[kind];
  return phrases
    .filter(({ text }) => text.length <= LONGEST_PHRASE && /[\p{L}\p{N}]/u.test(text))
    .sort((a, b) => isNumber(a) - isNumber(b) || remoteness(a) - remoteness(b))
    .map(({ text }) => text);
}

function ownPhrases({ control, around }: Placed, isShared: (block: Block) => boolean, isAlone: boolean): Phrase[] {
  const name = comparable(control.name);
  const [own, ...outer] = around.toReversed();
  let phrases: Phrase[] = [];
  let branch = own as Block;
  for (const [distance, block] of outer.entries()) {
    const phrasesOf = (pieces: readonly Piece[]): Phrase[] =>
      pieces
        .filter((piece) => !(phrases.length && isAnotherOfItsKind(piece, branch, isAlone)))
        .flatMap((piece) => phrasesIn(piece, distance, 'words'))
        .filter(({ text }) => comparable(text) !== name);
    const place = block.pieces.indexOf(branch);
    if (isShared(block)) {
      const heading = block.pieces.findLast((piece, index) => index < place && isHeading(piece));
      return [...phrases, ...phrasesOf(heading ? [heading] : [])];
    }
    const label = phrasesIn({ kind: 'image', text: block.element.getAttribute('aria-label') ?? '' }, distance, 'label');
    const [before, after] = [phrasesOf(block.pieces.slice(0, place)), phrasesOf(block.pieces.slice(place + 1))];
    phrases = [...label, ...before, ...phrases, ...after];
    branch = block;
  }
  return phrases;
}

/** The next row is about something else, even where it lacks the button. With no namesake to go by, cards count too. */
function isAnotherOfItsKind(piece: Piece, { element, shape }: Block, isAlone: boolean): boolean {
  if (piece.kind !== 'block' || piece.shape !== shape || piece.element.localName !== element.localName) return false;
  if (shape === 'row' || shape === 'item' || element.localName === 'article') return true;
  return isAlone && shape !== 'cell' && piece.element.classList[0] === element.classList[0];
}

function isHeading(piece: Piece): boolean {
  return piece.kind === 'block' && (piece.shape === 'heading' || piece.element.localName === 'legend');
}

function phrasesIn(piece: Piece, distance: number, outer: Phrase['kind']): Phrase[] {
  const kind = isHeading(piece) ? 'heading' : outer;
  if (piece.kind === 'frame') return [];
  const phraseOf = (text: string): Phrase[] => (oneLine(text) ? [{ text: oneLine(text), kind, distance }] : []);
  if (piece.kind !== 'block') return phraseOf(piece.kind === 'control' ? piece.name : piece.text);
  const [first] = piece.pieces;
  // What has been typed or chosen is this visit's, and may be private.
  if (first?.kind === 'control' && showsValue(first)) return phraseOf(first.name);
  // A framework splits one sentence into several nodes.
  if (piece.pieces.every((each) => each.kind === 'words'))
    return phraseOf(piece.pieces.map(({ text }) => text).join(''));
  return piece.pieces.flatMap((each) => phrasesIn(each, distance, kind));
}
