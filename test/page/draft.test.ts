import { describe, expect, test } from 'vitest';
import { HELPERS, REGISTRIES, SCRIPT, useBrowser } from './support.js';

const HEAD = SCRIPT + HELPERS;

describe.each(REGISTRIES)("the draft's interface, with %s", (_, webmcp) => {
  const world = useBrowser({ webmcp });
  const inPage = async (work, head = HEAD) => (await world.open(head)).evaluate(work);

  test('the registry and its events are of global classes', async () => {
    const seen = await inPage(async () => {
      const registry = document.modelContext;
      const activated = next(registry, 'toolactivated');
      await add('a');
      await run('a');
      const made = new ToolCancelEvent('toolcancel', { toolName: 'b', bubbles: true });
      return {
        kinds: [registry instanceof ModelContext, (await activated) instanceof ToolActivatedEvent],
        names: [`${registry}`, ToolCancelEvent.name],
        own: Object.keys(registry),
        made: [made.toolName, made.bubbles, made instanceof ToolActivatedEvent, new ToolActivatedEvent('x').toolName],
        second: await failure((async () => new ModelContext())()),
      };
    });
    expect(seen).toEqual({
      kinds: [true, true],
      names: ['[object ModelContext]', 'ToolCancelEvent'],
      own: [],
      made: ['b', true, false, ''],
      second: 'TypeError',
    });
  });

  test('waitForToolsUntil holds until every promise has settled, and getTools does not wait', async () => {
    const seen = await inPage(async () => {
      const holds = () => document[Symbol.for('pagewire.holds')];
      const [first, second] = [Promise.withResolvers(), Promise.withResolvers()];
      for (const { promise } of [first, second]) document.modelContext.waitForToolsUntil(promise);
      const seen = [await names(), holds()];
      first.resolve();
      await first.promise;
      seen.push(holds());
      second.reject(new Error('no tools after all'));
      await failure(second.promise);
      return [...seen, holds()];
    });
    expect(seen).toEqual([[], 2, 1, 0]);
  });

  test("a site's own Tool stays its own", async () => {
    const declared = `<script>var Tool = 'mine'</script>${HEAD}`;
    expect(await inPage(async () => [await add('a').then(() => run('a')), Tool], declared)).toEqual(['a', 'mine']);
    expect(await inPage(() => Tool.mine, `${HEAD}<script>class Tool { static mine = 1 }</script>`)).toBe(1);
  });

  test('a copy of an entry can be called', async () => {
    const answers = await inPage(async () => {
      await add('a');
      const { window, ...fields } = await entry('a');
      const copies = [{ ...(await entry('a')) }, { ...JSON.parse(JSON.stringify(fields)), window }];
      return Promise.all(copies.map((copy) => document.modelContext.executeTool(copy, {})));
    });
    expect(answers).toEqual(['a', 'a']);
  });

  if (webmcp) return;

  test('getTools gives Tool objects', async () => {
    const seen = await inPage(async () => {
      const outputSchema = { type: 'number' };
      await add('full', undefined, { inputSchema: { type: 'object' }, outputSchema });
      await add('plain');
      outputSchema.type = 'changed';
      const tools = await document.modelContext.getTools();
      return tools.map((each) => [
        each instanceof Tool && each.source === window,
        each.inputSchema,
        each.outputSchema,
        each.annotations === null,
      ]);
    });
    expect(seen).toEqual([
      [true, { type: 'object' }, { type: 'number' }, true],
      [true, null, null, true],
    ]);
  });

  test.each(['origin', 'otherSite'])('a Tool never reaches the next document of its frame, at %s', async (at) => {
    const { site } = world;
    const expose = `document.modelContext.registerTool(tool('inner'), { exposedTo: ['${site.origin}'] })`;
    const child = site.page(`${HEAD}<script>${expose}</script>`, site[at]);
    const page = await world.open(`${HEAD}<iframe allow="tools" src="${child}"></iframe>`);
    const options = { fromOrigins: [site[at]] };
    await page.waitForFunction(async (options) => (window.first = await entry('inner', options)), {}, options);
    expect(await page.evaluate(() => first.source === frames[0])).toBe(true);
    await page.frames()[1].goto(`${child}?again`);
    await page.waitForFunction(async (options) => first.source === null && entry('inner', options), {}, options);
    expect(await page.evaluate(() => failure(document.modelContext.executeTool(first)))).toBe('InvalidStateError');
  });
});
