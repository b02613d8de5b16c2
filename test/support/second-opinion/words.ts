// The words that a page has laid out, with how each is seen.
import { sightOfBox, sightOfText } from './sight.js';

const WORD = /[\p{L}\p{M}]+|\p{Nd}+|\p{Sc}/gu;
const TYPED_INPUT = /^(text|search|email|url|tel|number|password|submit|button|reset)$/;

/** Runs of letters, runs of digits and currency signs, in lower case, since CSS may change the case. */
export const wordsIn = (text) => text.toLowerCase().match(WORD) ?? [];
export const isNumber = (word) => /^\p{Nd}/u.test(word);

export const nodesFrom = (node) => [node, ...node.children.flatMap(nodesFrom)];

/** Each word has its `text`, `node` and `sight`, and as `next` the word of another node that continues it. */
export function wordsOf(nodes) {
  const words = nodes.flatMap((node) => [...node.texts.flatMap((text) => drawnWords(node, text)), ...fieldWords(node)]);
  const starts = new Map();
  for (const word of words.filter(({ first, sight }) => first && sight !== 'hidden')) {
    const left = Math.round(word.first.left);
    starts.set(left, [...(starts.get(left) ?? []), word]);
  }
  for (const word of words.filter(({ last, sight }) => last && sight !== 'hidden')) {
    const near = [0, 1, -1, 2, 3].flatMap((gap) => starts.get(Math.round(word.last.right) + gap) ?? []);
    word.next = near.find((other) => !other.previous && continues(word, other));
    if (word.next) word.next.previous = word;
  }
  return words;
}

function drawnWords(node, { text, lines }) {
  const sights = lines.map(({ box }) => sightOfText(node, box));
  return [...text.matchAll(WORD)].map(({ 0: word, index }) => {
    const own = lines.filter(({ start, end }) => start < index + word.length && end > index);
    const sight = own.map((line) => sights[lines.indexOf(line)]).find((each) => each !== 'hidden') ?? 'hidden';
    const first = own.find(({ start }) => start === index)?.box;
    const last = own.find(({ end }) => end === index + word.length)?.box;
    return { text: word.toLowerCase(), node, sight, first, last };
  });
}

/** The snapshot has no layout for what is inside a field. */
function fieldWords(node) {
  const { tag, attributes, value } = node;
  let text = '';
  if (tag === 'textarea' || (tag === 'input' && TYPED_INPUT.test(attributes.type ?? 'text')))
    text = value || (attributes.placeholder ?? '');
  if (tag === 'select')
    for (const option of nodesFrom(node).filter(({ isSelected }) => isSelected))
      text += ` ${option.attributes.label ?? option.children.map(({ data }) => data).join('')}`;
  return wordsIn(text).map((word) => ({ text: word, node, sight: sightOfBox(node) }));
}

/** Letters make one word across a small gap, as around a highlight. Digits make one number only if nothing sets them apart. */
function continues(word, other) {
  const [a, b] = [word.last, other.first];
  if (word.node.document !== other.node.document || a === b || isNumber(word.text) !== isNumber(other.text))
    return false;
  if (!isNumber(word.text)) return a.top < b.bottom - 2 && b.top < a.bottom - 2 && b.right > a.right;
  return Math.abs(b.left - a.right) < 1 && Math.abs(a.top - b.top) <= 2 && Math.abs(a.bottom - b.bottom) <= 2;
}

/** The word alone, then with the word that continues it, and so on. */
export function runsFrom(word) {
  return [[word], ...(word.next ? runsFrom(word.next).map((run) => [word, ...run]) : [])];
}

export const spell = (run) => run.map(({ text }) => text).join('');

/** All ways to write the words that have this sight: each alone, and joined to those that it touches. */
export function spellingsOf(words, sight) {
  const runs = words.flatMap(runsFrom).filter((run) => run.some((word) => word.sight === sight));
  return new Set(runs.map(spell));
}
