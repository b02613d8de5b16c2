// Reads code editors, which draw only some of their lines.
import { type EditorContent, MAX_EDITOR_TEXT_LENGTH } from '../../page-objects/editor-model.js';
import { accessibleNameOf } from '../controls.js';
import { contentOfEditor } from '../editor-content.js';
import { type CodeEditor, DECORATIONS, editorAt, editorClassOf } from '../editor-parts.js';
import { reduceToDescendant } from '../elements.js';
import { stripInvisible } from '../text.js';
import { gapNote, type SnapshotNode, summarizeNodes } from './nodes.js';

type ReadElement = (element: Element) => SnapshotNode[];

/** The nodes that stand for a code editor, in place of its children. Nothing for any other element. `readElement` reads its widgets. */
export function readCodeEditor(element: Element, readElement: ReadElement): SnapshotNode[] | undefined {
  const name = editorClassOf(element);
  if (!name) return undefined;
  const editor = editorAt(element);
  if (!editor) return DECORATIONS.includes(name) ? [] : undefined;
  // The drawn lines change as the editor scrolls, so they must not identify its control or the row that it is in.
  reduceToDescendant(editor.root, editor.input);
  const content = contentOfEditor(editor);
  const { value, notes } = content ? describeContent(editor, content) : describeDrawnLines(editor);
  const control = {
    kind: 'control',
    element: editor.input,
    role: 'textbox',
    name: nameOf(editor),
    text: '',
    value,
  } as const;
  return [control, ...notes, ...readWidgets(editor, readElement)];
}

interface EditorValue {
  value: string;
  notes: SnapshotNode[];
}

function describeContent({ root }: CodeEditor, { text, length, problems, problemCount }: EditorContent): EditorValue {
  const notes: SnapshotNode[] = problems.map(({ line, severity, message }) => ({
    kind: 'block',
    shape: 'block',
    element: root,
    nodes: [{ kind: 'words', text: `Line ${line}, ${severity || 'note'}: ${message}`, keepsLines: false }],
  }));
  if (problemCount > problems.length)
    notes.push(gapNote(`The editor marks ${problemCount - problems.length} more problems, which are left out.`));
  if (length > MAX_EDITOR_TEXT_LENGTH)
    notes.unshift(
      gapNote(`The editor's value has only the first ${MAX_EDITOR_TEXT_LENGTH} of its ${length} characters.`),
    );
  return { value: text, notes };
}

function describeDrawnLines({ root, library }: CodeEditor): EditorValue {
  // Monaco reuses its elements, so their order in the DOM is not that of the lines.
  const textsOf = (selector: string): string[] =>
    [...root.querySelectorAll(selector)]
      .map((each) => ({ top: each.getBoundingClientRect().top, text: stripInvisible(each.textContent ?? '') }))
      .sort((a, b) => a.top - b.top)
      .map(({ text }) => text.replaceAll('\u00a0', ' '));
  const numbers = textsOf(library.lineNumber).flatMap((text) => /^\s*(\d{1,9})\s*$/.exec(text)?.[1] ?? []);
  const which = numbers.length ? `lines ${numbers[0]} to ${numbers.at(-1)}` : 'the lines in view';
  return {
    value: textsOf(library.line).join('\n').slice(0, MAX_EDITOR_TEXT_LENGTH),
    notes: [
      gapNote(
        `The editor's value has only ${which}, as they are drawn. It may have more, which show as its caret moves.`,
      ),
    ],
  };
}

function nameOf({ root, input }: CodeEditor): string {
  // Ace adds the caret's position to the name, and Monaco a hint for screen readers.
  const own = accessibleNameOf(input).replace(
    /(^|, )Cursor at row \d+$|[;,. ]*Press \S+ for Accessibility Options\.?$/i,
    '',
  );
  // CodeMirror 5 stands after the `<textarea>` that it replaces, which keeps the label.
  const replaced = root.previousElementSibling?.matches('textarea[style*=none]') && root.previousElementSibling;
  const labels = replaced
    ? [...(replaced as HTMLTextAreaElement).labels].map((label) => label.textContent).join(' ')
    : '';
  const name = own || accessibleNameOf(root, labels || (replaced ? replaced.ariaLabel : '') || 'Code editor');
  const side = root.closest('.monaco-diff-editor > .editor')?.className.match(/original|modified/)?.[0];
  return side && !name.toLowerCase().includes(side) ? `${name} (${side})` : name;
}

/** What an editor shows besides its text, such as a search form, suggestions or a tooltip. */
function readWidgets({ root, input, library }: CodeEditor, readElement: ReadElement): SnapshotNode[] {
  const drawing = new Set<Element>([...root.querySelectorAll(library.drawing), input]);
  const containers = new Set<Element>();
  for (const part of drawing)
    for (let outer = part.parentElement; outer && outer !== root && !containers.has(outer); outer = outer.parentElement)
      containers.add(outer);
  const readChildren = (parent: Element): SnapshotNode[] =>
    [...parent.children].flatMap((child) => {
      // A widget can hold another editor. CodeMirror's own input can hold widgets between its lines.
      if (drawing.has(child) && child !== input) return [];
      if (child === input || (containers.has(child) && !editorAt(child))) return readChildren(child);
      const nodes = readElement(child);
      const { text, images, controls, frames } = summarizeNodes(nodes, 1);
      return text || images || controls || frames ? nodes : [];
    });
  return readChildren(root);
}
