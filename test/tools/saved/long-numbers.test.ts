import { expect, test } from 'vitest';
import { parseSavedToolFile } from '../../../src/tools/saved/saved-file.js';

const ID = '12345678901234567890';
const read = (rule: string, value: string) =>
  parseSavedToolFile(
    'order.json',
    Buffer.from(`{"format": "pagewire-saved-tool", "version": 1, "name": "order", "description": "Orders.",
"url": "https://tea.test/{{id}}", "inputSchema": {"type": "object", "properties": {"id": {${rule}}}},
"steps": [{"do": "fill", "target": "Number", "value": ${value}}]}`),
  );

test('a number that would reach the page rounded is refused, with its place', () => {
  expect(() => read('', ID)).toThrow(`order.json:3:55: ${ID} has too many digits`);
  expect(() => read(`"default": ${ID}`, '1')).toThrow(`order.json:2:102: ${ID} has too many digits`);
});

test('a 64-bit bound, a long id as text, and JSON of another kind are no fault', () => {
  expect(read('"maximum": 9223372036854775807', `"${ID}"`)?.recipe.steps).toMatchObject([{ value: ID }]);
  expect(parseSavedToolFile('data.json', Buffer.from(`{"default": ${ID}}`))).toBeUndefined();
});
