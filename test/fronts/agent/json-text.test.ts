import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatJsonText } from '../../../src/fronts/agent/json-text.js';
import { findInexactNumber } from '../../../src/util/json.js';

test('lays out any JSON as JSON.stringify does, and finds no fault with what that wrote', () =>
  fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 4 }), fc.nat(3), (value, spaces) => {
      const json = JSON.stringify(value, null, spaces);
      expect([formatJsonText(json), findInexactNumber(json)]).toEqual([JSON.stringify(value, null, 2), undefined]);
    }),
  ));

test('keeps every digit, and the order of keys', () =>
  fc.assert(
    fc.property(fc.bigInt({ min: 10n ** 19n, max: 10n ** 30n }), (digits) => {
      const id = `${digits}1`;
      const json = `{"2":"\\"${id}","1":[${id},1.10]}`;
      expect([formatJsonText(json).replace(/\s/g, ''), findInexactNumber(json)]).toEqual([json, id]);
    }),
  ));
