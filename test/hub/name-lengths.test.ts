import { expect, test } from 'vitest';
import { NameAllocator } from '../../src/hub/names.js';

/** The names that two sites get for tools of one name. */
function claimTwice(name, rules = {}) {
  const names = new NameAllocator();
  names.reserve('webmcp_');
  names.rules = () => rules;
  return ['https://a.example', 'https://b.example'].map((origin) =>
    names.allocate({ page: {}, frame: { origin, url: origin }, visit: {} }, name, new Set()),
  );
}

const long = 'n'.repeat(50);

test("a page's own name stays as it is, and one with a number fits every client", () => {
  expect(claimTwice(long).map(({ length }) => length)).toEqual([50, 48]);
});

test.each([
  ['a prefix', long, { prefix: 'shop_' }, 'shop_n'],
  ['a reserved start', `webmcp_${long}`, {}, 'page_webmcp_n'],
  ["another server's name", long, { foreign: [long] }, 'page_n'],
])('names that are chosen because of %s fit every client', (_, name, rules, start) => {
  const first = start.padEnd(48, 'n');
  expect(claimTwice(name, rules)).toEqual([first, `${first.slice(0, 46)}_2`]);
});
