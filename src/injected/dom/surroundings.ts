// The words that tell an element from its namesakes: those of its own row, card, dialog or section.
import { type Control, showsValue } from './controls.js';
import { EMPHASIS } from './dom-text.js';
import { presetValueOf } from './fields.js';
import type { Block, Piece } from './pieces.js';
import { isOneOfSeveral, type Row, rowsAround } from './rows.js';
import { comparable, oneLine } from './text.js';

export interface Placed {
  control: Control;
  /** The blocks that it is in, with its own last. */
  around: Block[];
}

export interface Phrase {
  text: string;
  kind: keyof typeof REACH;
  /** How many blocks outwards it is. */
  distance: number;
  /** Where it is a control's name. */
  role?: string;
}

/** Shops give their products long names, and nothing else tells those apart for long. */
const LONGEST_PHRASE = { inSeries: 300, other: 80 };
/** From how many blocks further out a phrase still wins. A region's label changes least, and plain words most. */
const REACH = { label: 8.5, heading: 2.5, words: 0 };
const PRICE_AT_END = /[\s,:|·•–—(-]{1,3}(\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc})\)?$/u;
/** Words or an order's number, and not a price, a quantity or a row's number. */
const NAMING = /\p{L}|^#?\d{3,}$/u;
/** A text this long that ends in "…" stands for any that begins with it. */
const SHORTEST_START = 150;

/** How well some texts fit an element's surroundings, and how many blocks outwards the furthest of them is. */
export interface Fit {
  quality: 'whole' | 'part';
  distance: number;
}

/** The phrases around each of some namesakes, in their order. */
export function phrasesAround(namesakes: readonly Placed[]): Phrase[][] {
  const counts = new Map<Block, number>();
  for (const block of namesakes.flatMap(({ around }) => around)) counts.set(block, (counts.get(block) ?? 0) + 1);
  const inSeries = areInSeries(namesakes);
  return namesakes.map((each, index) => ownPhrases(each, (block) => counts.get(block) !== 1, !inSeries[index]));
}

/** Whether each has a namesake that is nested alike, as those of one list are. */
export function areInSeries(namesakes: readonly Placed[]): boolean[] {
  const paths = namesakes.map(({ around }) => around.map(({ element }) => element.localName).join());
  const counts = new Map<string, number>();
  for (const path of paths) counts.set(path, (counts.get(path) ?? 0) + 1);
  return paths.map((path) => counts.get(path) !== 1);
}

/** All phrases of its row or card, after those that the rows around that one begin with. */
export function phrasesOfRow({ control, around }: Placed): Phrase[] {
  const rows = rowsAround(around.at(-1)?.element ?? control.element).filter(({ kind }) => kind !== 'unwrapped');
  const own = rows.find(({ kind }) => kind === 'row') ?? rows[0];
  const phrasesOf = (row: Row): Phrase[] => {
    const index = around.findIndex(({ element }) => element === row.element);
    const [block, inner] = around.slice(index);
    if (index < 0 || !block) return [];
    const distance = around.length - 2 - index;
    const label = phraseOf(block.element.getAttribute('aria-label') ?? '', { kind: 'label', distance });
    if (row === own) {
      const itsOwn = phrasesIn(piecesOfRow(block.pieces, control), distance, 'words');
      return [...label, ...(itsOwn.some(({ role }) => !role) ? itsOwn : phrasesIn(block.pieces, distance, 'words'))];
    }
    if (!inner || !isOneOfSeveral(row)) return [];
    const isSibling = (piece: Piece): boolean =>
      inner.element === own?.element && piece.kind === 'block' && piece.element.localName === inner.element.localName;
    const before = block.pieces.slice(0, block.pieces.indexOf(inner)).filter((piece) => !isSibling(piece));
    return [
      ...label,
      ...phrasesIn(before, distance, 'words').filter((each) => row.kind === 'row' || isOfHeading(each)),
    ];
  };
  const phrases = own ? rows.slice(rows.indexOf(own)).reverse().flatMap(phrasesOf) : [];
  return phrases.filter(({ text }) => comparable(text) !== comparable(control.name));
}

/**
 * `phrases` are those around the element. Where it has no namesake they may stop short of its card's edge, so of several
 * texts only one has to be among them, and the others may be anywhere in its row.
 */
export function fitOf(placed: Placed, phrases: readonly Phrase[], texts: readonly string[]): Fit | undefined {
  const fit = fitInOrder(phrases, texts);
  if (fit || texts.length < 2 || !texts.some((text) => fitInOrder(phrases, [text]))) return fit;
  return fitInOrder(phrasesOfRow(placed), texts);
}

/** A phrase as a target has it: without a price at its end, and cut if it is long. */
export function lastingTextOf({ text }: Pick<Phrase, 'text'>): string {
  if (text.length > LONGEST_PHRASE.inSeries)
    return `${text
      .slice(0, SHORTEST_START + 1)
      .toWellFormed()
      .replace(/\ufffd$/, '')}…`;
  return text.replace(PRICE_AT_END, '') || text;
}

/** A phrase is matched whole, or but for its price, so that "Report" is never "Report (copy)". */
function fitInOrder(phrases: readonly Phrase[], texts: readonly string[]): Fit | undefined {
  const wanted = texts.map(comparable);
  const shown = phrases.map(({ text }) => comparable(text));
  const isWhole = (phrase: string, text: string): boolean => phrase === text;
  const isPart = (phrase: string, text: string): boolean => {
    // An ellipsis is three dots in a comparable text.
    if (text.length > SHORTEST_START && text.endsWith('...')) return phrase.startsWith(text.slice(0, -3).trimEnd());
    return phrase === text || (phrase.startsWith(text) && comparable(phrase.replace(PRICE_AT_END, '')) === text);
  };
  for (const quality of ['whole', 'part'] as const) {
    const isIt = quality === 'whole' ? isWhole : isPart;
    const distances: number[] = [];
    for (const [index, { distance }] of phrases.entries()) {
      const text = wanted[distances.length];
      if (text !== undefined && isIt(shown[index] as string, text)) distances.push(distance);
    }
    if (distances.length === texts.length) return { quality, distance: Math.max(...distances) };
  }
  return undefined;
}

/** Without the rows inside it, and with what the page has put into its other fields. */
function piecesOfRow(pieces: readonly Piece[], control: Control): Piece[] {
  return pieces.flatMap((piece): Piece | Piece[] => {
    if (piece.kind !== 'block') return piece;
    if (piece.shape === 'row' || piece.shape === 'item') return [];
    const text = piece.element === control.element ? '' : presetValueOf(piece.element);
    return {
      ...piece,
      pieces: text ? [{ kind: 'words', text, keepsLines: false }] : piecesOfRow(piece.pieces, control),
    };
  });
}

/**
 * From the phrase that is likeliest to last, to the least. A row or a card goes by its heading or its first words, which
 * name it. Anything else goes by what is nearest, since what is far off has the least to do with it.
 */
export function byMerit(phrases: readonly Phrase[], isOneOfASeries: boolean): string[] {
  const isNumber = ({ text }: Phrase): number => Number(!NAMING.test(text));
  const longest = LONGEST_PHRASE[isOneOfASeries ? 'inSeries' : 'other'];
  const remoteness = ({ distance, kind }: Phrase): number => (isOneOfASeries ? 0 : distance) - REACH[kind];
  return phrases
    .filter(({ text }) => text.length <= longest && /[\p{L}\p{N}]/u.test(text))
    .sort((a, b) => isNumber(a) - isNumber(b) || remoteness(a) - remoteness(b))
    .map(({ text }) => text);
}

/** A series shows where each of its members ends. One that is alone ends with its row, or with the first words for it. */
function ownPhrases({ control, around }: Placed, isShared: (block: Block) => boolean, isAlone: boolean): Phrase[] {
  const name = comparable(control.name);
  const [own, ...outer] = around.toReversed();
  let phrases: Phrase[] = [];
  let branch = own as Block;
  let hasEnded = false;
  for (const [distance, block] of outer.entries()) {
    const isInRow = outer.slice(distance).some(({ shape }) => shape === 'row' || shape === 'item');
    const isAnother = (piece: Piece): boolean =>
      phrases.length > 0 && isAnotherOfItsKind(piece, branch, isAlone && !isInRow);
    const phrasesOf = (pieces: readonly Piece[]): Phrase[] => {
      const itsOwn = pieces.filter((piece) => !isAnother(piece));
      return phrasesIn(itsOwn, distance, 'words').filter(({ text }) => comparable(text) !== name);
    };
    const [before, after] = sectionAround(block.pieces, block.pieces.indexOf(branch));
    const heading = phrasesOf(before.filter(isHeading).slice(-1));
    if (isShared(block)) return [...phrases, ...heading];
    const label = phraseOf(block.element.getAttribute('aria-label') ?? '', { kind: 'label', distance });
    hasEnded ||= isAlone && [...before, ...after].some(isAnother);
    if (!hasEnded) phrases = [...label, ...phrasesOf(before), ...phrases, ...phrasesOf(after)];
    else if (phrases.some(isOfHeading)) phrases = [...label, ...heading, ...phrases];
    // A card's heading may be wrapped, in a part of the card that is further out than the first words.
    else phrases = [...label, ...phrasesOf(before).filter(isOfHeading).slice(-1), ...phrases];
    const isNamed = !isInRow && phrases.some((phrase) => isNaming(phrase, control));
    hasEnded ||= isAlone && (isRow(block) ? phrases.length > 0 : isNamed);
    branch = block;
  }
  return phrases;
}

/** What comes before a piece and after it. Where headings of one level divide the pieces, only its own part. */
function sectionAround(pieces: readonly Piece[], place: number): [Piece[], Piece[]] {
  const [before, after] = [pieces.slice(0, place), pieces.slice(place + 1)];
  const own = before.findLast(isHeading);
  const isPeer = (piece: Piece): boolean => isHeading(piece) && piece.element.localName === own?.element.localName;
  const start = own && before.find(isPeer) !== own ? before.indexOf(own) : 0;
  const end = after.findIndex(isPeer);
  return [before.slice(start), end < 0 ? after : after.slice(0, end)];
}

/** The next row is about something else, even where it lacks the button. With no namesake to go by, cards count too. */
function isAnotherOfItsKind(piece: Piece, branch: Block, cardsCount: boolean): boolean {
  const { element, shape } = branch;
  if (piece.kind !== 'block' || piece.shape !== shape || piece.element.localName !== element.localName) return false;
  const classes = element.getAttribute('class');
  return isRow(branch) || (cardsCount && Boolean(classes) && piece.element.getAttribute('class') === classes);
}

function isRow({ shape, element }: Block): boolean {
  return shape === 'row' || shape === 'item' || element.localName === 'article';
}

function isHeading(piece: Piece): piece is Block {
  return piece.kind === 'block' && (piece.shape === 'heading' || piece.element.localName === 'legend');
}

function isOfHeading({ kind }: Phrase): boolean {
  return kind === 'heading';
}

/** The controls beside it are further things to do. A link beside a button is a title. */
function isNaming({ text, role, kind }: Phrase, control: Control): boolean {
  return NAMING.test(text) && (!role || kind === 'heading' || (role === 'link' && control.role !== 'link'));
}

function phraseOf(text: string, facts: Omit<Phrase, 'text'>): Phrase[] {
  return oneLine(text) ? [{ ...facts, text: oneLine(text) }] : [];
}

function phrasesIn(pieces: readonly Piece[], distance: number, kind: Phrase['kind']): Phrase[] {
  return withWholeSentences(pieces).flatMap((piece) => {
    if (piece.kind === 'frame') return [];
    if (piece.kind === 'control') return phraseOf(piece.name, { kind, distance, role: piece.role });
    if (piece.kind !== 'block') return phraseOf(piece.text, { kind, distance });
    const [first] = piece.pieces;
    // What has been typed or chosen is this visit's, and may be private.
    const inner = first?.kind === 'control' && showsValue(first) ? [first] : piece.pieces;
    return phrasesIn(inner, distance, isHeading(piece) ? 'heading' : kind);
  });
}

/** A framework splits one sentence into several nodes. */
function withWholeSentences(pieces: readonly Piece[]): Piece[] {
  const whole: Piece[] = [];
  for (const piece of pieces) {
    const isEmphasis = piece.kind === 'block' && piece.shape === 'inline' && EMPHASIS.test(piece.element.localName);
    const parts = isEmphasis && piece.pieces.every(({ kind }) => kind === 'words') ? piece.pieces : [piece];
    for (const part of parts) {
      const last = whole.at(-1);
      if (part.kind === 'words' && last?.kind === 'words')
        whole.splice(-1, 1, { ...last, text: last.text + part.text });
      else whole.push(part);
    }
  }
  return whole;
}
