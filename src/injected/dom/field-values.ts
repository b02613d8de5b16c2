// Reads the value of a field, and judges whether that is the one which a step gave it.
import { MAX_EDITOR_TEXT_LENGTH } from '../page-objects/editor-model.js';
import { isPasswordField } from '../password-field.js';
import { contentOfEditor } from './editor-content.js';
import { editorOfInput } from './editor-parts.js';
import { selfAndAncestors } from './elements.js';
import { TEXT_FIELD } from './fields.js';
import { isBlank, isSameValue, squeeze } from './same-value.js';
import { normalizeName, normalizeWhitespace, quoteAndClip, stripInvisible } from './text.js';

const QUOTED_LENGTH = 100;
/** How many ancestors of a field are searched for its chips, or for the other boxes of a code. */
const GROUP_DEPTH = 3;
/** An ancestor with more elements than this is a part of the page, and no longer the field's own group. */
const MAX_GROUP_ELEMENTS = 500;

/** A field's value, with `\n` for line ends. Nothing for a code editor whose text can't be reached. */
export function contentOf(field: Element): string | undefined {
  const editor = editorOfInput(field);
  if (editor) return contentOfEditor(editor)?.text;
  if (field instanceof HTMLSelectElement) return [...field.selectedOptions].map(({ label }) => label).join('\n');
  if (field.matches(TEXT_FIELD)) return (field as HTMLInputElement).value;
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's lines are elements
  return (field as HTMLElement).innerText.replace(/\ufeff/g, '').trim();
}

/** The start of a field's value for a message, in quotes. Empty if there is none, and nothing for a password. */
export function quoteValue(field: Element, value: string): string | undefined {
  if (!value.trim()) return '';
  return isPasswordField(field)
    ? undefined
    : quoteAndClip(stripInvisible(value.slice(0, 2 * QUOTED_LENGTH)), QUOTED_LENGTH);
}

/** Whether a field whose value is `now` holds `given`, perhaps formatted, as chips, or spread over several boxes. */
export function holdsValue(field: Element, given: string, now: string): boolean {
  if (now === given) return true;
  if (editorOfInput(field)) return now === stripInvisible(given.slice(0, MAX_EDITOR_TEXT_LENGTH));
  if (field instanceof HTMLTextAreaElement && given.includes('\n')) return now.trim() === given.trim();
  if (!(field instanceof HTMLInputElement))
    return normalizeWhitespace(now) === normalizeWhitespace(given) || isInChips(field, given, now);
  if (isPasswordField(field)) return isSpreadOverBoxes(field, given);
  return (
    (given.trim() ? isSameValue(given, now) : isBlank(now)) ||
    isSpreadOverBoxes(field, given) ||
    isInChips(field, given, now)
  );
}

/** Whether the text that a step added is in a field whose value is `now`. */
export function holdsAddedText(field: Element, added: string, now: string): boolean {
  const bare = (text: string): string => squeeze(text).replace(/[^\p{L}\p{N}]/gu, '');
  const isMasked = field instanceof HTMLInputElement && bare(added) !== '' && bare(now).includes(bare(added));
  return isMasked || normalizeWhitespace(now).includes(normalizeWhitespace(added)) || holdsValue(field, added, now);
}

/** Whether the field and those that follow it spell the value, as the boxes of a one-time code do. */
function isSpreadOverBoxes(field: HTMLInputElement, given: string): boolean {
  if (!field.value || !squeeze(given).startsWith(squeeze(field.value))) return false;
  return groupsAround(field).some((group) => {
    const boxes = [...group.querySelectorAll<HTMLInputElement>(TEXT_FIELD)];
    let joined = '';
    return boxes.slice(boxes.indexOf(field)).some(({ value }, index) => {
      joined += value;
      return index > 0 && isSameValue(given, joined);
    });
  });
}

/** Whether each item of the value that has left the field is the whole text of an element beside it, as a tag or a recipient is. */
function isInChips(field: Element, given: string, now: string): boolean {
  const items = given
    .split(/[,;\n]/)
    .map(normalizeName)
    .filter(Boolean);
  if (!items.length || !squeeze(given).endsWith(squeeze(now))) return false;
  const group = groupsAround(field).at(-1);
  const texts = new Set([normalizeName(now)]);
  for (const each of group?.querySelectorAll('*') ?? []) {
    if (field.contains(each) || each.closest('option, [role=option], [role=alert]') || !each.checkVisibility())
      continue;
    for (const node of each.childNodes)
      if (node instanceof Text) texts.add(normalizeName(node.data.replace(/[×✕✖]|[,;]\s*$/g, '')));
  }
  const isShown = (item: string): boolean => texts.has(item) || item.split(' ').every((word) => texts.has(word));
  return texts.has(normalizeName(given)) || items.every(isShown);
}

function groupsAround(field: Element): Element[] {
  return selfAndAncestors(field)
    .slice(1, 1 + GROUP_DEPTH)
    .filter((group) => Element.prototype.getElementsByTagName.call(group, '*').length <= MAX_GROUP_ELEMENTS);
}
