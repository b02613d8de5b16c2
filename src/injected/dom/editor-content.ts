// Gets and changes a code editor's whole text, and gets a jQuery UI slider's value, which only the page's own world has.

import { isObject } from '../../util/json.js';
import { truncate } from '../../util/text.js';
import { askMainWorld } from '../page-objects/channel.js';
import {
  type EditorCommand,
  type EditorContent,
  MAX_EDITOR_PROBLEMS,
  MAX_EDITOR_TEXT_LENGTH,
} from '../page-objects/editor-model.js';
import { commandEditor, readEditor } from '../page-objects/editors.js';
import { type CodeEditor, editorAt, SLIDER_ROOT } from './editor-parts.js';
import { setDefaults } from './element-internals.js';
import { normalizeWhitespace, stripInvisible } from './text.js';

/** The characters of an error or warning in an editor. */
export const MAX_EDITOR_MESSAGE_LENGTH = 300;

/** The key by which the page's own world knows each editor's root. */
const keys = new WeakMap<Element, number>();
let nextKey = 0;
let newRoots: Element[] = [];

/** Returns whether any of these elements is the root of an editor that the page's own world has not been given. */
export function findNewEditors(elements: Element[]): boolean {
  newRoots = elements.filter((root) => (editorAt(root) || isSlider(root)) && !keys.has(root));
  return newRoots.length > 0;
}

/** See `InspectedScript`. */
export function takeNewEditors(): Element[] {
  for (const root of newRoots) {
    if (isSlider(root)) describeHandles(root, nextKey);
    keys.set(root, nextKey++);
  }
  return newRoots.splice(0);
}

function isSlider(element: Element): boolean {
  return element instanceof HTMLDivElement && element.matches(SLIDER_ROOT);
}

/** Gives a slider's handles, in this world only, the ARIA attributes that the page has not given them. */
function describeHandles(root: Element, key: number): void {
  for (const [index, handle] of root.querySelectorAll(':scope > .ui-slider-handle').entries()) {
    setDefaults(handle, () => {
      const reply = askMainWorld('readSlider', key, index);
      const values = Object.entries(isObject(reply) ? reply : {}).filter(
        ([name, value]) => /^value(now|min|max)$/.test(name) && typeof value === 'number',
      );
      return { ...Object.fromEntries(values.map(([name, value]) => [name, `${value}`])), role: 'slider' };
    });
  }
}

/** The editor's current content, within its limits and without control characters. Nothing if it can't be reached. */
export function contentOfEditor({ root }: CodeEditor): EditorContent | undefined {
  const key = keys.get(root);
  // Without a debugger, this script is in the page's own world itself.
  const claimed = key === undefined ? readEditor(root) : askMainWorld('readEditor', key);
  if (!isObject(claimed) || typeof claimed.text !== 'string') return undefined;
  const countOf = (value: unknown): number => (Number.isSafeInteger(value) ? (value as number) : 0);
  const lineOf = (value: unknown): string =>
    typeof value === 'string' ? truncate(normalizeWhitespace(value), MAX_EDITOR_MESSAGE_LENGTH) : '';
  const problems = Array.isArray(claimed.problems) ? claimed.problems.filter(isObject) : [];
  return {
    text: stripInvisible(claimed.text.slice(0, MAX_EDITOR_TEXT_LENGTH)),
    length: Math.max(countOf(claimed.length), claimed.text.length),
    problems: problems.slice(0, MAX_EDITOR_PROBLEMS).map(({ line, severity, message }) => ({
      line: countOf(line),
      severity: lineOf(severity),
      message: lineOf(message),
    })),
    problemCount: countOf(claimed.problemCount),
  };
}

/** Runs a command in an editor. Returns whether it ran, which it does not in a read-only editor, or nothing if that can't be reached. */
export function runEditorCommand({ root }: CodeEditor, command: EditorCommand): boolean | undefined {
  const key = keys.get(root);
  const claimed = key === undefined ? commandEditor(root, command) : askMainWorld('commandEditor', key, command);
  return typeof claimed === 'boolean' ? claimed : undefined;
}
