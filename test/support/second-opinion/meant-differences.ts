// The only ways in which a reading may differ from what Chromium has laid out.
// An entry has `notes` that are not the page's words, or excuses a `missingWord`, a `missingControl` or an `extraWord`:
// from the view and the reading's text, it makes a test of one such word or control.
import { lineageOf } from './sight.js';
import { nodesFrom, spellingsOf, wordsIn } from './words.js';

/** Excuses a word of the reading if it is in one of these places, and one of these texts has it. */
function among(places, texts) {
  const words = new Set(texts.flatMap((text) => wordsIn(text ?? '')));
  return ({ place, text }) => places.test(place) && words.has(text);
}
const textIn = (node) => nodesFrom(node).map(({ data }) => data);
const isInClass = (node, names) => lineageOf(node).some(({ attributes }) => names.test(attributes.class ?? ''));
const isIn = (node, tag) => lineageOf(node).some((outer) => outer.tag === tag);

/** Chromium computes no name for what is inert or `aria-hidden`, such as the page behind a dialog. There, its sources count. */
function accessibleNamesOf(node) {
  const { ax, box, attributes } = node;
  if (ax && !ax.ignoredFor) return ax.role === 'StaticText' ? [] : [ax.name];
  const lineage = box ? lineageOf(node) : [];
  const isShutOut = (outer) =>
    'inert' in outer.attributes ||
    outer.attributes['aria-hidden'] === 'true' ||
    outer.ax?.ignoredFor?.includes('activeModalDialog');
  if (!lineage.some(isShutOut)) return [];
  const isInName = lineage.some(
    (outer) => /^(a|button|label|summary)$/.test(outer.tag) || /button|switch|link|tab$/.test(outer.attributes.role),
  );
  return [attributes['aria-label'], attributes.title, attributes.alt, isInName ? node.data : ''];
}

export const MEANT_DIFFERENCES = [
  {
    reason: "Notes and headings of pagewire's own say where a part is, or what is not read.",
    notes: [
      /^(A dialog( ".*")? is in front of the page|In front of the page|Behind it):$/,
      /\((To see the images, use|What a canvas, graphic or video shows is not read: see) webmcp_screenshot\.\)/,
      /\(Invisible text has its place here\. It may appear if you scroll to e\d+\.\)/,
      /^\((The page scrolls sideways:|Text in the color of its background) .*\)$/,
      /\(This (table|list) (has|does not say) [^()]*\)/,
      /\((Table|Frame) \d+, (below|from its cell above:)\)/g,
      /\((A frame from http\S+:|End of the frame\.)\)/,
      /^\(The page shows nothing\.\)$/,
    ],
  },
  {
    reason: "A table's notation says which cells are merged, and the states of its rows and cells.",
    notes: [
      /\((merged [↑←]|spans all columns)\)/g,
      /(?<=^\| .*)\((((looks )?sorted( ascending| descending)?|selected|level \d+|expanded|collapsed)(, )?)+\)/g,
    ],
  },
  {
    reason: 'The color of a message is told in a word.',
    notes: [/ \((red|yellow|green)\)/g],
  },
  {
    reason: 'A picture is described by its kind, size and text alternative, which are not drawn.',
    extraWord: () => (word) => word.place === 'picture',
  },
  {
    reason: "A control's accessible name may have words that are for screen readers only.",
    extraWord: ({ nodes }) => among(/name/, nodes.flatMap(accessibleNamesOf)),
  },
  {
    reason: 'A control that shows only an icon is named by its tooltip. For Chromium, the glyph is its name.',
    extraWord: ({ nodes }) =>
      among(
        /name/,
        nodes.map(({ box, attributes }) => box && attributes.title),
      ),
  },
  {
    reason: 'A guess at a name, the name of an icon and a link address come from the markup, and are marked as such.',
    extraWord: () => (word) => /^(guess|icon|url)$/.test(word.place),
  },
  {
    reason: 'A control that is transparent or off the page may show on hover or focus, so it is listed as `unseen`.',
    notes: [/… \d+ more unseen …/g],
    extraWord: () => (word) => word.place !== 'text' && word.control?.states.includes('unseen'),
  },
  {
    reason: 'Text that a box cuts off is read, as a person gets to it by the arrows of a carousel or a "More" button.',
    extraWord: ({ words }) => among(/./, [...spellingsOf(words, 'cut off')]),
  },
  {
    reason: "Text in its background's color is read if another box may set it off, as dropping it is the worse fault.",
    extraWord: ({ words }) => among(/./, [...spellingsOf(words, 'unclear')]),
  },
  {
    reason: 'A list gives its options, which a person sees on opening it, as part of its own control.',
    extraWord: ({ nodes }) =>
      among(
        /options|suggestions/,
        nodes.filter(({ tag }) => tag === 'option').flatMap((node) => [node.attributes.value, ...textIn(node)]),
      ),
    missingControl: () => (node) => node.tag === 'option' && isIn(node, 'select'),
  },
  {
    reason: 'A slider, a date or a color is drawn, and its value is given in the form that a step takes.',
    extraWord: ({ nodes }) =>
      among(
        /value/,
        nodes.flatMap(({ value, ax, attributes: { type } }) =>
          /range|date|time|month|week|color/.test(type) || ax?.role === 'slider' ? [value, ax?.value] : [],
        ),
      ),
  },
  {
    reason: 'A section that looks as if scrolling would bring it in is read, between two notes that say so.',
    notes: [/\((Not shown yet, and may appear on scrolling:|End of that part\.)\)/g],
    extraWord: (_, text) => among(/./, text.match(/(?<=may appear on scrolling:\)).*?(?=\(End of that part)/gs) ?? []),
  },
  {
    reason:
      'A code editor is one field, named "Code editor" if it has no name. Its line numbers are not part of its text.',
    missingWord: () => (word) =>
      isInClass(word.node, /\b(line-numbers|cm-lineNumbers|CodeMirror-linenumber|ace_gutter)\b/),
    extraWord: () => (word) => word.place === 'name' && word.control.words.join(' ') === 'code editor',
  },
  {
    reason: 'A menu item or a tree item and the link or button of the same name in it are one control to a person.',
    missingControl: ({ controls }, text) => {
      const nameOf = ({ ax }) => wordsIn(ax.name).join(' ');
      const isItem = ({ ax }) => /^(menuitem|treeitem)$/.test(ax.role);
      const isPair = (item, inner) =>
        isItem(item) &&
        /^(link|button)$/.test(inner.ax.role) &&
        lineageOf(inner).includes(item) &&
        nameOf(item) === nameOf(inner);
      // The reading keeps one of the two, so only the other is excused.
      const keepsItem = (item) => text.toLowerCase().includes(`${item.ax.role} "${nameOf(item)}"`);
      return (node) =>
        controls.some(
          (other) => (isPair(node, other) && !keepsItem(node)) || (isPair(other, node) && keepsItem(other)),
        );
    },
  },
  {
    reason: 'A password is never read.',
    missingWord: () => (word) => word.node.attributes.type === 'password',
  },
];
