import { describeViolations, formatInputPath } from '../../schema/describe-violations.js';
import { getSchemaValidator } from '../../schema/violations.js';
import { errorMessage } from '../../util/error-message.js';
import { isObject, type JsonObject } from '../../util/json.js';
import { CONSTRAINT_OPERATORS, compileEvalPattern, isConstraint } from './constraints.js';
import type { EvalCase, EvalMessage, Expectation, ExpectedCall } from './format.js';

type Path = (string | number)[];

/** Receives the faults and warnings that are found in an evals file, each with its JSON path. */
export interface EvalFileReporter {
  /** Throws. */
  refuse(path: Path, fault: string): never;
  warn(path: Path, oddity: string): void;
}

const TEXT = { type: 'string' };
const NAME = { type: 'string', minLength: 1 };
const LIST = { type: 'array' };
const closedObject = (properties: JsonObject, required: string[] = []): JsonObject => ({
  type: 'object',
  properties: { ...properties, comment: TEXT },
  required,
  additionalProperties: false,
});

const CASE = {
  type: 'object',
  properties: {
    name: { type: ['string', 'null'] },
    messages: LIST,
    expectedCall: { type: ['array', 'null'] },
    emulate: { type: ['object', 'null'] },
    mocks: { type: ['array', 'null'], items: { type: 'object' } },
    comment: TEXT,
  },
  required: ['messages', 'expectedCall'],
};
const MESSAGES = {
  message: closedObject({ type: {}, role: { enum: ['user', 'model'] }, content: { ...TEXT, pattern: '\\S' } }, [
    'role',
    'content',
  ]),
  functioncall: closedObject({ type: {}, role: TEXT, name: NAME, arguments: { type: 'object' } }, ['name']),
  functionresponse: closedObject({ type: {}, role: TEXT, name: NAME, response: {} }, ['name', 'response']),
};
const MESSAGE = { type: 'object', properties: { type: { enum: Object.keys(MESSAGES) } } };
const CALL = closedObject(
  {
    functionName: NAME,
    arguments: { type: ['object', 'null'] },
    result: {},
    optional: { type: 'boolean' },
    mockOutput: {},
  },
  ['functionName'],
);
const GROUPS = { ordered: closedObject({ ordered: LIST }), unordered: closedObject({ unordered: LIST }) };
const CONSTRAINT = {
  properties: Object.fromEntries(Object.entries(CONSTRAINT_OPERATORS).map(([name, { operand }]) => [name, operand])),
  additionalProperties: false,
};

/**
 * Validates a whole evals file before anything runs, and returns its cases. A misspelt key would otherwise expect
 * nothing, and pass.
 */
export function readEvals(file: unknown, reporter: EvalFileReporter): EvalCase[] {
  if (!Array.isArray(file) || !file.length)
    reporter.refuse([], 'It has no cases. Write an array of {"name", "messages", "expectedCall"}.');
  for (const [index, given] of file.entries()) {
    const { messages, expectedCall } = requireShape<EvalCase>(CASE, given, [index], reporter);
    // Other tools keep their own facts here, and the keys that matter are required.
    for (const key of Object.keys(given))
      if (!Object.hasOwn(CASE.properties, key)) reporter.warn([index, key], describeUnknownCaseKey(key));
    checkMessages(messages, [index, 'messages'], reporter);
    checkExpectations(expectedCall ?? [], [index, 'expectedCall'], reporter);
  }
  return file;
}

function describeUnknownCaseKey(key: string): string {
  const meant = /mock/i.test(key) ? 'mocks' : /emulat/i.test(key) && 'emulate';
  return `${JSON.stringify(key)} means nothing in a case, and is passed over.${meant ? ` Did you mean "${meant}"?` : ''}`;
}

function requireShape<Shape>(schema: JsonObject, value: unknown, path: Path, { refuse }: EvalFileReporter): Shape {
  const violations = getSchemaValidator(schema).violations(value as JsonObject);
  // A misspelt key also causes a missing one. The violation that has a path points at the mistake.
  const fault = violations.find((each) => each.path.length) ?? violations[0];
  return fault ? refuse([...path, ...fault.path], describeViolations([fault], path)) : (value as Shape);
}

function checkMessages(messages: unknown[], path: Path, reporter: EvalFileReporter): void {
  let unanswered: { name: string; index: number }[] = [];
  const assertAnswered = (): void => {
    const [first] = unanswered;
    if (first) reporter.refuse([...path, first.index], 'This call needs a functionresponse of the same name after it.');
  };
  for (const [index, given] of messages.entries()) {
    const { type = 'message' } = requireShape<EvalMessage>(MESSAGE, given, [...path, index], reporter);
    const message = requireShape<EvalMessage>(MESSAGES[type], given, [...path, index], reporter);
    if (message.type === 'functioncall') unanswered.push({ name: message.name, index });
    else if (message.type === 'functionresponse') {
      const call = unanswered.find(({ name }) => name === message.name);
      if (!call) reporter.refuse([...path, index], 'This response needs a functioncall of the same name before it.');
      unanswered = unanswered.filter((each) => each !== call);
    } else assertAnswered();
  }
  assertAnswered();
}

function checkExpectations(list: unknown[], path: Path, reporter: EvalFileReporter): void {
  for (const [index, given] of list.entries()) {
    const here = [...path, index];
    const kind = (['ordered', 'unordered'] as const).find((key) => isObject(given) && key in given);
    if (kind) {
      const group = requireShape<Record<typeof kind, Expectation[]>>(GROUPS[kind], given, here, reporter);
      checkExpectations(group[kind], [...here, kind], reporter);
    } else {
      const call = requireShape<ExpectedCall>(CALL, given, here, reporter);
      for (const key of ['arguments', 'result'] as const) checkConstraints(call[key], [...here, key], reporter);
    }
  }
}

function checkConstraints(value: unknown, path: Path, reporter: EvalFileReporter): void {
  if (typeof value !== 'object' || !value) return;
  if (isConstraint(value)) {
    requireShape(CONSTRAINT, value, path, reporter);
    try {
      compileEvalPattern(value.$pattern ?? '');
    } catch (cause) {
      reporter.refuse([...path, '$pattern'], `${errorMessage(cause)}. Write a JavaScript regular expression.`);
    }
    return;
  }
  for (const [key, part] of Object.entries(value)) {
    const inner = [...path, Array.isArray(value) ? Number(key) : key];
    if (Object.hasOwn(CONSTRAINT_OPERATORS, key))
      reporter.refuse(
        inner,
        `${formatInputPath(inner)}: a constraint can't stand beside keys that don't begin with $.`,
      );
    checkConstraints(part, inner, reporter);
  }
}
