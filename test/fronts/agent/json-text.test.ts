import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indented } from '../../../src/fronts/agent/json-text.js';
import { inexactNumberIn } from '../../../src/util/json.js';

test('lays out any JSON as JSON.stringify does, and finds no fault with what that wrote', () =>
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4 }), fc.nat(3), (value, spaces) => {
      const json = JSON.stringify(value, null, spaces);
      expect([indented(json), inexactNumberIn(json)]).toEqual([JSON.stringify(value, null, 2), undefined]);
    }),
  ));

test('keeps every digit, and the order of keys', () =>
  fc.assert(
    fc.property(fc.bigInt({ min: 10n ** 19n, max: 10n ** 30n }), (digits) => {
      const id = `${digits}1`;
      const json = `{"2":"\\"${id}","1":[${id},1.10]}`;
      expect([indented(json).replace(/\s/g, ''), inexactNumberIn(json)]).toEqual([json, id]);
    }),
  ));
