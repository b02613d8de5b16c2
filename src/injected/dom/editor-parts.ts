// Recognizes the elements of code editors: Monaco, CodeMirror 6, CodeMirror 5 and Ace.

/** The selectors of a library's elements, below an editor's root. */
interface EditorLibrary {
  /** Has the focus, and takes the keys. */
  input: string;
  /** Where a person clicks to put the caret into the text. */
  surface: string;
  line: string;
  lineNumber: string;
  /** What draws the text, and what has no meaning apart from it. All else in an editor is read as any other content. */
  drawing: string;
}

/** A code editor in the document. */
export interface CodeEditor {
  library: EditorLibrary;
  root: Element;
  /** The editor's control in a snapshot. */
  input: Element;
  surface: Element;
}

/** By the class of the root element. */
const LIBRARIES: Record<string, EditorLibrary> = {
  'monaco-editor': {
    input: ':scope > .overflow-guard > :is(.native-edit-context, textarea.inputarea)',
    surface: ':scope > .overflow-guard > .editor-scrollable',
    line: '.lines-content > .view-lines > .view-line',
    lineNumber: '.margin-view-overlays .line-numbers',
    drawing: `.lines-content > .view-lines, .view-overlays, .margin, .cursors-layer, .scrollbar, .minimap,
      .decorationsOverviewRuler, .sticky-widget, .view-zones .line-delete, .ime-text-area`,
  },
  'cm-editor': {
    input: ':scope > .cm-scroller > .cm-content',
    surface: ':scope > .cm-scroller > .cm-content',
    line: '.cm-line',
    lineNumber: '.cm-lineNumbers > .cm-gutterElement:not([style*=hidden])',
    drawing: '.cm-gutters, .cm-layer, .cm-announced, .cm-line, .cm-gap',
  },
  CodeMirror: {
    input: ':scope > div > textarea, .CodeMirror-code[contenteditable]',
    surface: ':scope > .CodeMirror-scroll',
    line: '.CodeMirror-code .CodeMirror-line',
    lineNumber: '.CodeMirror-code .CodeMirror-linenumber',
    drawing: `.CodeMirror-line, .CodeMirror-gutter-wrapper, .CodeMirror-gutters, .CodeMirror-measure,
      .CodeMirror-cursors, .CodeMirror-vscrollbar, .CodeMirror-hscrollbar`,
  },
  ace_editor: {
    input: ':scope:not(.ace_autocomplete) > .ace_text-input',
    surface: ':scope > .ace_scroller',
    line: '.ace_text-layer .ace_line',
    lineNumber: '.ace_gutter-cell',
    // The last one measures the font.
    drawing: '.ace_gutter, .ace_layer, .ace_scrollbar, .ace_editor > [style*="visibility: hidden"]',
  },
};
/** The classes of Monaco's handles for resizing and of a comparison's scroll bar, which also occur outside a root. */
export const DECORATIONS = ['monaco-sash', 'diffOverview'];
const EDITOR_CLASS = new RegExp(`(?:^|\\s)(${[...Object.keys(LIBRARIES), ...DECORATIONS].join('|')})(?:\\s|$)`);

const CODE_EDITOR_ROOTS = Object.keys(LIBRARIES)
  .map((name) => `.${name}`)
  .join();
/** Matches a jQuery UI slider. */
export const SLIDER_ROOT = '.ui-slider';
/** Matches the elements that may be the root of a widget whose value only the page's own world has. */
export const WIDGET_ROOTS = `${CODE_EDITOR_ROOTS},${SLIDER_ROOT}`;

/** The class that makes an element an editor's root or a decoration. It is asked of every element of a page. */
export function editorClassOf({ className }: Element): string | undefined {
  return className && typeof className === 'string' ? EDITOR_CLASS.exec(className)?.[1] : undefined;
}

/** The editor whose root this element is. */
export function editorAt(root: Element): CodeEditor | undefined {
  const library = LIBRARIES[editorClassOf(root) ?? ''];
  if (!library) return undefined;
  const [input, surface] = [root.querySelector(library.input), root.querySelector(library.surface)];
  return input && surface ? { library, root, input, surface } : undefined;
}

/** The editor whose keys this element takes. */
export function editorOfInput(element: Element): CodeEditor | undefined {
  const root = Element.prototype.closest.call(element, CODE_EDITOR_ROOTS);
  const editor = root ? editorAt(root) : undefined;
  return editor?.input === element ? editor : undefined;
}

/** The editor whose root, input or drawn text this element is. A widget in an editor, such as its search form, is not. */
export function editorAround(element: Element): CodeEditor | undefined {
  const root = Element.prototype.closest.call(element, CODE_EDITOR_ROOTS);
  const editor = root ? editorAt(root) : undefined;
  if (!editor) return undefined;
  const isPart = [root, editor.input, editor.surface].includes(element) || element.closest(editor.library.line);
  return isPart ? editor : undefined;
}
