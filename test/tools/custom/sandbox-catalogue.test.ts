import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { expect, test, vi } from 'vitest';
import { MAX_CUSTOM_SOURCE_SIZE } from '../../../src/core/site-tools.js';
import { MAX_DESCRIPTION_SIZE } from '../../../src/core/tool.js';
import { MAX_POSTED_SIZE } from '../../../src/tools/custom/custom-tools.js';
import { MAX_TOOLS_PER_SOURCE } from '../../../src/tools/custom/definitions.js';
import { definition, FRAME, newCatalogue, toolFile } from './sandbox-support.js';

await vi.hoisted(async () =>
  (await import('../../support/limits.js')).setLimits({ MAX_CUSTOM_SOURCE_SIZE: 100_000, MAX_POSTED_SIZE: 350_000 }),
);

const namesOf = (catalogue) => catalogue.tools().map(({ namespace, tool }) => `${namespace}/${tool.name}`);
const NEVER = new AbortController().signal;

async function loaded(source) {
  const catalogue = newCatalogue();
  catalogue.setFile('a.js', 'shop.test', source);
  await catalogue.prepare();
  return catalogue;
}

test('files load as people save them, and as the library writes them', async () => {
  const file = toolFile({ execute: 'execute: () => `a\nb`' });
  const sources = [
    `${file};`,
    `${file}; // done; really`,
    `// A comment\n${file}\n// and one with no line end`,
    `/* first */ ${file} /* last */;\n\n`,
    `${file};\n`.replaceAll('\n', '\r\n'),
    `(() => { const tools = ${file}; return tools; })()`,
    `(async () => { await new Promise((resolve) => setTimeout(resolve, 5)); return ${file}; })()`,
    `await Promise.resolve(${file})`,
  ];
  const catalogue = newCatalogue();
  for (const [index, source] of sources.entries()) catalogue.setFile(`${index}.js`, `n${index}`, source);
  await catalogue.prepare();
  expect(catalogue.faults()).toEqual([]);
  const outputs = [];
  for (const tool of catalogue.tools()) outputs.push((await tool.run({ frames: async () => [] }, {}, NEVER)).output);
  expect(outputs).toEqual(sources.map(() => 'a\nb'));
});

test('a broken file is named with its fault and its line, and the others load', async () => {
  const cases = [
    ['[\r\n{\r\n kind: "cdp" oops }]', /^Line 3: Syntax error/],
    ['[\n{ kind: "cdp" }\n\n', /^Line 2: Syntax error: the source ends too early/],
    ['', /^Line 1: Syntax error: the source ends too early/],
    [`const tools = ${toolFile()};`, /^Line 1: Syntax error.*one expression/],
    [`export default ${toolFile()}`, /^Line 1: Syntax error.*one expression/],
    [`${toolFile()};\n${toolFile()}`, /Syntax error.*second statement/],
    ['(() => {\n\n  return missing;\n})()', /^Line 3: 'missing' is not defined/],
    ['Promise.reject(null)', /^null$/],
    ['[]', /non-empty array/],
    [definition(), /non-empty array/],
    ['[null]', /^Tool 1: kind must be/],
    [`[${definition()}, ${definition({ kind: 'node' })}]`, /^Tool 2: kind must be/],
    [toolFile({ patterns: '[]' }), /url_patterns must be a non-empty array/],
    [toolFile({ patterns: '["shop.test"]' }), /"shop.test" is not a URL pattern/],
    [toolFile({ patterns: 'Array(101).fill("*://*/*")' }), /over 100 URL patterns/],
    [toolFile({ patterns: '["*://*/" + "a".repeat(3000)]' }), /pattern is over 2048/],
    [toolFile({ execute: 'execute: "1"' }), /execute must be a function/],
    [toolFile({ kind: 'page', execute: 'execute: Math.max' }), /no source for the page/],
    [toolFile({ name: '' }), /tool.name must be/],
    [toolFile({ tool: { inputSchema: undefined } }), /inputSchema must be/],
    [toolFile({ tool: { outputSchema: [] } }), /outputSchema must be/],
    [toolFile({ tool: { description: 'a'.repeat(MAX_DESCRIPTION_SIZE + 1) } }), /description is over/],
    [`Array(${MAX_TOOLS_PER_SOURCE + 1}).fill(${definition()})`, /over 500 tools/],
    [`${toolFile()} // ${'é'.repeat(MAX_CUSTOM_SOURCE_SIZE / 2)}`, /over the limit of 100000 bytes/],
    ['pageInfo()', /pageInfo works only inside the execute/],
  ];
  const catalogue = await loaded(toolFile());
  const pathOf = (index) => `broken/${100 + index}.js`;
  for (const [index, [source]] of cases.entries()) catalogue.setFile(pathOf(index), 'broken', source);
  await catalogue.prepare();
  expect(catalogue.faults()).toEqual(
    cases.map(([, text], index) => ({ file: pathOf(index), text: expect.stringMatching(text) })),
  );
  expect(namesOf(catalogue)).toEqual(['shop.test/probe']);
});

test("metadata is read as a page's is, and can't claim a way of registering", async () => {
  const annotations = { readOnlyHint: true, madeUp: true };
  const catalogue = await loaded(toolFile({ tool: { title: 'T', annotations, via: 'native', mirrored: true } }));
  const [{ tool, ...rest }] = catalogue.tools();
  expect(tool).toEqual({
    name: 'probe',
    title: 'T',
    description: 'For a test.',
    inputSchema: { type: 'object' },
    annotations: { readOnlyHint: true },
  });
  expect(rest).toMatchObject({ runsIn: 'cdp', id: expect.stringMatching(/^ct_[a-z][a-z0-9]{23}$/) });
});

test.each([
  'execute: async ({ n }) => n + 1',
  'execute: function ({ n }) { return n + 1; }',
  'execute({ n }) { return n + 1; }',
  'async execute({ n }) { return n + 1; // one more\n}',
  '"execute"({ n }) { return n + 1; }',
])('the page gets the source of %j as an expression', async (execute) => {
  const [tool] = (await loaded(toolFile({ kind: 'page', execute }))).tools();
  const runInPage = async (source, input) => ({ output: await new Function(`return (${source})`)()(input) });
  expect(await tool.run({ runInPage }, { n: 1 }, NEVER)).toEqual({ output: 2 });
});

test('a tool stays the same object until its file changes, and the last of quick edits counts', async () => {
  const catalogue = await loaded(toolFile());
  const [first] = catalogue.tools();
  catalogue.setFile('a.js', 'shop.test', toolFile());
  catalogue.setFile('b.js', 'shop.test', toolFile({ name: 'other' }));
  await catalogue.prepare();
  expect(catalogue.tools()[0]).toBe(first);

  catalogue.setFile('a.js', 'shop.test', '[');
  const waiting = catalogue.prepare();
  catalogue.setFile('a.js', 'shop.test', toolFile({ name: 'last' }));
  catalogue.setFile('b.js', 'shop.test', undefined);
  await waiting;
  expect([namesOf(catalogue), catalogue.faults()]).toEqual([['shop.test/last'], []]);
});

test('of two files with one name the later is at fault, until the first goes', async () => {
  const catalogue = await loaded(toolFile());
  catalogue.setFile('0.js', 'shop.test', toolFile());
  await catalogue.prepare();
  expect(catalogue.faults()).toEqual([{ file: 'a.js', text: expect.stringContaining('is taken by 0.js') }]);
  catalogue.setFile('0.js', 'shop.test', undefined);
  expect([namesOf(catalogue), catalogue.faults()]).toEqual([['shop.test/probe'], []]);
});

test('a batch conflicts with a file that has not been evaluated yet, and with a batch at the same time', async () => {
  const catalogue = newCatalogue();
  catalogue.setFile('a.js', 'shop.test', toolFile());
  expect(await catalogue.add({ namespace: 'shop.test', source: toolFile() })).toEqual({ taken: 'probe' });
  const results = await Promise.all([1, 2].map(() => catalogue.add({ namespace: 'twice', source: toolFile() })));
  expect(results.flatMap(Object.keys)).toEqual(['added', 'taken']);
});

test("a file's tool that was replaced or removed is back when the file changes", async () => {
  const catalogue = await loaded(toolFile());
  await catalogue.add({ namespace: 'shop.test', source: toolFile({ name: 'posted' }), replaces: true });
  expect(namesOf(catalogue)).toEqual(['shop.test/posted']);
  catalogue.setFile('a.js', 'shop.test', `${toolFile()};`);
  await catalogue.prepare();
  expect(namesOf(catalogue)).toEqual(['shop.test/posted', 'shop.test/probe']);
});

test('posted tools have a limit together, and removing one makes room', async () => {
  const catalogue = newCatalogue();
  const source = `${toolFile()}${' '.repeat(MAX_CUSTOM_SOURCE_SIZE - 1000)}`;
  for (let n = 1; n * source.length < MAX_POSTED_SIZE; n++) await catalogue.add({ namespace: `n${n}`, source });
  await expect(catalogue.add({ namespace: 'more', source })).rejects.toMatchObject({ code: 'over_limit' });
  catalogue.remove(catalogue.tools()[0].id);
  expect(await catalogue.add({ namespace: 'more', source })).toHaveProperty('added');
});

test('a running call goes on when its tool is replaced', async () => {
  const catalogue = await loaded(toolFile({ execute: 'execute: async () => "old " + await pageInfo()' }));
  async function callHelper() {
    await catalogue.add({ namespace: 'shop.test', source: toolFile(), replaces: true });
    return 'call';
  }
  const outcome = await catalogue.tools()[0].run({ frames: async () => [FRAME], callHelper }, {}, NEVER);
  expect(outcome).toEqual({ status: 'completed', output: 'old call' });
});

test('a process ends by itself, with a worker at rest and files that wait', async () => {
  const contents = `import { CustomTools } from './src/tools/custom/custom-tools.ts';
    const catalogue = new CustomTools(() => {});
    catalogue.setFile('a.js', 'a', ${JSON.stringify(toolFile())});
    await catalogue.prepare();
    catalogue.setFile('b.js', 'b', '[');
    process.on('exit', () => console.log(catalogue.tools().length, catalogue.faults().length));`;
  const options = { bundle: true, write: false, format: 'esm', platform: 'node' };
  const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: '.' } });
  const { stdout } = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', outputFiles[0].text]);
  expect(stdout).toBe('1 0\n');
});
