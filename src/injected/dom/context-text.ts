// Finds the text that distinguishes an element from others with the same name: that of its row, card, dialog or
// section.
import { isValueRole, type SnapshotControl } from './controls.js';
import { EMPHASIS_TAG } from './dom-text.js';
import { presetValueOf } from './fields.js';
import { enclosingRows, hasSiblingRows, type Row } from './rows.js';
import { resolveMarks } from './snapshot/marks.js';
import type { SnapshotBlock, SnapshotNode } from './snapshot/nodes.js';
import { normalizeName, normalizeWhitespace } from './text.js';

/** A control of a snapshot, with the blocks that enclose it. */
export interface ControlInContext {
  control: SnapshotControl;
  /** The enclosing blocks, outermost first. The control's own block is last. */
  blocks: SnapshotBlock[];
}

/** A piece of text near a control, which a target's `in` or `near` can quote. */
export interface ContextPhrase {
  text: string;
  /** The text as a reading shows it, where that differs. A target may quote either. */
  shown?: string;
  kind: keyof typeof DISTANCE_BONUS;
  /** How many blocks outwards from the control the phrase is. */
  distance: number;
  /** The role of the control whose name the phrase is, if it is a name. */
  role?: string;
}

/**
 * The longest phrase to use in a generated target. In a list it is longer, because products often differ only in long
 * names.
 */
const MAX_PHRASE_LENGTH = { inSeries: 300, other: 80 };
/**
 * How many blocks further out a kind of phrase may be and still win. A region's label is the most stable, plain text
 * the least.
 */
const DISTANCE_BONUS = { label: 8.5, heading: 2.5, words: 0 };
const PRICE_AT_END = /[\s,:|·•–—(-]{1,3}(\p{Sc} ?\d[\d.,]*|\d[\d.,]* ?\p{Sc})\)?$/u;
/** Matches words or an order number, but not a price, a quantity or a row number. */
const IDENTIFYING_TEXT = /\p{L}|^#?\d{3,}$/u;
/** A target's text that is longer than this and ends in "…" matches as a prefix. */
const MIN_PREFIX_LENGTH = 150;
/** How many nodes at the start of an outer row, and how many just before a control's own row, can say where it is. */
const MAX_LEADING_NODES = 100;

/** How well a target's texts match an element's context, and how many blocks outwards the furthest of them is. */
export interface ContextMatch {
  quality: 'whole' | 'part';
  distance: number;
}

/** Where a node is among those of its block, and the last heading before it. */
interface NodePosition {
  index: number;
  heading?: SnapshotBlock;
}

// Every control of a list asks about the same outer blocks. Snapshots do not change, so the answers are kept with them.
const positions = new WeakMap<SnapshotBlock, Map<SnapshotNode, NodePosition>>();
const leadingPhrases = new WeakMap<SnapshotBlock, ContextPhrase[]>();
const phrasesOfNamesakes = new WeakMap<readonly ControlInContext[], ContextPhrase[][]>();

/** The context phrases of each of several controls with the same name, in the same order. */
export function contextPhrasesOf(sameNamed: readonly ControlInContext[]): ContextPhrase[][] {
  const known = phrasesOfNamesakes.get(sameNamed);
  if (known) return known;
  const counts = new Map<SnapshotBlock, number>();
  for (const block of sameNamed.flatMap(({ blocks }) => blocks)) counts.set(block, (counts.get(block) ?? 0) + 1);
  const inSeries = areInRepeatedList(sameNamed);
  const all = sameNamed.map((each, index) => ownPhrases(each, (block) => counts.get(block) !== 1, !inSeries[index]));
  phrasesOfNamesakes.set(sameNamed, all);
  return all;
}

function positionIn(block: SnapshotBlock, node: SnapshotNode): NodePosition {
  let known = positions.get(block);
  if (!known) {
    known = new Map();
    let heading: SnapshotBlock | undefined;
    for (const [index, each] of block.nodes.entries()) {
      known.set(each, { index, heading });
      if (isHeading(each)) heading = each;
    }
    positions.set(block, known);
  }
  return known.get(node) ?? { index: 0 };
}

/** The phrases of an outer row that come before `inner`. If that is the control's own row, its siblings are left out. */
function phrasesBefore(block: SnapshotBlock, inner: SnapshotBlock, isOwnRow: boolean): ContextPhrase[] {
  const known = isOwnRow ? undefined : leadingPhrases.get(inner);
  if (known) return known;
  const { index } = positionIn(block, inner);
  const head = block.nodes.slice(0, Math.min(index, MAX_LEADING_NODES));
  const tail = block.nodes.slice(Math.max(head.length, index - MAX_LEADING_NODES), index);
  const isSibling = (node: SnapshotNode): boolean =>
    isOwnRow && node.kind === 'block' && node.element.localName === inner.element.localName;
  const phrases = phrasesIn(
    [...head, ...tail].filter((node) => !isSibling(node)),
    0,
    'words',
  );
  if (!isOwnRow) leadingPhrases.set(inner, phrases);
  return phrases;
}

/** For each control, whether another with the same name has the same tag path, as the controls of one list do. */
export function areInRepeatedList(sameNamed: readonly ControlInContext[]): boolean[] {
  const paths = sameNamed.map(({ blocks }) => blocks.map(({ element }) => element.localName).join());
  const counts = new Map<string, number>();
  for (const path of paths) counts.set(path, (counts.get(path) ?? 0) + 1);
  return paths.map((path) => counts.get(path) !== 1);
}

/** The leading phrases of the enclosing rows, followed by all phrases of the control's own row or card. */
export function phrasesOfRow({ control, blocks }: ControlInContext): ContextPhrase[] {
  const rows = enclosingRows(blocks.at(-1)?.element ?? control.element).filter(({ kind }) => kind !== 'unwrapped');
  const own = rows.find(({ kind }) => kind === 'row') ?? rows[0];
  const phrasesOf = (row: Row): ContextPhrase[] => {
    const index = blocks.findIndex(({ element }) => element === row.element);
    const [block, inner] = blocks.slice(index);
    if (index < 0 || !block) return [];
    const distance = blocks.length - 2 - index;
    const label = phraseOf(block.element.getAttribute('aria-label') ?? '', { kind: 'label', distance });
    if (row === own) {
      const itsOwn = phrasesIn(nodesOfRow(block.nodes, control), distance, 'words');
      return [...label, ...(itsOwn.some(({ role }) => !role) ? itsOwn : phrasesIn(block.nodes, distance, 'words'))];
    }
    if (!inner || !hasSiblingRows(row)) return [];
    const before = phrasesBefore(block, inner, inner.element === own?.element);
    return [
      ...label,
      ...before.filter((each) => row.kind === 'row' || isOfHeading(each)).map((each) => ({ ...each, distance })),
    ];
  };
  const phrases = own ? rows.slice(rows.indexOf(own)).reverse().flatMap(phrasesOf) : [];
  return phrases.filter(({ text }) => normalizeName(text) !== normalizeName(control.name));
}

/**
 * Matches a target's `in` or `near` texts against an element's context `phrases`. If the element's name is unique,
 * those may not cover its whole card. So only one of several texts has to be among them, and the rest may be anywhere
 * in its row.
 */
export function matchContext(
  inContext: ControlInContext,
  phrases: readonly ContextPhrase[],
  texts: readonly string[],
): ContextMatch | undefined {
  const fit = matchInOrder(phrases, texts);
  if (fit || texts.length < 2 || !texts.some((text) => matchInOrder(phrases, [text]))) return fit;
  return matchInOrder(phrasesOfRow(inContext), texts);
}

/** A phrase as it is written in a generated target: without a trailing price, and shortened if it is long. */
export function stableTextOf({ text }: Pick<ContextPhrase, 'text'>): string {
  if (text.length > MAX_PHRASE_LENGTH.inSeries)
    return `${text
      .slice(0, MIN_PREFIX_LENGTH + 1)
      .toWellFormed()
      .replace(/\ufffd$/, '')}…`;
  return text.replace(PRICE_AT_END, '') || text;
}

/** A phrase must match whole, apart from a trailing price, so that "Report" never matches "Report (copy)". */
function matchInOrder(phrases: readonly ContextPhrase[], texts: readonly string[]): ContextMatch | undefined {
  const wanted = texts.map(normalizeName);
  const shown = phrases.map(({ text, shown }) => [text, ...(shown ? [shown] : [])].map(normalizeName));
  const isWhole = (phrase: string, text: string): boolean => phrase === text;
  const isPart = (phrase: string, text: string): boolean => {
    // `normalizeName` has turned an ellipsis into three dots.
    if (text.length > MIN_PREFIX_LENGTH && text.endsWith('...')) return phrase.startsWith(text.slice(0, -3).trimEnd());
    return phrase === text || (phrase.startsWith(text) && normalizeName(phrase.replace(PRICE_AT_END, '')) === text);
  };
  for (const quality of ['whole', 'part'] as const) {
    const matches = quality === 'whole' ? isWhole : isPart;
    const distances: number[] = [];
    for (const [index, { distance }] of phrases.entries()) {
      const text = wanted[distances.length];
      if (text !== undefined && shown[index]?.some((form) => matches(form, text))) distances.push(distance);
    }
    if (distances.length === texts.length) return { quality, distance: Math.max(...distances) };
  }
  return undefined;
}

/** A row's nodes without nested rows. Its other fields are replaced by the values that the page put into them. */
function nodesOfRow(nodes: readonly SnapshotNode[], control: SnapshotControl): SnapshotNode[] {
  return nodes.flatMap((node): SnapshotNode | SnapshotNode[] => {
    if (node.kind !== 'block') return node;
    if (node.shape === 'row' || node.shape === 'item') return [];
    const text = node.element === control.element ? '' : presetValueOf(node.element);
    return {
      ...node,
      nodes: text ? [{ kind: 'words', text, keepsLines: false }] : nodesOfRow(node.nodes, control),
    };
  });
}

/**
 * Sorts phrases from the most to the least likely to stay the same. In a list, a row's heading or first text wins,
 * because it names the row. Elsewhere the nearest text wins, because distant text is least related.
 */
export function rankPhrases(phrases: readonly ContextPhrase[], isOneOfASeries: boolean): string[] {
  const isNumber = ({ text }: ContextPhrase): number => Number(!IDENTIFYING_TEXT.test(text));
  const longest = MAX_PHRASE_LENGTH[isOneOfASeries ? 'inSeries' : 'other'];
  const remoteness = ({ distance, kind }: ContextPhrase): number =>
    (isOneOfASeries ? 0 : distance) - DISTANCE_BONUS[kind];
  return phrases
    .filter(({ text }) => text.length <= longest && /[\p{L}\p{N}]/u.test(text))
    .sort((a, b) => isNumber(a) - isNumber(b) || remoteness(a) - remoteness(b))
    .map(({ text }) => text);
}

/**
 * The context phrases of one control. In a list, the context ends where the next same-named control's begins. For a
 * unique control it ends with its row, or with the first text that identifies it.
 */
function ownPhrases(
  { control, blocks }: ControlInContext,
  isShared: (block: SnapshotBlock) => boolean,
  isAlone: boolean,
): ContextPhrase[] {
  const name = normalizeName(control.name);
  const [own, ...outer] = blocks.toReversed();
  let phrases: ContextPhrase[] = [];
  let branch = own as SnapshotBlock;
  let hasEnded = false;
  for (const [distance, block] of outer.entries()) {
    const isInRow = outer.slice(distance).some(({ shape }) => shape === 'row' || shape === 'item');
    const isAnother = (node: SnapshotNode): boolean =>
      phrases.length > 0 && isAnotherOfItsKind(node, branch, isAlone && !isInRow);
    const phrasesOf = (nodes: readonly SnapshotNode[]): ContextPhrase[] => {
      const itsOwn = nodes.filter((node) => !isAnother(node));
      return phrasesIn(itsOwn, distance, 'words').filter(({ text }) => normalizeName(text) !== name);
    };
    if (isShared(block)) {
      const { heading } = positionIn(block, branch);
      return [...phrases, ...phrasesOf(heading ? [heading] : [])];
    }
    const [before, after] = sectionAround(block.nodes, block.nodes.indexOf(branch));
    const heading = phrasesOf(before.filter(isHeading).slice(-1));
    const label = phraseOf(block.element.getAttribute('aria-label') ?? '', { kind: 'label', distance });
    hasEnded ||= isAlone && [...before, ...after].some(isAnother);
    if (!hasEnded) phrases = [...label, ...phrasesOf(before), ...phrases, ...phrasesOf(after)];
    else if (phrases.some(isOfHeading)) phrases = [...label, ...heading, ...phrases];
    // A card's heading may be in a wrapper that is further out than the first text.
    else phrases = [...label, ...phrasesOf(before).filter(isOfHeading).slice(-1), ...phrases];
    const isNamed = !isInRow && phrases.some((phrase) => isIdentifying(phrase, control));
    hasEnded ||= isAlone && (isRow(block) ? phrases.length > 0 : isNamed);
    branch = block;
  }
  return phrases;
}

/** The nodes before and after an index. If headings of one level divide the nodes, only those of the same section. */
function sectionAround(nodes: readonly SnapshotNode[], place: number): [SnapshotNode[], SnapshotNode[]] {
  const [before, after] = [nodes.slice(0, place), nodes.slice(place + 1)];
  const own = before.findLast(isHeading);
  const isPeer = (node: SnapshotNode): boolean => isHeading(node) && node.element.localName === own?.element.localName;
  const start = own && before.find(isPeer) !== own ? before.indexOf(own) : 0;
  const end = after.findIndex(isPeer);
  return [before.slice(start), end < 0 ? after : after.slice(0, end)];
}

/**
 * Whether a node is another item, even one that lacks the control. `cardsCount` also counts siblings with the same
 * classes.
 */
function isAnotherOfItsKind(node: SnapshotNode, branch: SnapshotBlock, cardsCount: boolean): boolean {
  const { element, shape } = branch;
  if (node.kind !== 'block' || node.shape !== shape || node.element.localName !== element.localName) return false;
  const classes = element.getAttribute('class');
  return isRow(branch) || (cardsCount && Boolean(classes) && node.element.getAttribute('class') === classes);
}

function isRow({ shape, element }: SnapshotBlock): boolean {
  return shape === 'row' || shape === 'item' || element.localName === 'article';
}

function isHeading(node: SnapshotNode): node is SnapshotBlock {
  return node.kind === 'block' && (node.shape === 'heading' || node.element.localName === 'legend');
}

function isOfHeading({ kind }: ContextPhrase): boolean {
  return kind === 'heading';
}

/**
 * Whether a phrase can identify the control's item. Other controls are only actions, but a link beside a button is a
 * title.
 */
function isIdentifying({ text, role, kind }: ContextPhrase, control: SnapshotControl): boolean {
  return IDENTIFYING_TEXT.test(text) && (!role || kind === 'heading' || (role === 'link' && control.role !== 'link'));
}

function phraseOf(text: string, facts: Omit<ContextPhrase, 'text'>): ContextPhrase[] {
  return normalizeWhitespace(text) ? [{ ...facts, text: normalizeWhitespace(text) }] : [];
}

function phrasesIn(nodes: readonly SnapshotNode[], distance: number, kind: ContextPhrase['kind']): ContextPhrase[] {
  return joinAdjacentText(nodes).flatMap((node) => {
    if (node.kind === 'frame' || node.kind === 'note') return [];
    if (node.kind === 'control') return phraseOf(node.name, { kind, distance, role: node.role, shown: node.shownName });
    if (node.kind === 'words')
      return phraseOf(node.text, { kind, distance, shown: node.shown && resolveMarks(node.shown) });
    if (node.kind !== 'block') return phraseOf(node.text, { kind, distance });
    const [first] = node.nodes;
    // Skip a field's value: it belongs to this visit, and may be private.
    const inner = first?.kind === 'control' && isValueRole(first) ? [first] : node.nodes;
    return phrasesIn(inner, distance, isHeading(node) ? 'heading' : kind);
  });
}

/** Joins adjacent text nodes, because frameworks split one sentence into several. */
function joinAdjacentText(nodes: readonly SnapshotNode[]): SnapshotNode[] {
  const whole: SnapshotNode[] = [];
  for (const node of nodes) {
    const isEmphasis = node.kind === 'block' && node.shape === 'inline' && EMPHASIS_TAG.test(node.element.localName);
    const parts = isEmphasis && node.nodes.every(({ kind }) => kind === 'words') ? node.nodes : [node];
    for (const part of parts) {
      const last = whole.at(-1);
      if (part.kind === 'words' && last?.kind === 'words')
        whole.splice(-1, 1, {
          ...last,
          text: last.text + part.text,
          shown: (last.shown ?? part.shown) && (last.shown ?? last.text) + (part.shown ?? part.text),
        });
      else whole.push(part);
    }
  }
  return whole;
}
