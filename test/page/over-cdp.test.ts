import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { BROWSER_FLAGS, connectMcp } from '../support/pagewire.js';
import { startSite } from '../support/site.js';
import { HELPERS, SCRIPT } from './support.js';

describe.each([
  ['WebMCP on', 'origin', []],
  ['WebMCP off', 'origin', ['--browser-arg=--disable-features=WebMCP']],
  ['a plain-http host', 'insecure', []],
])("the library in pagewire's own browser, with %s", (_, where, flags) => {
  let site;
  let mcp;
  beforeAll(async () => {
    site = await startSite();
    mcp = await connectMcp([], { browserFlags: [...BROWSER_FLAGS, ...flags] });
  });
  afterAll(() => mcp.close().then(site.close));

  test("lists each tool once, a frame's too, and calls it once", async () => {
    const head = (more = '') => SCRIPT.replace('src', `data-allow-insecure ${more} src`) + HELPERS;
    const child = site.page(
      `${head(`data-offer-to="${site[where]}"`)}<script>let runs = 0; add('framed', () => ++runs)</script>`,
      where === 'origin' ? site.otherSite : site.insecure,
    );
    await mcp.open(
      site.page(
        `${head()}<iframe allow="tools" src="${child}"></iframe><form toolname=draft tooldescription=d><input name=q><button>Go</button></form>
        <script>
          pagewire.followFrame(document.querySelector('iframe'), { from: ['${new URL(child).origin}'] });
          navigator.modelContext.registerTool(tool('old', () => { throw new Error('No stock') }));
          add('mirrors', async () => (await document.modelContext.getTools()).filter((each) => each.name === 'framed' && each.window === window).length);
        </script>`,
        site[where],
      ),
    );
    await expect.poll(() => mcp.text('mirrors')).toBe('1');
    await mcp.call('webmcp_list_tools');
    await expect.poll(mcp.names).toEqual(['draft', 'framed', 'mirrors', 'old']);
    expect([await mcp.text('framed'), await mcp.text('framed'), await mcp.text('old')]).toEqual(['1', '2', 'No stock']);
    expect(await mcp.text('draft', { q: 'tea' })).toMatch(/submit/);
  });
});
