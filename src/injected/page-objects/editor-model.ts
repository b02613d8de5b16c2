// What pagewire needs of a code editor, whichever library it is from.

/** The characters of an editor's text that are read. */
export const MAX_EDITOR_TEXT_LENGTH = 1_000_000;
/** The errors and warnings of one editor that a snapshot lists. */
export const MAX_EDITOR_PROBLEMS = 20;

/** An error or warning that an editor marks. Lines count from 1. */
export interface EditorProblem {
  line: number;
  severity: string;
  message: string;
}

/** One editor, through its library's own interface. */
export interface EditorModel {
  text(): string;
  problems(): EditorProblem[];
  isReadOnly(): boolean;
  /** Replaces the whole text as one edit that can be undone, with no indenting and no closing of brackets. */
  replaceText(text: string): void;
  moveCaretToEnd(): void;
}

/** What a step asks of an editor. `check` does nothing, and so only tells whether the editor is read-only. */
export type EditorCommand = { do: 'check' } | { do: 'replace'; text: string } | { do: 'move-to-end' };

/** An editor's text and problems up to their limits, and how many characters and problems there are in all. */
export interface EditorContent {
  text: string;
  length: number;
  problems: EditorProblem[];
  problemCount: number;
}
