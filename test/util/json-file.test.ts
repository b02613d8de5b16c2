import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PagewireError } from '../../src/core/errors.js';
import { parseJsonFile } from '../../src/util/node/json-file.js';

const parse = (text: string | Buffer) => parseJsonFile('a.json', Buffer.from(text));

test.each(['\n', '\r\n', '\r'])('gives the value and its places, with a byte order mark and %j', (end) => {
  const file = parse(['\ufeff[', '  {"a": 1,', '   "b": [true, null]}', ']'].join(end));
  expect(file.value).toEqual([{ a: 1, b: [true, null] }]);
  expect(file.locationOf([])).toBe('a.json:1:1');
  expect(file.locationOf([0, 'b'])).toBe('a.json:3:4');
  expect(file.locationOf([0, 'b', 1])).toBe('a.json:3:16');
  expect(file.locationOf([0, 'missing', 2])).toBe('a.json:2:3');
});

test.each([
  [' \n', 'a.json:1:1: The file is empty.'],
  ['[1,\n]', 'a.json:2:1: This is not JSON: a value is missing here, or there is a comma too many.'],
  ['{"a": 1\n "b": 2}', 'a.json:2:2: This is not JSON: a comma is missing before this.'],
  ['// note\n[]', 'a.json:1:1: This is not JSON: it has no comments'],
  ['[NaN]', `a.json:1:2: This is not JSON: "NaN" can't stand here.`],
  ['["\\d"]', 'a.json:1:2: This is not JSON: a backslash'],
  ['{"a": {"a": 1}, "a": 2}', 'a.json:1:17: The key "a" is there twice.'],
  ['['.repeat(100_000), 'a.json:1:257: This nests deeper than 256 levels.'],
  [Buffer.from('[\n"café"]', 'latin1'), 'a.json:2:5: This is not UTF-8.'],
  [Buffer.from('\ufeff[]', 'utf16le'), 'a.json:1:1: This is not UTF-8.'],
])('names the place and the cause of fault %#', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('reads damaged text as JSON.parse does, or refuses it with a place', () => {
  const damage = fc.oneof(fc.constantFrom(...',:[]{}"\\/0-.e \t\v\u00a0\u2028'), fc.string({ maxLength: 2 }));
  fc.assert(
    fc.property(fc.json(), fc.nat(), damage, (json, position, added) => {
      const at = position % (json.length + 1);
      const text = (json.slice(0, at) + added + json.slice(at)).toWellFormed();
      let value: unknown;
      try {
        ({ value } = parse(text));
      } catch (error) {
        expect(error).toBeInstanceOf(PagewireError);
        expect((error as Error).message).toMatch(/^a\.json:\d+:\d+: /);
        if (!(error as Error).message.includes('twice')) expect(() => JSON.parse(text)).toThrow();
        return;
      }
      expect(value).toEqual(JSON.parse(text));
    }),
    { numRuns: 2000 },
  );
});
