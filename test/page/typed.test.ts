import { toStandardJsonSchema } from '@valibot/to-json-schema';
import ts from 'typescript';
import * as v from 'valibot';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { defineTool } from '../../src/page/entries/library.js';
import { reactBundle } from '../support/react-bundle.js';
import { HELPERS, MODULE, namesIn, REGISTRIES, useBrowser } from './support.js';

const valibotSchema = v.object({ item: v.string(), count: v.optional(v.number(), 1) });

test.each([
  ['Zod', z.object({ item: z.string(), count: z.number().default(1) })],
  ['Valibot', toStandardJsonSchema(valibotSchema)],
])('defineTool lists and checks a %s schema', async (_, inputSchema) => {
  const inputs = [];
  const tool = defineTool({ name: 'buy', description: 'Buys', inputSchema, execute: (input) => inputs.push(input) });
  expect(tool.inputSchema).toMatchObject({
    type: 'object',
    properties: { item: { type: 'string' } },
    required: ['item'],
  });
  expect(await tool.execute({ item: 7 })).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('item: ') }],
  });
  await tool.execute({ item: 'tea' });
  expect(inputs).toEqual([{ item: 'tea', count: 1 }]);
});

test('defineTool says what a schema lacks', () => {
  const define = (more) => defineTool({ name: 'buy', description: 'Buys', execute() {}, ...more });
  expect(() => define({ inputSchema: valibotSchema })).toThrow('toStandardJsonSchema');
  expect(() => define({ inputSchema: { type: 'object' } })).toThrow('not a Standard Schema');
  expect(define({ inputSchema: valibotSchema, jsonSchema: { type: 'object' } }).inputSchema).toEqual({
    type: 'object',
  });
});

test("the handler's input type is inferred", () => {
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    types: [],
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ES2023,
  };
  const program = ts.createProgram(['test/page/fixtures/inference.ts'], options);
  const faults = program.getSemanticDiagnostics(program.getSourceFile('test/page/fixtures/inference.ts'));
  expect(faults.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, ' '))).toEqual([]);
});

const app = reactBundle('test/page/fixtures/app.tsx', 'development');

describe.each(REGISTRIES)('React in StrictMode, with %s', (_, webmcp) => {
  const world = useBrowser({ webmcp, reusesTab: true });
  const open = () =>
    world.open(`${HELPERS}${MODULE}<div id=root></div><script src="${world.site.page(app)}"></script>`);

  test('useTool ties a tool to a component, and calls the latest handler', async () => {
    const page = await open();
    await page.evaluate(() => show('Counter', {}));
    await expect.poll(() => namesIn(page)).toEqual(['count']);
    await page.evaluate(() => {
      window.changes = 0;
      document.modelContext.addEventListener('toolchange', () => changes++);
    });
    expect(await page.evaluate(() => run('count', { by: 2 }))).toBe('2');
    await page.waitForFunction(() => root.textContent === '2');
    expect(await page.evaluate(async () => [await run('count', { by: 3 }), changes])).toEqual(['5', 0]);
    expect(await page.evaluate(() => run('count', { by: 'x' }))).toContain('invalid');

    for (const [props, names] of [
      [{ name: 'renamed' }, ['renamed']],
      [{ enabled: false }, []],
      [{}, ['count']],
    ]) {
      await page.evaluate((given) => show('Counter', given), props);
      await expect.poll(() => namesIn(page)).toEqual(names);
    }
    await page.evaluate(() => show());
    await expect.poll(() => namesIn(page)).toEqual([]);
    expect(page.warnings).toEqual([]);
  });

  async function openBasket() {
    const page = await open();
    await page.evaluate(() => show('Basket', {}));
    await expect.poll(() => namesIn(page)).toHaveLength(5);
    return page;
  }

  test('parallel calls lose no update, be they of one tool or several', async () => {
    const page = await openBasket();
    const answers = await page.evaluate(() =>
      Promise.all(['add', 'add', 'fetch', 'fetch', 'add'].map((name, item) => run(name, { item }))),
    );
    expect(answers).toEqual(['1', '2', '3', '4', '5']);
    await expect.poll(() => page.evaluate(() => root.textContent)).toBe('0,1,2,3,4');
  });

  test('a call that never ends lets the next run, and one that is canceled while it waits never runs', async () => {
    const page = await openBasket();
    const seen = await page.evaluate(async () => {
      const stop = new AbortController();
      void run('hang');
      await next(document.modelContext, 'toolactivated');
      const canceled = failure(run('add', { item: 'dropped' }, { signal: stop.signal }));
      await next(document.modelContext, 'toolactivated');
      stop.abort();
      return [await canceled, await run('add', { item: 'kept' })];
    });
    expect(seen).toEqual(['AbortError', '1']);
    await expect.poll(() => page.evaluate(() => root.textContent)).toBe('kept');
  });

  test.each(['disabling', 'unmounting'])(
    'a call does not run once the one before it has ended the tool by %s',
    async (name) => {
      const page = await openBasket();
      const seen = await page.evaluate(async (name) => {
        const listed = await entry(name);
        return Promise.all(['a', 'b'].map((item) => failure(document.modelContext.executeTool(listed, { item }))));
      }, name);
      expect(seen).toEqual(['no failure', 'UnknownError']);
      expect(await page.evaluate(() => root.textContent)).toBe('a');
    },
  );

  if (!webmcp)
    test("a form's controlled inputs change the app's state", async () => {
      const page = await open();
      await page.evaluate(() => lib.install() && show('Order', {}));
      await expect.poll(() => namesIn(page)).toEqual(['order']);
      const input = { item: 'tea', size: 'm', gift: true, pay: 'cash' };
      expect(JSON.parse(await page.evaluate((given) => run('order', given), input))).toEqual(input);
    });
});
