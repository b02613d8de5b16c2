// Puts many lines into a field at once. The browser's own editing takes quadratic time in the number of lines, and a real
// paste would need the person's clipboard.
import type { ActionabilityError } from '../../core/actionability.js';
import { editorOfInput } from './editor-parts.js';
import { isFocused, textFieldOf } from './fields.js';

const EVENT_OPTIONS = { bubbles: true, composed: true, cancelable: true };

/** See `FieldScript`. */
export function pasteText(target: Element, text: string): boolean | ActionabilityError {
  const field = textFieldOf(target);
  if (!field || !isFocused(field)) return { notActionable: 'changed' };
  const isCode = editorOfInput(field) !== undefined;
  if (field instanceof HTMLTextAreaElement && !isCode) {
    editWithEvents(field, text, () => insertIntoTextArea(field, text));
    return true;
  }
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  // From plain text, ProseMirror drops the empty lines.
  if (field.matches('.ProseMirror')) clipboardData.setData('text/html', text.split('\n').map(paragraphOf).join(''));
  const isLeftToBrowser = field.dispatchEvent(new ClipboardEvent('paste', { ...EVENT_OPTIONS, clipboardData }));
  if (!isLeftToBrowser || !isFocused(field)) return true;
  if (isCode) return false;
  editWithEvents(field, text, () => insertLines(field, text));
  return true;
}

function insertIntoTextArea(field: HTMLTextAreaElement, text: string): void {
  const { selectionStart, selectionEnd, maxLength, textLength } = field;
  const room = maxLength < 0 ? Infinity : maxLength - textLength + selectionEnd - selectionStart;
  const fitting = text.slice(0, Math.max(room, 0)).replace(/[\ud800-\udbff]$/, '');
  field.setRangeText(fitting, selectionStart, selectionEnd, 'end');
}

/** Makes an edit between its two events, unless the page prevents it. */
function editWithEvents(field: Element, data: string, edit: () => void): void {
  const options = { ...EVENT_OPTIONS, inputType: 'insertFromPaste', data };
  if (!field.dispatchEvent(new InputEvent('beforeinput', options))) return;
  edit();
  field.dispatchEvent(new InputEvent('input', { ...options, cancelable: false }));
}

function insertLines(field: HTMLElement, text: string): void {
  const selection = getSelection();
  if (!selection?.rangeCount) return;
  const lines = new DocumentFragment();
  if (getComputedStyle(field).whiteSpace.match(/^(pre|pre-wrap|break-spaces)$/)) lines.append(text);
  else
    for (const [index, line] of text.split('\n').entries())
      lines.append(...(index ? [document.createElement('br')] : []), keepSpaces(line));
  const range = selection.getRangeAt(0);
  range.deleteContents();
  range.insertNode(lines);
  selection.collapse(range.endContainer, range.endOffset);
}

/** The attribute marks the HTML as ProseMirror's own, whose spaces it keeps. */
function paragraphOf(line: string, index: number): string {
  const escaped = line.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return `<p${index ? '' : ' data-pm-slice="1 1 []"'}>${escaped}</p>`;
}

/** Replaces the spaces that HTML would collapse, as the browser does for typed ones. */
function keepSpaces(line: string): string {
  return line.replace(/^ | (?= |$)/g, '\u00a0');
}
