// Reaches the object behind a code editor's root element. That works only in the page's own world.
import { attempt } from '../../util/ignore.js';
import type { Untyped } from '../registry/dialects.js';
import {
  type EditorCommand,
  type EditorContent,
  type EditorModel,
  type EditorProblem,
  MAX_EDITOR_PROBLEMS,
  MAX_EDITOR_TEXT_LENGTH,
} from './editor-model.js';
import { monacoModelOf } from './monaco.js';

/** The content of the editor with this root element. Nothing if its object can't be reached. */
export function readEditor(root: Element): EditorContent | undefined {
  return attempt(() => {
    const model = modelOf(root);
    if (!model) return undefined;
    const text = model.text();
    const problems = (attempt(model.problems) ?? []).toSorted((a, b) => a.line - b.line);
    return {
      text: text.slice(0, MAX_EDITOR_TEXT_LENGTH),
      length: text.length,
      problems: problems.slice(0, MAX_EDITOR_PROBLEMS),
      problemCount: problems.length,
    };
  });
}

/** Runs a command, unless the editor is read-only. Returns whether it ran, or nothing if the editor can't be reached. */
export function commandEditor(root: Element, command: EditorCommand): boolean | undefined {
  const model = attempt(() => modelOf(root));
  if (!model) return undefined;
  if (model.isReadOnly()) return false;
  // A listener of the page may throw after the edit, which must not then be made again in another way.
  attempt(() => {
    if (command.do === 'replace') model.replaceText(command.text);
    if (command.do !== 'check') model.moveCaretToEnd();
  });
  return true;
}

function modelOf(root: Element): EditorModel | undefined {
  return codeMirror6ModelOf(root) ?? codeMirror5ModelOf(root) ?? aceModelOf(root) ?? monacoModelOf(root);
}

function codeMirror6ModelOf(root: Element): EditorModel | undefined {
  // This is what `EditorView.findFromDOM` does. Older releases have `cmView`.
  const content: Untyped = root.querySelector(':scope > .cm-scroller > .cm-content');
  const view = content?.cmTile?.root?.view ?? content?.cmView?.view;
  if (!view) return undefined;
  const problems = (): EditorProblem[] => {
    const { doc, values } = view.state;
    // The lint extension's state field can't be named without its module, so it is recognized by its shape.
    const marks = values.find((value: Untyped) => value?.diagnostics?.between)?.diagnostics;
    const lines = new Map<Untyped, number>();
    marks?.between(0, doc.length, (from: number, _to: number, { spec }: Untyped) => {
      for (const each of spec.diagnostics ?? [spec.diagnostic])
        if (!lines.has(each)) lines.set(each, doc.lineAt(from).number);
    });
    return [...lines].map(([{ severity, message }, line]) => ({ line, severity, message }));
  };
  return {
    text: () => view.state.doc.toString(),
    problems,
    isReadOnly: () => view.state.readOnly || !content.isContentEditable,
    replaceText: (text) =>
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: text.replaceAll('\n', view.state.lineBreak) },
        userEvent: 'input.paste',
      }),
    moveCaretToEnd: () => view.dispatch({ selection: { anchor: view.state.doc.length }, scrollIntoView: true }),
  };
}

function codeMirror5ModelOf({ CodeMirror: editor }: Untyped): EditorModel | undefined {
  const problemOf = ({ __annotation: { from, severity, message } }: Untyped): EditorProblem => ({
    line: from.line + 1,
    severity: severity ?? 'error',
    message,
  });
  if (!editor) return undefined;
  // A position without a column is the end of its line.
  const end = (): object => ({ line: editor.lastLine() });
  return {
    text: () => editor.getValue(),
    problems: () => (editor.state.lint?.marked ?? []).map(problemOf),
    isReadOnly: () => Boolean(editor.getOption('readOnly')),
    replaceText: (text) => editor.replaceRange(text.split('\n'), { line: editor.firstLine(), ch: 0 }, end(), 'paste'),
    moveCaretToEnd: () => editor.setCursor(end()),
  };
}

function aceModelOf({ env }: Untyped): EditorModel | undefined {
  const editor = env?.editor;
  const problemOf = ({ row, type, text }: Untyped): EditorProblem => ({ line: row + 1, severity: type, message: text });
  if (!editor) return undefined;
  return {
    text: () => editor.getValue(),
    problems: () => editor.session.getAnnotations().map(problemOf),
    isReadOnly: () => Boolean(editor.getReadOnly()),
    replaceText: (text) => editor.setValue(text, 1),
    moveCaretToEnd() {
      editor.navigateFileEnd();
      editor.renderer.scrollCursorIntoView();
    },
  };
}
