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
}

/** An editor's text and problems up to their limits, and how many characters and problems there are in all. */
export interface EditorContent {
  text: string;
  length: number;
  problems: EditorProblem[];
  problemCount: number;
}
