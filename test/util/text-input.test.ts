import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findInexactNumber } from '../../src/util/json.js';
import { decodeUtf8 } from '../../src/util/utf8.js';

test.each([
  ['{"id":12345678901234567890}', '12345678901234567890'],
  ['[1,-9007199254740993]', '-9007199254740993'],
  ['["\\\\",9007199254740993]', '9007199254740993'],
  ['[true,1.5E+400]', '1.5E+400'],
  ['[9007199254740992,1e308,1e-400]', undefined],
  ['[0.12345678901234567890,12345678901234567890.5,12345678901234567891e-5]', undefined],
  ['{"12345678901234567890":"\\" 12345678901234567890 1e999"}', undefined],
])('the inexact number in %s is %s', (json, number) => expect(findInexactNumber(json)).toBe(number));

test('finds a number behind millions of escapes or digits', () => {
  const id = '12345678901234567890';
  expect(findInexactNumber(`["${'\\n'.repeat(3e6)}","${'1'.repeat(4e6)}.",${id}]`)).toBe(id);
});

test('decodes any text, with or without a byte order mark', () =>
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.constantFrom('', '\ufeff'), (text, mark) => {
      expect(decodeUtf8(Buffer.from(`${mark}a${text}`), 'It')).toBe(`a${text}`);
    }),
  ));

test.each([Buffer.from('café', 'latin1'), Buffer.from('\ufeff{}', 'utf16le'), Buffer.from('茶').subarray(0, 2)])(
  'refuses other bytes, %#',
  (bytes) => expect(() => decodeUtf8(bytes, 'The body')).toThrow('The body is not UTF-8. Send it as UTF-8.'),
);
