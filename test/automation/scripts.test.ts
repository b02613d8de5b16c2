// `webmcp_evaluate`, and the places of errors in a page's original source.
import { transformSync } from 'esbuild';
import { beforeEach, describe, expect, test } from 'vitest';
import { MAX_SOURCE_MAP_SIZE } from '../../src/core/source-maps.js';
import { answerElicitations, ELICITING_CLIENT } from '../support/elicitation.js';
import { native, script, tool } from '../support/pages.js';
import { textOf } from '../support/pagewire.js';
import { counted, DEBUG_INPUTS } from './calls.js';
import { click, plain, referenceOf, sharedAgent } from './steps.js';

/** The answers of an agent's scripts, each checked for whether it is an error. */
function scriptsOf(agent) {
  async function answer(isError, script, more) {
    const result = await agent.call('webmcp_evaluate', { script, ...more });
    expect(Boolean(result.isError), textOf(result)).toBe(isError);
    return textOf(result);
  }
  const run = (...given) => answer(false, ...given);
  return {
    run,
    failure: (...given) => answer(true, ...given),
    resultOf: async (...given) => /^Result: (.*)/.exec(await run(...given))[1],
  };
}

describe('with the default policy', () => {
  const agent = sharedAgent([], { reusesTab: true });
  const { run, failure, resultOf } = scriptsOf(agent);

  test("a script has the page's globals under a strict policy, and its own names end with it", async () => {
    const headers = {
      'content-security-policy': "default-src 'none'; script-src 'nonce-a'; require-trusted-types-for 'script'",
    };
    await agent.visit({
      headers,
      body: '<script nonce="a">const stock = Promise.resolve(41), bundle = "own"</script>',
    });
    expect(await resultOf('const stock = 1; stock')).toBe('1');
    expect(await resultOf('[await stock + 1, bundle, this === window]')).toBe('[42, "own", true]');
    expect(await agent.text('webmcp_evaluate', { function: '() => 3' })).toMatch(/^Result: 3\n\nNothing has changed/);
  });

  test('values of any kind are readable, and a long one says that it is cut', async () => {
    await agent.visit('<p>Teas');
    const values = {
      '{ a: [1, "two\\n", null] }': '{"a": [1, "two\\n", null]}',
      '((a = {}) => (a.self = a))()': '{"self": [circular]}',
      'new Map([[1, new Set([2n ** 64n])]])': 'Map {1 => Set [18446744073709551616n]}',
      'new RangeError("no", { cause: -0 })': 'RangeError: "no" {"cause": -0}',
      'new (class Tea { tins = undefined })()': 'Tea {"tins": undefined}',
      '{ get a() { throw new Error("no") }, b: NaN }': '{"a": [unreadable: "no"], "b": NaN}',
      'new Date(0)': 'Date "1970-01-01T00:00:00.000Z"',
      'new Headers({ a: "b" })': 'Headers [["a", "b"]]',
      window: '[Window]',
      'Symbol("a\\n[e1 button]")': 'Symbol(a\\n\\[e1 button])',
      '[[[[[[[[[1]]]]]]]]][0].concat([[[[[[[[[[2]]]]]]]]]])': '[[[[[[[[1]]]]]]], [[[[[[[[[nested too deeply]]]]]]]]]]',
    };
    expect(await resultOf(`[${Object.keys(values)}]`)).toBe(`[${Object.values(values).join(', ')}]`);
    const long = await run('(function* () { for (;;) yield "tea" })()');
    expect(long).toMatch(/^Result: Generator \["tea", .{9000,10000}…\nThe value is cut off/);
  });

  test('elements come back as references, which steps and scripts can use', async () => {
    await agent.visit(
      `<button id="add" class="big" onclick="this.after(' Added')">Add</button><form><input name="id"></form>`,
    );
    const found = await resultOf('[add, document.createElement("p"), document.forms[0]]');
    expect(plain(found)).toMatch(
      /^\[\[button "Add"\] <button#add\.big>, \[not in the page\] <p>, \[form\] .* <form>\]$/,
    );
    const add = referenceOf(found, 'button');
    expect(await agent.act(click(add))).toContain('Added');
    expect(await failure(`${add}.id`)).toContain(`that element is $${add}.`);
    expect(await run(`$${add}.remove()`)).toContain('No longer shown');
    expect(await failure(`document.title = 'ran'; $${add}`)).toContain(`not run. ${add} is no longer in the page`);
    expect(await resultOf('document.title')).toBe('""');
  });

  test('a throw is an error with its line, and a syntax error runs nothing', async () => {
    const { url } = await agent.visit(script('function brew() { null.leaf }'));
    expect((await failure('await 0;\nbrew()')).split('\n', 2)).toEqual([
      `The script threw in line 2: TypeError: "Cannot read properties of null (reading 'leaf')"`,
      expect.stringContaining(`    at brew (${url}:1:`),
    ]);
    expect(await failure('Promise.reject({ code: 7 })')).toMatch(/^The script threw: {"code": 7}/);
    expect(await failure('brew();\n1 +* 2')).toMatch(/not run\. SyntaxError: .*, in line 2\./);
  });

  test('its requests, dialogs and navigations are waited for and told', async () => {
    const late = agent.site.page((_, response) => setTimeout(() => response.end('Brewed'), 150));
    await agent.visit('<p>Teas</p>');
    const fetching = `void fetch('${late}').then((r) => r.text()).then((text) => document.body.append(text))`;
    expect(await run(fetching)).toMatch(/New or changed:\n.*Brewed/s);
    expect(await run('confirm("Pour?")')).toMatch(/^Result: false\n.*The page asked "Pour\?"/s);
    expect(await run(`location.href = '${agent.site.page('<h1>Next</h1>')}'; 5`)).toMatch(/^Result: 5\n.*# Next/s);

    const reloaded = counted(agent.site, '<h1>Again</h1>');
    await agent.call('webmcp_navigate', { to: reloaded.url });
    expect(await failure('location.reload(); await new Promise(() => {})')).toMatch(/Its page navigated.*# Again/s);
    expect(reloaded.requests).toHaveLength(2);
  });

  test('a frame is chosen by its address or by an element, and has to allow debugging itself', async () => {
    const { site } = agent;
    const frames = [site.origin, site.otherSite, site.insecure].map((origin, index) =>
      site.page(`<title>frame ${index + 1}</title><button>In ${index + 1}</button>`, origin),
    );
    await agent.visit(frames.map((url) => `<iframe src="${url}"></iframe>`).join(''));
    const reading = await agent.read();
    const [same, other, remote] = [1, 2, 3].map((number) => referenceOf(reading, `button "In ${number}"`));
    const element = referenceOf(await resultOf('document.querySelector("iframe")'), 'iframe');
    expect(await resultOf('document.title', { frame: element })).toBe('"frame 1"');
    expect(await resultOf('document.title', { frame: '127.0.0.1' })).toBe('"frame 2"');
    expect(await failure('1', { frame: '1' })).toContain('No frame matches "1"');
    expect(await resultOf(`[document.title, $${other}]`)).toBe(`["frame 2", [${other} button "In 2"] <button>]`);
    expect(await resultOf('frames[0].document.querySelector("button")')).toContain(`[${same} button`);
    expect(await failure('1', { frame: 'page' })).toMatch(/3 frames match "page"\..*(\n- http.*){3}/);
    expect(await failure(`[$${same}, $${other}]`)).toContain(`${other} is in another`);
    for (const call of [['1', { frame: 'intranet' }], [`$${remote}.remove()`]])
      expect(await failure(...call)).toMatch(/^denied: The script was not run.*--page-access debug/);
  });

  test("no script runs in the browser's error page, or in an inspector", async () => {
    await agent.call('webmcp_navigate', { to: agent.site.page((request) => request.socket.destroy()) });
    expect(await failure('1')).toMatch(/^denied: /);
    await agent.visit('<body><pagewire-inspector fullscreen></pagewire-inspector>');
    expect(await failure('1')).toMatch(/^denied: .*inspector/);
  });

  describe('source maps', () => {
    const SOURCE = `interface Cart {
  items: number[];
}
globalThis.total = (cart: Cart) => {
  return cart.items.length;
};`;
    const PLACE = 'src/cart.ts:5:15)';
    const { code, map } = transformSync(SOURCE, {
      loader: 'ts',
      minify: true,
      sourcemap: true,
      sourcefile: 'src/cart.ts',
    });
    const INLINE = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
    const json = (body) => ({ type: 'application/json', body });

    /** Opens a page whose button throws in a script with this source map, and returns the script's address. */
    async function visitWithMap(mapUrl, { headers, html = '' } = {}) {
      const url = agent.site.page({ type: 'text/javascript', body: `${code}//# sourceMappingURL=${mapUrl}` });
      await agent.visit({
        headers,
        body: `<script src="${url}"></script><button onclick="total()">Pay</button>${html}`,
      });
      return url;
    }

    test("an error has its original place in a step's answer, in the console and in a script's answer", async () => {
      const cookies = [];
      const serveMap = ({ headers }, response) => {
        cookies.push(headers.cookie);
        response.end(map);
      };
      await visitWithMap(agent.site.page(serveMap, ''), { headers: { 'set-cookie': 'user=ana' } });
      expect(await agent.act(click('Pay'))).toContain(PLACE);
      expect(await agent.text('webmcp_read_console')).toContain(PLACE);
      expect(await agent.text('webmcp_evaluate', { script: 'total()' })).toContain(PLACE);
      expect(cookies).toEqual([undefined]);
    });

    test("a tool's call tells where its handler threw, and of an uncaught error, but not of an earlier one", async () => {
      const press = tool('press', `() => document.querySelector('button').click()`);
      await visitWithMap(INLINE, { html: native(tool('sum', '() => total()'), press, tool('fine')) });
      expect(await agent.text('sum')).toMatch(/reading 'items'.*The tool threw at .*src\/cart\.ts:5:15/s);
      expect(await agent.text('press')).toMatch(/Uncaught TypeError: .*src\/cart\.ts:5:15\)/s);
      await agent.act(click('Pay'));
      expect(await agent.text('fine')).toBe('fine ran');
    });

    test("an inline map is the running script's, and needs no request", async () => {
      const url = await visitWithMap(INLINE, { headers: { 'content-security-policy': "connect-src 'none'" } });
      agent.site.routes.delete(new URL(url).pathname);
      expect(await agent.act(click('Pay'))).toContain(PLACE);
    });

    test('a script from eval has its map too, and an error that is given to reportError', async () => {
      const evaluated = `${code}//# sourceMappingURL=${INLINE}\n//# sourceURL=webpack-internal:///(app)/./cart.js`;
      const button = '<button onclick="try { total() } catch (error) { reportError(error) }">Pay</button>';
      await agent.visit(`<script>eval(${JSON.stringify(evaluated)})</script>${button}`);
      expect(await agent.act(click('Pay'))).toContain(PLACE);
    });

    test('a map of another origin is not asked for, also not through a redirect', async () => {
      const { site } = agent;
      const elsewhere = counted(site, '', site.otherSite);
      const redirect = site.page((_, response) => response.writeHead(302, { location: elsewhere.url }).end());
      for (const mapUrl of [elsewhere.url, redirect]) {
        const url = await visitWithMap(mapUrl);
        expect(await agent.act(click('Pay'))).toContain(`${url}:1:`);
      }
      expect(elsewhere.requests).toEqual([]);
    });

    test("a map that is missing, too large or malformed leaves the browser's place, and is no error of the page", async () => {
      const malformed = counted(agent.site, 'no map');
      for (const mapUrl of [
        '/missing.map',
        agent.site.page(json(map.padEnd(MAX_SOURCE_MAP_SIZE + 1))),
        malformed.url,
      ]) {
        const url = await visitWithMap(mapUrl);
        const answers = [await agent.act(click('Pay')), await agent.text('webmcp_read_console')];
        for (const answer of answers) expect(answer).toContain(`${url}:1:`);
        expect([...answers, await agent.text('webmcp_read_network')].join()).not.toContain(mapUrl);
      }
      expect(malformed.requests).toHaveLength(1);
    });
  });
});

describe('with a short time limit, and a person who is asked', () => {
  const agent = sharedAgent(['--timeout', '3', '--confirm', 'consequential', '--page-access', 'debug'], {
    reusesTab: true,
    clientOptions: ELICITING_CLIENT,
  });
  const { failure, resultOf } = scriptsOf(agent);
  const approveAll = () => answerElicitations(agent.client, ...Array(100).fill('accept'));
  beforeEach(() => void approveAll());

  /** Lets most of the time limit pass, so that a loop after it costs little CPU time. */
  const IDLE = 'await new Promise((resolve) => setTimeout(resolve, 1500));';

  test('with the flag, the tools work on another site, and the person is asked about scripts and mocks', async () => {
    await agent.visit('<p>Teas', agent.site.insecure);
    const questions = approveAll();
    for (const [name, input] of Object.entries(DEBUG_INPUTS))
      expect((await agent.call(name, input)).isError).toBeFalsy();
    expect(questions).toEqual([expect.stringContaining('6 * 7'), expect.stringContaining('*/unused')]);
    await agent.call('webmcp_mock', { off: true });
  });

  test('the person sees all of a script, and a no runs none of it', async () => {
    await agent.visit('<p>Teas');
    const questions = answerElicitations(agent.client, 'decline', 'accept');
    await failure(`/* ${'tea '.repeat(2000)} */ document.title = 'ran'`);
    expect(questions[0]).toContain("document.title = 'ran'");
    expect(await resultOf('document.title')).toBe('""');
  });

  test('a loop after an await is ended at the time limit, and the page keeps its state', async () => {
    await agent.visit('<p>Teas');
    expect(await failure(`window.kept = 1; ${IDLE} for (;;);`)).toContain('time limit');
    expect(await resultOf('kept')).toBe('1');
  });

  test('a loop is ended that keeps the next document from coming, and one that opens dialogs', async () => {
    await agent.visit('<p>Teas');
    const slow = agent.site.page((_, response) => setTimeout(() => response.end(), 100));
    const block = `const request = new XMLHttpRequest(); request.open('GET', '${slow}', false); request.send();`;
    await failure(`location.href = '${agent.site.page('<title>Next</title>')}'; for (;;) { ${block} }`);
    await expect.poll(() => agent.text('webmcp_evaluate', { script: 'document.title' })).toContain('"Next"');
    await failure(`${IDLE} for (;;) alert()`);
    expect(await resultOf('1')).toBe('1');
  });

  test('a script that waits at the time limit does not go on later', async () => {
    await agent.visit('<p>Teas');
    expect(await failure('await new Promise((resolve) => (window.go = resolve)); window.late = 1')).toContain(
      'time limit',
    );
    expect(await resultOf('go(); await new Promise((resolve) => setTimeout(resolve)); window.late')).toBe('undefined');
  });
});
