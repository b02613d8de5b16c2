// Finds the places in a page's scripts that an error's text names, so that they can be given in the original source.

/** The size of a source map, in bytes. */
export const MAX_SOURCE_MAP_SIZE = 20_000_000;
/** How many scripts' source maps are read for one answer. */
export const MAX_SOURCE_MAPS = 10;
/** How long an answer waits for source maps. */
export const MAX_SOURCE_MAP_MS = 3000;

/** A place in a script or a source file. Both numbers count from 1, as in a stack trace. */
export interface SourcePosition {
  url: string;
  line: number;
  column: number;
}

/** An address with a line and a column, at the end of a line of a stack trace or in parentheses. */
const POSITION = /(?<=[ (])([a-z][\w+.-]*:\/\/\S+?):(\d{1,9}):(\d{1,9})(?=\)|$)/gm;

export function formatPosition({ url, line, column }: SourcePosition): string {
  return `${url}:${line}:${column}`;
}

export function findPositions(text: string): SourcePosition[] {
  return [...text.matchAll(POSITION)].map(([, url = '', line, column]) => ({
    url,
    line: Number(line),
    column: Number(column),
  }));
}

/** `originals` has the text for each position that is replaced, by its `formatPosition`. */
export function replacePositions(text: string, originals: ReadonlyMap<string, string>): string {
  return text.replace(POSITION, (position) => originals.get(position) ?? position);
}
