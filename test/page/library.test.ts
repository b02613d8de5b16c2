import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { HELPERS, MODULE, namesIn, REGISTRIES, SCRIPT, useBrowser } from './support.js';

test('the script is at most 21 KB gzipped', () => {
  expect(gzipSync(readFileSync('dist/pagewire.page.js')).length).toBeLessThanOrEqual(21_000);
});

test('importing the module on a server does nothing', async () => {
  expect(Object.keys(await import('../../dist/page.js'))).toContain('install');
});

describe('installing', () => {
  const world = useBrowser({ reusesTab: true });

  test('needs no eval and makes no request', async () => {
    const csp = "default-src 'none'; script-src 'self'; require-trusted-types-for 'script'";
    world.site.routes.set('/watch.js', {
      type: 'text/javascript',
      body: "window.violations = []; addEventListener('securitypolicyviolation', (event) => violations.push(event.blockedURI))",
    });
    const body = `<script src="/watch.js"></script>${SCRIPT}<form toolname=f tooldescription=d></form>`;
    const page = await world.open(world.site.page({ body, headers: { 'content-security-policy': csp } }));
    const seen = await page.evaluate(async () => {
      await document.modelContext.registerTool({ name: 'a', description: 'd', execute: () => 'ran' });
      const answer = await navigator.modelContext.callTool({ name: 'a' });
      const fetched = performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname);
      return { answer, violations, fetched: fetched.filter((path) => path !== '/favicon.ico').sort() };
    });
    expect(seen).toEqual({ answer: 'ran', violations: [], fetched: ['/dist/pagewire.page.js', '/watch.js'] });
  });

  test('adds one global', async () => {
    const page = await world.open(`<script>const before = Object.keys(window)</script>${SCRIPT}`);
    const added = await page.evaluate(() => Object.keys(window).filter((key) => !before.includes(key)));
    expect(added).toEqual(['pagewire']);
  });

  test("steps aside for another library's registry and alias", async () => {
    const page = await world.open(
      `<script>document.modelContext = { theirs: 1 }; navigator.modelContext = { theirs: 2 }</script>${SCRIPT}`,
    );
    expect(await page.evaluate(() => [document.modelContext, navigator.modelContext])).toEqual([
      { theirs: 1 },
      { theirs: 2 },
    ]);
  });

  test('twice gives one registry, and a call runs once', async () => {
    const page = await world.open(
      `${SCRIPT}${HELPERS}<script>let runs = 0; add('a', () => ++runs)</script>${SCRIPT}${MODULE}`,
    );
    const seen = await page.evaluate(async () => [
      lib.install(),
      await names(),
      (await lib.callTool('a')).output,
      runs,
    ]);
    expect(seen).toEqual([true, ['a'], 1, 1]);
  });

  test('declines on an insecure origin, and names it', async () => {
    const page = await world.open(SCRIPT + MODULE, world.site.insecure);
    expect(await page.evaluate(() => 'modelContext' in document || 'modelContext' in navigator)).toBe(false);
    expect(page.warnings).toEqual([expect.stringContaining(world.site.insecure)]);
    expect(await page.evaluate(() => lib.install({ allowInsecureContext: true }) && !!document.modelContext)).toBe(
      true,
    );
    const allowed = await world.open(SCRIPT.replace('src', 'data-allow-insecure src') + HELPERS, world.site.insecure);
    expect(await allowed.evaluate(() => add('a').then(() => run('a')))).toBe('a');
    expect(allowed.warnings).toEqual([]);
  });

  test("readers see a site's own registries, in frames too, and notice silent changes", async () => {
    const own = (name) => `${HELPERS}<script>navigator.modelContext = { tools: [tool('${name}')] }</script>`;
    const page = await world.open(`${own('top')}${MODULE}<iframe src="${world.site.page(own('inner'))}"></iframe>`);
    const seen = await page.evaluate(async () => {
      const before = (await lib.listTools()).map(({ name }) => name);
      const { output } = await lib.callTool('inner');
      const after = await new Promise((resolve) =>
        lib.onToolsChange((tools) => (tools.length === 2 ? navigator.modelContext.tools.pop() : resolve(tools))),
      );
      return [before, output, after.map(({ name }) => name)];
    });
    expect(seen).toEqual([['top', 'inner'], 'inner', ['inner']]);
  });
});

describe.each(REGISTRIES)('with %s', (_, webmcp) => {
  const world = useBrowser({ webmcp, reusesTab: true });
  const open = (html = '') => world.open(SCRIPT + HELPERS + MODULE + html);

  test('the older API works, and warns once', async () => {
    const page = await open();
    await page.evaluate(() => add('standard').then(lib.listTools));
    expect(page.warnings).toEqual([]);
    const seen = await page.evaluate(async () => {
      const old = navigator.modelContext;
      old.provideContext({ tools: [tool('replaced'), tool('a')] });
      old.provideContext({
        tools: [tool('a', ({ n }, client) => client.requestUserInteraction(() => n + 1)), tool('b')],
      });
      old.registerTool(tool('fail', () => Promise.reject(new Error('No stock'))));
      old.registerTool(tool('c')).unregister();
      old.unregisterTool('b');
      return {
        tools: old.tools.filter(({ name }) => name !== 'standard').map(({ name, execute }) => [name, typeof execute]),
        answers: [await old.callTool({ name: 'a', arguments: { n: 1 } }), await old.callTool('a', { n: 2 })],
        failures: [await old.callTool({ name: 'fail' }), await old.callTool({ name: 'b' }), await old.callTool()],
        names: await names(),
        isListed: old.tools.some(({ name }) => name === 'standard'),
      };
    });
    const failure = (text) => ({ isError: true, content: [{ type: 'text', text: expect.stringContaining(text) }] });
    expect(seen).toEqual({
      tools: [
        ['a', 'undefined'],
        ['fail', 'undefined'],
      ],
      answers: [2, 3],
      failures: [failure('No stock'), failure('no tool "b"'), failure('no tool')],
      names: ['a', 'fail', 'standard'],
      isListed: !webmcp,
    });
    await page.evaluate(() => navigator.modelContext.clearContext());
    expect(await namesIn(page)).toEqual(['standard']);
    expect(page.warnings).toEqual([expect.stringContaining('document.modelContext')]);
  });

  test('registerTool keeps what a registry drops', async () => {
    const seen = await (await open()).evaluate(async () => {
      const more = { annotations: { destructiveHint: true }, outputSchema: { type: 'object' } };
      await lib.registerTool(tool('a', ({ fail }) => (fail ? Promise.reject(new Error('No stock')) : '12'), more));
      return [(await lib.listTools())[0], await lib.callTool('a'), await lib.callTool('a', { fail: true })];
    });
    expect(seen).toMatchObject([
      { annotations: { destructiveHint: true }, outputSchema: { type: 'object' } },
      { status: 'completed', output: '12' },
      { status: 'error', errorText: 'No stock' },
    ]);
  });

  test('readers get whole lists, a settled list, and calls that never reject', async () => {
    const seen = await (await open()).evaluate(async () => {
      const lists = [];
      const stop = lib.onToolsChange((tools) => {
        lists.push(tools.map(({ name }) => name));
        if (tools.length === 1) add('b');
      });
      add('a', () => new Promise(() => {}));
      const settled = await lib.settledTools({ quietMs: 1000 });
      stop();
      const outcomes = [await lib.callTool('none'), await lib.callTool('a', {}, { signal: AbortSignal.timeout(10) })];
      return [
        lists,
        settled.length,
        outcomes.map(({ status }) => status),
        (await lib.settledTools({ timeoutMs: 0 })).length,
      ];
    });
    expect(seen).toEqual([[['a'], ['a', 'b']], 2, ['error', 'canceled'], 2]);
  });

  test('a form without toolautosubmit answers readers at once, unless it refuses the input', async () => {
    const page = await open('<form toolname=f tooldescription=d><input name=q><button>Go</button></form>');
    const seen = await page.evaluate(async () => [
      (await lib.callTool('f', { other: 1 })).status,
      (await lib.callTool('f', { q: 'tea' })).status,
      document.forms[0].q.value,
    ]);
    expect(seen).toEqual(['error', 'awaiting_submission', 'tea']);
  });
});
