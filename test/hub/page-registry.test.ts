import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PageRegistry } from '../../src/hub/page-registry.js';
import { createListeners } from '../../src/util/listeners.js';

const names = fc.oneof(
  fc.constantFrom('a', 'a_2', 'a.b', 'a_b', 'webmcp_list_pages', 'webmcp', 'x'.repeat(70)),
  fc.string({ minLength: 1, unit: 'grapheme' }),
);
const steps = fc.array(
  fc.record({
    action: fc.constantFrom('open', 'frame', 'frame', 'change', 'change', 'detach', 'close', 'activate'),
    pick: fc.nat(),
    origin: fc.constantFrom('https://a.test', 'https://b.test'),
    tools: fc.uniqueArray(names, { maxLength: 4 }),
  }),
  { minLength: 15, maxLength: 40 },
);

test('whatever pages do, names are valid and stay with their origin, and references never come back', () => {
  fc.assert(
    fc.property(steps, (script) => {
      const directory = new PageRegistry();
      directory.names.reserve('webmcp_');
      const owners = new Map();
      const stale = new Set();
      let [documents, pages, previous] = [[], [], []];
      for (const { action, pick, origin, tools } of script) {
        const page = pages[pick % pages.length];
        const document = documents[pick % documents.length];
        const list = tools.map((name) => ({ name, description: '', inputSchema: {} }));
        if (action === 'open' || !page)
          pages.push(directory.addPage({ kind: 'browser', windowId: 1, url: origin, title: '' }));
        else if (action === 'frame') {
          const made = { page, list, changes: createListeners() };
          made.detach = directory.attach(
            page,
            { origin, url: origin },
            { tools: () => made.list, onChange: made.changes.add },
          );
          documents.push(made);
        } else if (action === 'activate') {
          directory.activate(page);
          pages = [...pages.filter((each) => each !== page), page];
        } else if (action === 'close') {
          directory.removePage(page);
          pages = pages.filter((each) => each !== page);
          documents = documents.filter((each) => each.page !== page);
        } else if (action === 'change' && document) {
          document.list = list;
          document.changes.emit();
        } else if (document) {
          document.detach();
          documents = documents.filter((each) => each !== document);
        }

        const current = directory.tools();
        expect(current).toHaveLength(documents.flatMap((each) => each.list).length);
        expect(new Set(current.map(({ page, listedName }) => `${page.id} ${listedName}`)).size).toBe(current.length);
        for (const { listedName, frame, tool, ref } of current) {
          expect(listedName).toMatch(/^(?!webmcp_)[\w-]{1,64}$/);
          const owner = `${frame.origin} ${tool.name}`;
          expect(owners.get(listedName) ?? owner).toBe(owner);
          owners.set(listedName, owner);
          expect(stale).not.toContain(ref);
          const latest = pages.findLast((each) =>
            directory.tools(each).some((placed) => placed.listedName === listedName),
          );
          expect(directory.toolByName(listedName).page).toBe(latest);
        }
        for (const { ref, listedName } of previous) {
          if (directory.toolByRef(ref)) expect(directory.toolByRef(ref).listedName).toBe(listedName);
          else stale.add(ref);
        }
        previous = current;
      }
    }),
  );
});

test("while a page stays, a frame's name goes to no other frame, and after a reload each has its own again", () => {
  const directory = new PageRegistry();
  const page = directory.addPage({ kind: 'browser', windowId: 1, url: 'https://a.test/', title: '' });
  const source = { tools: () => [{ name: 'search', description: '', inputSchema: {} }], onChange: () => () => {} };
  const show = (id, path) => directory.attach(page, { id, origin: 'https://a.test', url: path }, source);
  const names = () => Object.fromEntries(directory.tools().map(({ frame, listedName }) => [frame.url, listedName]));
  const [top, one] = [show(undefined, '/'), show(1, '/one')];
  expect(names()).toEqual({ '/': 'search', '/one': 'search_2' });
  one();
  const two = show(2, '/two');
  expect(names()).toEqual({ '/': 'search', '/two': 'search_3' });
  top();
  two();
  show(3, '/two');
  expect(names()).toEqual({ '/two': 'search_3' });
});
