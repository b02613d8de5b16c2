// Makes a function of what an agent has written. The browser alone judges the syntax: a script that the parser here does
// not understand is passed on as it is.
import { type AnyNode, type Program, parse } from 'acorn';
import { simple as walk } from 'acorn-walk';
import { SCRIPT_SOURCE_URL } from '../../core/evaluation.js';
import { attempt } from '../../util/ignore.js';

/** A script in the form that `EvaluationDriver.compile` takes. */
export interface WrappedScript {
  source: string;
  /** The numbers of the references that it names, as in `$e12`, in the order of its parameters. */
  references: number[];
  /** Where the parser has found a syntax error. */
  errorLine?: number;
}

interface Insertion {
  at: number;
  text: string;
}

const PARSER_OPTIONS = {
  ecmaVersion: 'latest',
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
  preserveParens: true,
} as const;
const BEFORE_RESUMING = '$pagewireAwait';
const BEFORE_ITERATION = '$pagewireLoop';
const CODE_FENCE = /^\s*```\w*[ \t]*\r?\n(.*)```\s*$/s;

/** The function returns the value of the script's last expression, or calls that if it is a function. Lines keep their numbers. */
export function wrapScript(given: string): WrappedScript {
  const script = CODE_FENCE.exec(given)?.[1] ?? given;
  const { text, program, errorLine } = parseScript(script);
  const references = new Set<number>();
  const insertions = program ? returnLastValue(program.body) : [];
  const checkLoop = ({ body }: { body: AnyNode }): void =>
    void insertions.push({ at: body.start, text: ` if (${BEFORE_ITERATION}()); else ` });
  if (program)
    walk(program, {
      ForStatement: checkLoop,
      ForInStatement: checkLoop,
      ForOfStatement: checkLoop,
      WhileStatement: checkLoop,
      DoWhileStatement: checkLoop,
      Identifier({ name }) {
        if (/^\$e[1-9]\d{0,14}$/.test(name)) references.add(Number(name.slice(2)));
      },
      AwaitExpression({ argument: { start, end } }) {
        insertions.push({ at: start, text: ` ${BEFORE_RESUMING}(` }, { at: end, text: ')' });
      },
    });
  const parameters = [...references].map((number) => `$e${number}`);
  const head = `function (${parameters}) { return async function (${BEFORE_RESUMING}, ${BEFORE_ITERATION}) {`;
  const source = `${head}${insert(text, insertions)}\n}\n//# sourceURL=${SCRIPT_SOURCE_URL}\n}`;
  return { source, references: [...references], errorLine };
}

/** An expression is tried first, since an object or a function without a name is no statement. */
function parseScript(script: string): { text: string; program?: Program; errorLine?: number } {
  const inParentheses = `(${script.trimEnd().replace(/;$/, '')}\n)`;
  const expression = attempt(() => parse(inParentheses, PARSER_OPTIONS));
  if (expression) return { text: inParentheses, program: expression };
  try {
    return { text: script, program: parse(script, PARSER_OPTIONS) };
  } catch (error) {
    return { text: script, errorLine: (error as { loc?: { line: number } }).loc?.line };
  }
}

function returnLastValue(statements: (AnyNode | null | undefined)[]): Insertion[] {
  const last = statements.findLast((each) => each && !/^(EmptyStatement|FunctionDeclaration)$/.test(each.type));
  switch (last?.type) {
    case 'ExpressionStatement': {
      const { start, end } = last.expression;
      return [
        { at: start, text: 'return (' },
        { at: end, text: isFunction(last.expression) ? ')()' : ')' },
      ];
    }
    case 'BlockStatement':
      return returnLastValue(last.body);
    case 'IfStatement':
      return [last.consequent, last.alternate].flatMap((branch) => returnLastValue([branch]));
    case 'TryStatement':
      return [last.block, last.handler?.body].flatMap((block) => returnLastValue([block]));
    default:
      return [];
  }
}

function isFunction(node: AnyNode): boolean {
  return node.type === 'ParenthesizedExpression' ? isFunction(node.expression) : /FunctionExpression$/.test(node.type);
}

/** Of two insertions at one place, the one that was added later comes first: it belongs to the inner expression. */
function insert(text: string, insertions: Insertion[]): string {
  const ordered = insertions.toReversed().sort((a, b) => a.at - b.at);
  const pieces = ordered.map(({ at, text: added }, index) => text.slice(ordered[index - 1]?.at ?? 0, at) + added);
  return pieces.join('') + text.slice(ordered.at(-1)?.at ?? 0);
}
