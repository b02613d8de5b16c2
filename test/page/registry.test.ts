import { describe, expect, test } from 'vitest';
import { HELPERS, namesIn, REGISTRIES, SCRIPT, useBrowser } from './support.js';

const HEAD = SCRIPT + HELPERS;

describe.each(REGISTRIES)('%s', (_, webmcp) => {
  const world = useBrowser({ webmcp, reusesTab: true });
  const inPage = async (work) => (await world.open(HEAD)).evaluate(work);

  test('is the one under test', async () => {
    const isNative = await inPage(() => `${document.modelContext.registerTool}`.includes('[native code]'));
    expect(isNative).toBe(webmcp);
  });

  test('lists fresh, sorted copies with the standard members', async () => {
    const listed = await inPage(async () => {
      const inputSchema = { type: 'object' };
      const annotations = { readOnlyHint: 1, destructiveHint: true };
      await add('b');
      await add('C', undefined, { title: 'See', inputSchema, annotations });
      inputSchema.type = 'changed';
      (await entry('C')).inputSchema.type = 'changed';
      const tools = await document.modelContext.getTools();
      return tools.map((each) => ({ ...each, window: each.window === window }));
    });
    const home = { origin: world.site.origin, window: true };
    const annotations = { readOnlyHint: true, untrustedContentHint: false, consequentialHint: false, debugging: false };
    expect(listed).toEqual([
      { name: 'C', title: 'See', description: 'The tool C', inputSchema: { type: 'object' }, annotations, ...home },
      { name: 'b', title: '', description: 'The tool b', ...home },
    ]);
  });

  test('rejects bad registrations, in order, and keeps the first of a name', async () => {
    const seen = await inPage(async () => {
      await add('first', () => 'original');
      const cyclic = {};
      cyclic.self = cyclic;
      const signal = AbortSignal.abort('why');
      const cases = {
        nothing: [],
        noName: [{ description: 'd', execute() {} }],
        noDescription: [{ name: 'a', execute() {} }],
        noHandler: [{ name: 'first', description: 'd' }],
        duplicate: [tool('first', () => 'second'), { signal }],
        emptyName: [tool('')],
        spacedName: [tool('a b')],
        longName: [tool('a'.repeat(129))],
        emptyDescription: [tool('a', undefined, { description: '' })],
        textSchema: [tool('a', undefined, { inputSchema: '{}' })],
        nullSchema: [tool('a', undefined, { inputSchema: null })],
        cyclicSchema: [tool('a', undefined, { inputSchema: cyclic }), { signal }],
        vanishingSchema: [tool('a', undefined, { inputSchema: { toJSON() {} } })],
        aborted: [tool('a'), { signal, exposedTo: ['*'] }],
        wildcard: [tool('a'), { exposedTo: ['*'] }],
        insecure: [tool('a'), { exposedTo: ['http://example.com'] }],
      };
      const errors = {};
      for (const [key, parts] of Object.entries(cases))
        errors[key] = await failure(document.modelContext.registerTool(...parts));
      await add('a'.repeat(128));
      return { errors, count: (await names()).length, answer: await run('first') };
    });
    const all = (error, keys) => Object.fromEntries(keys.split(' ').map((key) => [key, error]));
    expect(seen).toEqual({
      errors: {
        ...all(
          'TypeError',
          'nothing noName noDescription noHandler textSchema nullSchema cyclicSchema vanishingSchema',
        ),
        ...all('InvalidStateError', 'duplicate emptyName spacedName longName emptyDescription'),
        ...all('SecurityError', 'wildcard insecure'),
        aborted: 'why',
      },
      count: 2,
      answer: 'original',
    });
  });

  test('fires toolchange for each change, before registerTool resolves', async () => {
    const log = await inPage(async () => {
      const log = [];
      const life = new AbortController();
      document.modelContext.ontoolchange = ({ type }) => log.push(type);
      const registered = document.modelContext.registerTool(tool('a'), { signal: life.signal });
      log.push('returned');
      log.push(`resolved ${await registered}`);
      life.abort();
      await next(document.modelContext, 'toolchange');
      return [...log, await names()];
    });
    expect(log).toEqual(['returned', 'toolchange', 'resolved undefined', 'toolchange', []]);
  });

  test('frees a name at once on abort', async () => {
    const seen = await inPage(async () => {
      const life = new AbortController();
      const first = failure(document.modelContext.registerTool(tool('a'), { signal: life.signal }));
      life.abort();
      await add('a', () => 'newer');
      return [await first, await run('a')];
    });
    expect(seen).toEqual(['AbortError', 'newer']);
  });

  test('answers executeTool with text', async () => {
    const seen = await inPage(async () => {
      await add('echo', ({ value }) => value);
      await add('fail', () => Promise.reject(new Error('no')));
      const values = [{ a: [1] }, 'text', '', 1, false, null, undefined];
      return {
        answers: await Promise.all(values.map((value) => run('echo', { value }))),
        thrown: await failure(run('fail')),
        textInput: await failure(run('echo', '{}')),
        vanishingInput: await failure(run('echo', { toJSON() {} })),
        byName: await failure(document.modelContext.executeTool('echo', {})),
        gone: await failure(document.modelContext.executeTool({ ...(await entry('echo')), name: 'gone' }, {})),
      };
    });
    expect(seen).toEqual({
      answers: ['{"a":[1]}', 'text', 'Operation succeeded', '1', 'false', 'null', 'undefined'],
      thrown: 'UnknownError',
      textInput: 'TypeError',
      vanishingInput: 'TypeError',
      byName: 'TypeError',
      gone: 'UnknownError',
    });
  });

  test('cancels a call', async () => {
    const seen = await inPage(async () => {
      const registry = document.modelContext;
      const stop = new AbortController();
      let signal;
      await add('slow', (_, options) => {
        signal = options.signal;
        return new Promise(() => {});
      });
      const [activated, canceled] = [next(registry, 'toolactivated'), next(registry, 'toolcancel')];
      const call = failure(run('slow', {}, { signal: stop.signal }));
      const started = (await activated).toolName;
      stop.abort('enough');
      return [started, await call, (await canceled).toolName, signal.aborted];
    });
    expect(seen).toEqual(['slow', 'enough', 'slow', true]);
  });

  test('starts a tool after executeTool has returned, and tells it of a cancellation after the caller', async () => {
    const log = await inPage(async () => {
      const registry = document.modelContext;
      const [log, stop] = [[], new AbortController()];
      await add('slow', (_, { signal }) => {
        log.push('started');
        signal.onabort = () => log.push(signal.reason.name);
        return new Promise(() => {});
      });
      registry.executeTool(await entry('slow'), {}, { signal: stop.signal }).catch((reason) => log.push(reason));
      log.push('returned');
      await next(registry, 'toolactivated');
      stop.abort('enough');
      await next(registry, 'toolcancel');
      return log;
    });
    expect(log).toEqual(['returned', 'started', 'enough', 'AbortError']);
  });

  test('activates a tool that throws at once, and does not cancel a call that has ended', async () => {
    const seen = await inPage(async () => {
      const stop = new AbortController();
      let signal;
      await add('broken', (_, options) => {
        signal = options.signal;
        throw new Error('no');
      });
      const activated = next(document.modelContext, 'toolactivated');
      const error = await failure(run('broken', {}, { signal: stop.signal }));
      stop.abort();
      await new Promise((resolve) => setTimeout(resolve));
      return [error, (await activated).toolName, signal.aborted];
    });
    expect(seen).toEqual(['UnknownError', 'broken', false]);
  });

  describe.each(['origin', 'otherSite'])('with a frame at %s', (at) => {
    const slowFor = (origin) => `<script>
      window.started = new Promise((start) => {
        const execute = (_, { signal }) => new Promise(() => start(signal));
        document.modelContext.registerTool(tool('slow', execute), { exposedTo: ['${origin}'] });
      });
    </script>`;
    const framed = (html) => `<iframe allow="tools" src="${world.site.page(HEAD + html, world.site[at])}"></iframe>`;

    async function beginCall(caller, owner, origin) {
      const options = { fromOrigins: [origin] };
      await expect.poll(() => namesIn(caller, options)).toEqual(['slow']);
      await caller.evaluate(async (options) => {
        window.slow = await entry('slow', options);
        window.call = failure(document.modelContext.executeTool(slow, {}));
      }, options);
      await owner.evaluate(() => started);
    }

    test.each([
      ['is removed', () => document.querySelector('iframe').remove()],
      ['navigates', () => document.querySelector('iframe').setAttribute('src', 'about:blank')],
    ])("ends a call when the tool's frame %s", async (_, leave) => {
      const page = await world.open(HEAD + framed(slowFor(world.site.origin)));
      await beginCall(page, page.frames()[1], world.site[at]);
      await page.evaluate(leave);
      expect(await page.evaluate(() => call)).toBe('UnknownError');
      await expect.poll(() => namesIn(page, { fromOrigins: [world.site[at]] })).toEqual([]);
      const again = await page.evaluate(() => failure(document.modelContext.executeTool(slow, {})));
      expect(again).toMatch(/UnknownError|InvalidStateError/);
    });

    test("cancels a call when the caller's frame is removed", async () => {
      const page = await world.open(HEAD + slowFor(world.site[at]) + framed(''));
      await beginCall(page.frames()[1], page, world.site.origin);
      await page.evaluate(() => document.querySelector('iframe').remove());
      await expect.poll(() => page.evaluate(async () => (await started).aborted)).toBe(true);
    });
  });

  test("refuses everything in a removed frame's registry", async () => {
    const page = await world.open(`${HEAD}<iframe src="${world.site.page(HEAD)}"></iframe>`);
    const errors = await page.evaluate(async () => {
      await add('outer');
      const [outer, registry] = [await entry('outer'), frames[0].document.modelContext];
      document.querySelector('iframe').remove();
      const asked = [registry.getTools(), registry.executeTool(outer, {}), registry.registerTool(tool('late'))];
      return Promise.all(asked.map(failure));
    });
    expect(errors).toEqual(Array(3).fill('InvalidStateError'));
  });

  test('shows the tools of a same-origin frame while it is there', async () => {
    const page = await world.open(`${HEAD}<iframe src="${world.site.page(HEAD)}"></iframe>`);
    const seen = await page.evaluate(async () => {
      const changed = next(document.modelContext, 'toolchange');
      await frames[0].add('inner');
      await changed;
      const seen = [(await entry('inner')).window === frames[0], await run('inner')];
      document.querySelector('iframe').remove();
      return seen;
    });
    expect(seen).toEqual([true, 'inner']);
    await expect.poll(() => namesIn(page)).toEqual([]);
  });

  test('shows a tool to another origin only with both exposedTo and fromOrigins', async () => {
    const { site } = world;
    const child = site.page(
      `${HEAD}<script>
        window.life = new AbortController();
        add('private');
        document.modelContext.registerTool(tool('elsewhere'), { exposedTo: ['https://example.com'] });
        document.modelContext.registerTool(tool('shared', (input) => input), { exposedTo: ['${site.origin}/path'], signal: life.signal });
      </script>`,
      site.otherSite,
    );
    const page = await world.open(`${HEAD}<iframe allow="tools" src="${child}"></iframe>`);
    const options = { fromOrigins: [site.otherSite] };
    await expect.poll(() => namesIn(page, options)).toEqual(['shared']);
    const seen = await page.evaluate(async (options) => {
      const registry = document.modelContext;
      const shared = await entry('shared', options);
      window.changed = next(registry, 'toolchange');
      return {
        unasked: await names(),
        origin: shared.origin,
        answer: await registry.executeTool(shared, { a: 1 }),
        forged: await failure(registry.executeTool({ ...shared, name: 'private' }, {})),
        insecure: await failure(registry.getTools({ fromOrigins: ['http://example.com'] })),
      };
    }, options);
    expect(seen).toEqual({
      unasked: [],
      origin: site.otherSite,
      answer: '{"a":1}',
      forged: 'UnknownError',
      insecure: 'SecurityError',
    });
    await page.frames()[1].evaluate(() => life.abort());
    await page.evaluate(() => changed);
    expect(await namesIn(page, options)).toEqual([]);
  });

  test('shows an exposed tool to a frame that comes later, and forgets one whose frame has left', async () => {
    const { site } = world;
    const expose = (name, to) =>
      `<script>document.modelContext.registerTool(tool('${name}'), { exposedTo: ['${to}'] })</script>`;
    const child = site.page(HEAD + expose('inner', site.origin), site.otherSite);
    const page = await world.open(
      `${HEAD}${expose('outer', site.otherSite)}<iframe allow="tools" src="${child}"></iframe>`,
    );
    await expect.poll(() => namesIn(page.frames()[1], { fromOrigins: [site.origin] })).toEqual(['inner', 'outer']);
    await expect.poll(() => namesIn(page, { fromOrigins: [site.otherSite] })).toEqual(['inner', 'outer']);
    await page.frames()[1].goto(site.page('empty', site.otherSite));
    await expect.poll(() => namesIn(page, { fromOrigins: [site.otherSite] })).toEqual(['outer']);
  });
});
