// Compares a reading with Chromium's own account of the same page. It shares no code with src/, so that a fault there
// is not made a second time here.
import { captureDocument } from './second-opinion/capture.js';
import { MEANT_DIFFERENCES } from './second-opinion/meant-differences.js';
import { parseReading, readAllParts } from './second-opinion/reading.js';
import { lineageOf, sightOfBox } from './second-opinion/sight.js';
import { isNumber, nodesFrom, runsFrom, spell, spellingsOf, wordsIn, wordsOf } from './second-opinion/words.js';

export { readAllParts };

/** Chromium's roles of controls, each with the roles that a reading may have for it, where they are others. */
const CONTROL_ROLES = {
  ...Object.fromEntries(
    'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option treeitem slider spinbutton textbox searchbox combobox'
      .split(' ')
      .map((role) => [role, [role]]),
  ),
  DisclosureTriangle: ['button'],
  DisclosureTriangleGrouped: ['button'],
  ColorWell: ['button'],
  Date: ['textbox'],
  DateTime: ['textbox'],
  InputTime: ['textbox'],
};

/** What Chromium has laid out in a Puppeteer frame and the frames in it: its `nodes`, `words` and usable `controls`. */
export async function viewOf(frame) {
  const nodes = nodesFrom(await captureDocument(frame));
  const controls = nodes.filter(
    (node) => node.ax && !node.ax.ignoredFor && node.ax.role in CONTROL_ROLES && sightOfBox(node) === 'seen',
  );
  return { nodes, controls, words: wordsOf(nodes) };
}

/** Views a frame between two readings of it, and gives nothing if they differ: then the page has not come to rest. */
export async function readAtRest(frame, read) {
  const [reading, view] = [await readAllParts(read), await viewOf(frame)];
  return reading === (await readAllParts(read)) ? { view, reading } : undefined;
}

/** A sentence for each difference between a view and a reading that is not meant. */
export function differencesBetween(view, text) {
  const reading = parseReading(
    text,
    MEANT_DIFFERENCES.flatMap(({ notes = [] }) => notes),
  );
  const unmeant = (kind, found) => {
    const excuses = MEANT_DIFFERENCES.flatMap((meant) => meant[kind]?.(view, text) ?? []);
    return found.filter((each) => !excuses.some((isExcused) => isExcused(each)));
  };
  const seen = view.words.filter(({ sight }) => sight === 'seen');
  const extra = unmeant('extraWord', extraWords(view, reading));
  const numbers = new Set(view.words.filter(({ sight }) => sight !== 'hidden').map((word) => word.text));
  const isJoined = ({ text }) =>
    isNumber(text) && [...text].some((_, at) => numbers.has(text.slice(0, at)) && numbers.has(text.slice(at)));
  return [
    ...missingWords(unmeant('missingWord', seen), reading).map(
      ({ text, node }) => `Missing word "${text}" in ${pathOf(node)}`,
    ),
    ...missingControls(unmeant('missingControl', view.controls), reading).map(
      (node) => `Missing ${node.ax.role} "${node.ax.name}" at ${pathOf(node)}`,
    ),
    ...extra.map(
      (word) => `${isJoined(word) ? 'Joined numbers' : 'Hidden word'} "${word.text}" in: ${word.line.slice(0, 200)}`,
    ),
  ];
}

function pathOf(node) {
  const named = ({ tag, attributes }) => tag + (attributes.class ? `.${attributes.class.split(' ')[0]}` : '');
  return lineageOf(node).slice(0, 4).map(named).reverse().join(' > ');
}

/** A word has to be in the reading as many times as it is seen. */
function missingWords(seen, reading) {
  const counts = new Map();
  for (const { text } of reading.words) counts.set(text, (counts.get(text) ?? 0) + 1);
  const found = new Set();
  const place = (word) => {
    if (!word || found.has(word)) return;
    const run = runsFrom(word).findLast((each) => counts.get(spell(each)));
    if (run) counts.set(spell(run), counts.get(spell(run)) - 1);
    for (const each of run ?? []) found.add(each);
    place((run?.at(-1) ?? word).next);
  };
  const wanted = new Set(seen);
  const firstOf = (word) => (word.previous ? firstOf(word.previous) : word);
  for (const first of new Set(seen.map(firstOf))) place(first);
  return [...wanted].filter((word) => !found.has(word));
}

function extraWords(view, reading) {
  const spellings = spellingsOf(view.words, 'seen');
  return reading.words.filter(({ text }) => !spellings.has(text));
}

/** Each control needs one of its own in the reading. Two ways to compute a name differ in details, so the best matches go first. */
function missingControls(controls, reading) {
  const left = new Set(reading.controls);
  const matches = [
    (name, { words }) => name.join('') === words.join(''),
    (name, { words }) => name.length && words.join('').includes(name.join('')),
    (name, { words }) => !name.length || name.some((word) => words.includes(word)),
  ];
  const isLeftOver = (isMatch) => (node) => {
    const { ax, attributes } = node;
    // Chromium names a file input by its own button, and counts an `<a>` with a listener and no address as a link.
    const name = attributes.type === 'file' && /^Choose Files?$/.test(ax.name) ? [] : wordsIn(ax.name);
    const roles = ax.role === 'link' && !('href' in attributes) ? ['link', 'generic'] : CONTROL_ROLES[ax.role];
    return !left.delete([...left].find((control) => roles.includes(control.role) && isMatch(name, control)));
  };
  return matches.reduce((missing, isMatch) => missing.filter(isLeftOver(isMatch)), controls);
}
