import { transformSync } from 'esbuild';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findPositions, formatPosition, MAX_SOURCE_MAP_SIZE, replacePositions } from '../../src/core/source-maps.js';
import { shortenStack } from '../../src/core/stack-trace.js';
import { native, tool } from '../support/pages.js';
import { counted } from './calls.js';
import { click, sharedAgent } from './steps.js';

const agent = sharedAgent([], { reusesTab: true });

const SOURCE = `interface Cart {
  items: number[];
}
globalThis.total = (cart: Cart) => {
  return cart.items.length;
};`;
const PLACE = 'src/cart.ts:5:15)';
const { code, map } = transformSync(SOURCE, { loader: 'ts', minify: true, sourcemap: true, sourcefile: 'src/cart.ts' });
const INLINE = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
const json = (body) => ({ type: 'application/json', body });

/** Opens a page whose button throws in a script with this source map, and returns the script's address. */
async function visitWithMap(mapUrl, { headers, html = '' } = {}) {
  const url = agent.site.page({ type: 'text/javascript', body: `${code}//# sourceMappingURL=${mapUrl}` });
  await agent.visit({ headers, body: `<script src="${url}"></script><button onclick="total()">Pay</button>${html}` });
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
  for (const mapUrl of ['/missing.map', agent.site.page(json(map.padEnd(MAX_SOURCE_MAP_SIZE + 1))), malformed.url]) {
    const url = await visitWithMap(mapUrl);
    const answers = [await agent.act(click('Pay')), await agent.text('webmcp_read_console')];
    for (const answer of answers) expect(answer).toContain(`${url}:1:`);
    expect([...answers, await agent.text('webmcp_read_network')].join()).not.toContain(mapUrl);
  }
  expect(malformed.requests).toHaveLength(1);
});

test('the positions of a stack trace are found and replaced, and nothing around them', () => {
  const number = fc.integer({ min: 1, max: 999_999 });
  const url = fc.oneof(fc.webUrl({ withQueryParameters: true }), fc.constant('webpack-internal:///(app)/./a.js'));
  const call = fc.record({
    position: fc.record({ url: url.filter((each) => !/:\d+:\d+\)/.test(each)), line: number, column: number }),
    form: fc.constantFrom('    at #', '    at async Tea.brew (#)'),
  });
  fc.assert(
    fc.property(fc.array(call), (calls) => {
      const stack = (textOf) => calls.map(({ position, form }) => form.replace('#', () => textOf(position))).join('\n');
      expect(findPositions(stack(formatPosition))).toEqual(calls.map(({ position }) => position));
      const originals = new Map(calls.map(({ position }) => [formatPosition(position), '$& a.ts']));
      expect(replacePositions(stack(formatPosition), originals)).toBe(stack(() => '$& a.ts'));
    }),
    { numRuns: 30 },
  );
});

test("the application's calls win over a library's, but for the one that threw", () => {
  const call = (file) => `    at run (http://localhost/${file}:1:2)`;
  const [library, own] = [call('node_modules/.vite/deps/react.js'), call('src/a.js')];
  const shortened = (...calls) =>
    shortenStack(['Error: no', ...calls].join('\n'))
      .split('\n')
      .slice(1);
  expect(shortened(...Array(8).fill(library), own, library)).toEqual([library, own]);
  expect(shortened(...Array(8).fill(library))).toHaveLength(5);
});
