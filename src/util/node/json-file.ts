import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { PagewireError } from '../../core/errors.js';
import { describeInexactNumber, findInexactNumber, MAX_VALUE_DEPTH } from '../json.js';
import { decodeTextFile, formatFileLocation } from './text-file.js';

/** The keys and indexes that lead to a value in a JSON document. */
export type JsonPath = readonly (string | number)[];

/** A parsed JSON file that can say on which line and column each of its values is. */
export interface JsonFile {
  value: unknown;
  /** `name:line:column` of the value at this path. For a missing value, that of its nearest parent. */
  locationOf(path: JsonPath): string;
  /** Throws if parsing has rounded a number at a path for which `matters` returns true. */
  assertExact(matters: (path: JsonPath) => boolean): void;
}

const SYNTAX_ERRORS: Partial<Record<ReturnType<typeof printParseErrorCode>, string>> = {
  PropertyNameExpected: 'a key in double quotes is missing here, or there is a comma too many',
  ValueExpected: 'a value is missing here, or there is a comma too many',
  ColonExpected: 'a colon is missing here',
  CommaExpected: 'a comma is missing before this',
  CloseBraceExpected: 'a } is missing',
  CloseBracketExpected: 'a ] is missing',
  InvalidCommentToken: 'it has no comments, so remove this one',
  UnexpectedEndOfString: 'this text has no closing quote on its line',
  InvalidEscapeCharacter: 'a backslash in this text has to be written twice',
  InvalidCharacter: 'a tab or control character in this text has to be escaped',
};

/** Parses JSON that a person may have edited. Errors are `invalid_input`, and begin with `name:line:column`. */
export function parseJsonFile(name: string, bytes: Uint8Array): JsonFile {
  const text = decodeTextFile(name, bytes);
  const locationAt = (offset: number) => formatFileLocation(name, text, offset);
  const refuse = (offset: number, fault: string): never => {
    throw new PagewireError('invalid_input', `${locationAt(offset)}: ${fault}.`);
  };

  if (!text.trim()) refuse(0, 'The file is empty');
  checkSyntax(text, refuse);
  let tree: Node | undefined;
  return {
    value: JSON.parse(text),
    locationOf(path) {
      tree ??= parseTree(text) as Node;
      return locationAt(offsetOf(tree, path));
    },
    assertExact(matters) {
      if (!findInexactNumber(text)) return;
      visit(text, {
        onLiteralValue(_value, offset, length, _line, _column, pathOf) {
          const number = findInexactNumber(text.slice(offset, offset + length));
          if (number && matters(pathOf()))
            throw new PagewireError('invalid_input', `${locationAt(offset)}: ${describeInexactNumber(number)}`);
        },
      });
    },
  };
}

/** `JSON.parse` doesn't always say where an error is, and silently keeps the last of duplicate keys. */
function checkSyntax(text: string, refuse: (offset: number, fault: string) => never): void {
  const open: Set<string>[] = [];
  const begin = (offset: number) => {
    if (open.push(new Set()) > MAX_VALUE_DEPTH) refuse(offset, `This nests deeper than ${MAX_VALUE_DEPTH} levels`);
  };
  const end = () => void open.pop();
  visit(
    text,
    {
      onObjectBegin: begin,
      onArrayBegin: begin,
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(key, offset) {
        const keys = open.at(-1) as Set<string>;
        if (keys.has(key)) refuse(offset, `The key ${JSON.stringify(key)} is there twice. Remove one`);
        keys.add(key);
      },
      onError(code, offset, length) {
        const found = JSON.stringify(text.slice(offset, offset + Math.min(length, 40)));
        refuse(offset, `This is not JSON: ${SYNTAX_ERRORS[printParseErrorCode(code)] ?? `${found} can't stand here`}`);
      },
    },
    { disallowComments: true },
  );
}

function offsetOf(tree: Node, path: JsonPath): number {
  const node = findNodeAtLocation(tree, [...path]);
  if (!node) return offsetOf(tree, path.slice(0, -1));
  // A member of an object begins with its key.
  return node.parent?.type === 'property' ? node.parent.offset : node.offset;
}
