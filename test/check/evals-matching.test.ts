import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkCallResult, checkCallSequence, checkOutputSchema } from '../../src/check/evals/check-calls.js';
import { findDifference } from '../../src/check/evals/constraints.js';
import { evalCasesFromLog } from '../../src/check/evals/from-log.js';
import { readEvals } from '../../src/check/evals/read.js';
import { sampleArguments } from '../../src/check/evals/samples.js';
import { MAX_LOGGED_CALLS } from '../../src/hub/call-log.js';
import { excerptForLog } from '../../src/util/json.js';
import { call, evalCase, says } from './evals-support.js';

const done = (output) => ({ status: 'completed', output });
const thrown = { status: 'error', errorText: 'Sold out' };
const made = (name, input = {}, outcome = done('ok')) => ({ name, input, outcome });
const mcp = (text, rest) => done({ content: [{ type: 'text', text }], ...rest });
const optional = (name) => call(name, { optional: true });
const refuse = (path, fault) => {
  throw new Error(`${path.join('/')} ${fault}`);
};
const read = (file) => readEvals(file, { refuse, warn: refuse });

test.each([
  [{ a: 1 }, { a: 1, b: 2 }, [{ b: 2 }, { a: '1' }, [1], null]],
  [
    [1, { a: 1 }],
    [1, { a: 1, b: 2 }],
    [[1], [{ a: 1 }, 1], [1, { a: 1 }, 2], { 0: 1, 1: { a: 1 } }],
  ],
  [{ $pattern: '(?i)^tea\\d' }, 'TEA1 pot', ['a tea1', 7]],
  [{ $contains: 'ea' }, 'tea', ['TEA', ['ea']]],
  [{ $gt: 1, $lte: 3 }, 3, [1, 4, '2']],
  [{ $gte: 1, $lt: 3 }, 1, [0, 3]],
  [{ $type: 'object' }, {}, [[], null]],
  [{ a: { $any: true } }, { a: null }, [{}]],
  [{ constructor: { $any: true } }, { constructor: 1 }, [{}]],
  [{ $eq: { $ref: [1] } }, { $ref: [1] }, [{ $ref: [1], more: 1 }, { $ref: [1, 2] }, {}]],
])('%j accepts %j and none of %j', (expected, fitting, others) => {
  expect(findDifference(expected, fitting)).toBeUndefined();
  expect(others.filter((other) => !findDifference(expected, other))).toEqual([]);
});

describe('samples', () => {
  const sample = (constraint, schema = {}, key = 'a') =>
    sampleArguments({ [key]: constraint }, { properties: { [key]: schema }, $defs: { size: { enum: ['S'] } } })[key];

  test.each([
    [{ $pattern: 'Ann.*Lee' }, {}, 'Ann Lee'],
    [{ $pattern: '(?i)^colou?r$' }, {}, 'color'],
    [{ $pattern: '.*' }, {}, 'sample'],
    [{ $pattern: '^g' }, { enum: ['black', 'green'] }, 'green'],
    [{ $contains: 'York' }, {}, 'York'],
    [{ $contains: 'York' }, { oneOf: [{ const: 'New York' }] }, 'New York'],
    [{ $gt: 2 }, {}, 3],
    [{ $gt: 0, $lt: 1 }, {}, 0.5],
    [{ $lte: 120 }, { maximum: 50 }, 1],
    [{ $type: 'number' }, { minimum: 7, multipleOf: 5 }, 10],
    [{ $type: 'string' }, { format: 'email' }, 'sample@example.com'],
    [{ $any: true }, { $ref: '#/$defs/size' }, 'S'],
    [{ $any: true }, { type: 'boolean' }, true],
    [[{ b: { $gte: 4 } }], {}, [{ b: 4 }]],
  ])('%j under %j is %j', (constraint, schema, value) => {
    expect(sample(constraint, schema)).toEqual(value);
  });

  test.each(['^\\d{4}-\\d\\d$', '^[а-я]{3}$', '^(?=.*\\d)\\w{8,}$', '(?<!x)y$', '^(a|b)\\1\\.*[.*]$'])(
    'one matches %s, and is the same each time',
    ($pattern) => {
      expect(sample({ $pattern })).toMatch(new RegExp($pattern));
      expect(sample({ $pattern })).toBe(sample({ $pattern }));
    },
  );

  test('a date is yet to come, and a constraint that nothing fits is named', () => {
    expect(Date.parse(sample({ $type: 'string' }, {}, 'startDate'))).toBeGreaterThan(Date.now() - 60_000);
    expect(() => sample({ $gt: 2, $lt: 1 })).toThrow('No value was found for a that fits {"$gt":2,"$lt":1}');
  });
});

describe('the order of calls', () => {
  const names = fc.constantFrom('a', 'b', 'c');
  const leaf = fc.record({ functionName: names, optional: fc.boolean() });
  const { node } = fc.letrec((tie) => {
    const members = fc.array(tie('node'), { maxLength: 2 });
    return {
      node: fc.oneof({ maxDepth: 2 }, leaf, fc.record({ ordered: members }), fc.record({ unordered: members })),
    };
  });
  const orders = (list) =>
    list.length ? list.flatMap((first, at) => orders(list.toSpliced(at, 1)).map((rest) => [first, ...rest])) : [[]];
  /** Every series of names that an expectation allows, by brute force. */
  function seriesOf({ functionName, optional, ordered, unordered }) {
    if (functionName) return optional ? ['', functionName] : [functionName];
    const join = (heads, member) => heads.flatMap((head) => seriesOf(member).map((tail) => head + tail));
    return [...new Set((ordered ? [ordered] : orders(unordered)).flatMap((members) => members.reduce(join, [''])))];
  }

  test('passes just the series that the groups allow', () => {
    const check = (members, random, pick) => {
      const allowed = seriesOf({ unordered: members });
      for (const series of [random.join(''), allowed[pick % allowed.length]]) {
        const calls = [...series].map((name) => made(name));
        expect(!checkCallSequence([{ unordered: members }], calls)).toBe(allowed.includes(series));
      }
    };
    fc.assert(fc.property(fc.array(node, { maxLength: 3 }), fc.array(names, { maxLength: 4 }), fc.nat(), check), {
      numRuns: 500,
    });
  });

  test('gives a call to the constraint that needs it, and gets through a large group', () => {
    const group = [call('a', { arguments: { n: { $gt: 0 } } }), call('a', { arguments: { n: 1 } })];
    expect(checkCallSequence([{ unordered: group }], [made('a', { n: 1 }), made('a', { n: 2 })])).toBeUndefined();
    const many = Array(60).fill('a');
    const calls = many.map((name) => made(name));
    expect(checkCallSequence([{ unordered: many.map(optional) }, call('b')], calls).message).toContain(
      'before call 61',
    );
  });

  test('says where the calls depart, and what could have stood there', () => {
    const expected = [call('a'), optional('b'), call('c', { arguments: { to: { city: 'Rome' } } })];
    expect(checkCallSequence(expected, [made('a'), made('c', { to: { city: 'Bern' } })])).toMatchObject({
      message: `The model's call 2 was not expected. arguments.to.city should be "Rome", but is "Bern".`,
      expected: 'b (any arguments), or c {"to":{"city":"Rome"}}',
      actual: 'c {"to":{"city":"Bern"}}',
    });
    expect(checkCallSequence([], [made('a')])).toMatchObject({ expected: 'no call', actual: 'a {}' });
    expect(checkCallSequence([call('a')], [made('a', {}, thrown)]).kind).toBe('error');
    expect(checkCallSequence([optional('a')], [made('a', {}, thrown)])).toBeUndefined();
  });
});

test.each([
  [done('{"n":1}'), { n: 1 }, undefined],
  [done('{"n":1}'), { $contains: '"n"' }, undefined],
  [done(null), null, undefined],
  [done(0), null, 'result'],
  [done(), 'Success', undefined],
  [mcp('Hi'), 'Hi', undefined],
  [mcp('Hi', { structuredContent: { n: 1 } }), { n: 1 }, undefined],
  [mcp('Hi', { structuredContent: { n: 1 } }), { n: 2 }, 'result'],
  [mcp('No', { isError: true }), undefined, 'error'],
  [mcp('No', { isError: true }), { error: 'No' }, undefined],
  [thrown, { $any: true }, 'error'],
  [thrown, { error: 'Gone' }, 'result'],
  [done('fine'), { error: { $any: true } }, 'result'],
  [done({ success: false }), undefined, 'error'],
  [done({ success: false }), { success: false }, undefined],
  [done('Error: no'), undefined, 'error'],
  [done('Error: no'), { $contains: 'no' }, undefined],
  [done('Errors: 0'), undefined, undefined],
])('the outcome %j, where the result is to be %j, has the fault %s', (outcome, result, kind) => {
  expect(checkCallResult(call('a', { result }), made('a', {}, outcome))?.kind).toBe(kind);
});

test("an output schema is about a result's data, and not about its wrapping or an error", () => {
  const registered = { tool: { outputSchema: { type: 'object', properties: { n: { type: 'number' } } } } };
  const fault = (outcome) => checkOutputSchema({ ...made('a', {}, outcome), registered })?.message;
  for (const outcome of [done({ n: 1 }), done('{"n":1}'), mcp('{"n":1}'), thrown])
    expect(fault(outcome)).toBeUndefined();
  for (const outcome of [done({ n: 'x' }), mcp('{"n":"x"}'), mcp('{"n":1}', { structuredContent: { n: 'x' } })])
    expect(fault(outcome)).toContain('result.n: must be a number, but is "x"');
  expect(fault(done())).toContain('must be an object');
});

describe('reading a file', () => {
  const withCall = (expected) => [evalCase('A', expected)];
  const withMessages = (...messages) => [{ messages, expectedCall: null }];

  test.each([
    [[], 'It has no cases'],
    [{ cases: [] }, 'It has no cases'],
    [[null], '0 [0]: must be an object'],
    [[{ messages: [], expectedCalls: [] }], 'must have "expectedCall"'],
    [[{ messages: [], expectedCall: call('a') }], '0/expectedCall [0].expectedCall: must be'],
    [[{ ...evalCase('A'), result: 1 }], '0/result "result" means nothing in a case'],
    [withCall(call('a', { reslt: 1 })), '0/expectedCall/0/reslt'],
    [withCall({ unorderd: [] }), '0/expectedCall/0/unorderd'],
    [withCall({ ordered: [{ unordered: [], optional: true }] }), '0/expectedCall/0/ordered/0/optional'],
    [withCall(call('a', { result: [{ $contain: 'x' }] })), /result\/0\/\$contain .*"\$contains"/],
    [withCall(call('a', { arguments: { n: { $gt: '1' } } })), 'must be a number'],
    [withCall(call('a', { arguments: { n: { $type: 'integer' } } })), 'n/$type'],
    [withCall(call('a', { arguments: { n: { $gt: 1, lt: 2 } } })), "a constraint can't stand beside"],
    [withCall(call('a', { arguments: { n: { $pattern: '(?x)a' } } })), 'n/$pattern Invalid flags'],
    [withMessages({ role: 'User', content: 'Hi' }), '0/messages/0/role'],
    [withMessages({ role: 'user', content: ' ' }), '0/messages/0/content'],
    [withMessages({ type: 'functioncall', name: 'a' }, says('Hi')), '0/messages/0 This call needs'],
    [withMessages({ type: 'functionresponse', name: 'a', response: {} }), '0/messages/0 This response needs'],
  ])('refuses %j', (file, fault) => {
    expect(() => read(file)).toThrow(fault);
  });

  test('takes a message without a type, and a mock output', () => {
    const file = [
      { messages: [{ role: 'user', content: 'Hi' }], expectedCall: [call('a', { mockOutput: { $x: 1 } })] },
    ];
    expect(read(file)).toBe(file);
  });
});

describe('a log as a file', () => {
  const logged = (tool, outcome, result, rest) => ({
    tool,
    outcome,
    result,
    input: '{}',
    tab_id: 1,
    origin: 'o',
    ...rest,
  });
  const exported = (calls, pages = []) => JSON.parse(JSON.stringify(evalCasesFromLog({ calls, pages })));

  test('whatever a tool got and gave, the file sends the same and accepts the same', () => {
    const keys = fc.constantFrom('a', '$ref', '$gt', 'error', 'success');
    const plain = (value) => JSON.parse(JSON.stringify(value));
    const data = fc
      .dictionary(keys, fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.dictionary(keys, fc.boolean())))
      .map(plain);
    fc.assert(
      fc.property(data, fc.oneof(data, fc.json({ maxDepth: 1 }), fc.string()), (input, output) => {
        const [{ expectedCall }] = read(
          exported([logged('a', 'completed', excerptForLog(output), { input: excerptForLog(input) })]),
        );
        expect(sampleArguments(expectedCall[0].arguments, {})).toEqual(input);
        expect(checkCallResult(expectedCall[0], made('a', input, done(output)))).toBeUndefined();
      }),
      { numRuns: 300 },
    );
  });

  test.each([
    logged('webmcp_act', 'completed', 'Clicked'),
    logged('b', 'outcome_unknown', 'Lost'),
    logged('b', 'completed', 'ok', { input: excerptForLog({ text: 'x'.repeat(3000) }) }),
  ])('after a call that it leaves out and that may have acted, it checks no answer: %#', (gap) => {
    const [{ expectedCall, comment }] = exported([logged('a', 'completed', '1'), gap, logged('a', 'completed', '2')]);
    expect(expectedCall.map(({ result }) => result)).toEqual([1, undefined]);
    expect(comment).toMatch(`Left out before call 2: ${gap.tool}`);
  });

  test('has a case for each tab of a site, and says when the log has lost calls', () => {
    const calls = [1, 2, 3, 1].map((tab_id) => logged('a', 'completed', 'ok', { tab_id }));
    const cases = exported(calls, [{ id: 3, kind: 'built-in' }]);
    expect(cases.map(({ name, expectedCall }) => `${name}: ${expectedCall.length}`)).toEqual([
      'Tab 1, o: 2',
      'Tab 2, o: 1',
    ]);
    expect(exported(Array(MAX_LOGGED_CALLS).fill(calls[0]))[0].comment).toContain('The log is full');
  });
});
