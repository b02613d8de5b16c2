// Readings beside Chromium's own layout snapshot and accessibility tree. WordPress's are in the playground's tests.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { launchChromium } from '../support/chromium.js';
import { script } from '../support/pages.js';
import { connectMcp } from '../support/pagewire.js';
import { differencesBetween, readAllParts, readAtRest, viewOf } from '../support/second-opinion.js';
import { startSite } from '../support/site.js';
import { pageOf, samplePieces } from './generated-pages.js';
import { click, fill, wait, withPageAccess } from './steps.js';

let browser;
let tab;
let site;
let agent;

beforeAll(async () => {
  site = await startSite();
  browser = await launchChromium({
    args: ['--force-prefers-reduced-motion'],
    defaultViewport: null,
    networkEnabled: false,
  });
  [tab] = await browser.pages();
  await tab.goto(site.page('First'));
  agent = withPageAccess(
    await connectMcp(['--cdp', browser.wsEndpoint(), '--page-access', 'act'], { browserFlags: [] }),
  );
});
afterAll(async () => {
  await agent?.close();
  await browser?.close();
  site?.close();
});

const read = (input) => agent.said('webmcp_read_page', input);

/** For a page with no scripts, which is at rest once it has loaded. */
async function readStill(html) {
  await tab.goto(site.page(html));
  return { reading: await readAllParts(read), view: await viewOf(tab.mainFrame()) };
}

async function expectAgreementAfter(...steps) {
  await agent.act(...steps);
  const { view, reading } = await vi.waitUntil(() => readAtRest(tab.mainFrame(), read), { timeout: 20_000 });
  expect(view.words.length).toBeGreaterThan(3);
  expect(differencesBetween(view, reading), reading).toEqual([]);
}

/** Shows a page that runs this module, with the styles that it imports. */
async function openModule(contents, html) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: 'test/automation' },
    bundle: true,
    jsx: 'automatic',
    define: { 'process.env.NODE_ENV': '"production"' },
    loader: { '.ttf': 'empty' },
    outfile: 'module.js',
    write: false,
  });
  const tags = outputFiles.map(({ path, text: body }) =>
    path.endsWith('.css')
      ? `<link rel="stylesheet" href="${site.page({ type: 'text/css', body })}">`
      : `<script defer src="${site.page({ type: 'text/javascript', body })}"></script>`,
  );
  await tab.goto(site.page(tags.reverse().join('') + html));
}

describe('the comparison itself', () => {
  let view;
  let reading;
  beforeAll(async () => {
    ({ view, reading } = await readStill(`<style>.sale::after { content: ' reduced' }</style>
      <p class="sale">Sencha tea, green tea</p><ol start="7"><li>Pour</ol><p>24<sup>99</sup></p>
      <p hidden>undisplayed</p><p style="opacity:0">transparent</p><p style="color:#fff">white</p>
      <p style="position:absolute;left:-999px">away</p><p style="height:0;overflow:hidden">flat</p>
      <button>Buy<span style="position:absolute;clip:rect(0,0,0,0)"> spoken</span></button><input aria-label="Guest" value="Ana">
      <input type="checkbox"><input type="checkbox"><div><template shadowrootmode="open">shadowed</template></div>
      <iframe srcdoc="framed"></iframe><iframe style="opacity:0" srcdoc="faded"></iframe>`));
  });

  test('finds nothing in a true reading', () => {
    expect(differencesBetween(view, reading)).toEqual([]);
  });

  test.each(['Sencha', 'tea', 'reduced', '7', 'Ana', 'shadowed', 'framed'])('finds that "%s" was dropped', (word) => {
    expect(differencesBetween(view, reading.replace(new RegExp(`\\b${word}\\b`), ''))).toEqual([
      expect.stringContaining(`Missing word "${word.toLowerCase()}"`),
    ]);
  });

  test.each(['undisplayed', 'transparent', 'white', 'away', 'flat', 'spoken', 'faded'])(
    'finds that "%s" was added',
    (word) => {
      expect(differencesBetween(view, `${reading}\n${word}`)).toEqual([`Hidden word "${word}" in: ${word}`]);
    },
  );

  test("finds a hidden word in a control's name", () => {
    expect(differencesBetween(view, reading.replace('"Buy', '"Buy undisplayed'))).toEqual([
      expect.stringContaining('Hidden word "undisplayed"'),
    ]);
  });

  test.each([
    ['button', 'Buy'],
    ['checkbox', ''],
  ])('finds that a %s was dropped, though its words are there', (role, words) => {
    expect(differencesBetween(view, reading.replace(new RegExp(`\\[e\\d+ ${role}.*?\\]`), words))).toEqual([
      expect.stringContaining(`Missing ${role}`),
    ]);
  });

  test('finds two numbers that were joined', () => {
    expect(differencesBetween(view, reading.replace('24^{99}', '2499'))).toContain('Joined numbers "2499" in: 2499');
  });
});

describe('generated pages', () => {
  const [PAGES, PIECES] = [6, 40];
  const pieces = samplePieces({ numRuns: (PAGES + 2) * PIECES });
  const page = (index) => pageOf(pieces.slice(index * PIECES, (index + 1) * PIECES));

  test.each(Array.from({ length: PAGES }, (_, index) => index))('page %i', async (index) => {
    const { view, reading } = await readStill(page(index));
    for (const sight of ['seen', 'hidden']) expect(view.words.map((word) => word.sight)).toContain(sight);
    expect(differencesBetween(view, reading)).toEqual([]);
  });

  test('in a frame of the same origin, and in one of another site', async () => {
    const sources = [site.page(page(PAGES)), site.page(page(PAGES + 1), site.otherSite)];
    const frames = sources.map((source) => `<iframe src="${source}" width="1000" height="300"></iframe>`);
    const { view, reading } = await readStill(frames.join(''));
    expect(new Set(view.words.map(({ node }) => node.document)).size).toBe(2);
    expect(differencesBetween(view, reading)).toEqual([]);
  });
});

describe('real libraries', () => {
  const ROOT = '<div id="root"></div>';

  test("Material UI's form, suggestions, menu and dialog", async () => {
    await openModule(`import './fixtures/widgets.tsx'`, ROOT);
    await expectAgreementAfter(wait('Gift wrap'));
    await expectAgreementAfter(fill('Tea', 'kee'), wait('Keemun Hao Ya'));
    await expectAgreementAfter(click('Account'), click('More'), wait('Close account'));
    await expectAgreementAfter(click('Close account'), wait('Close your account?'));
  });

  test("react-window's lists and grid", async () => {
    await openModule(`import './fixtures/windowed-list.tsx'`, ROOT);
    await expectAgreementAfter(wait('Parcel 1'));
  });

  test('ag-grid, with a pinned column, a group, a selection and pages', async () => {
    const body = readFileSync('node_modules/ag-grid-community/dist/ag-grid-community.min.noStyle.js');
    await tab.goto(
      site.page(`<script src="${site.page({ type: 'text/javascript', body })}"></script>
        <div id="grid" style="height:400px;width:900px"></div>
        ${script(`agGrid.createGrid(grid, {
          animateRows: false,
          pagination: true,
          rowSelection: { mode: 'multiRow' },
          columnDefs: [{ headerName: 'Stock', children: [{ field: 'tins' }, { field: 'price', sort: 'asc' }] }, { field: 'tea', pinned: 'left' }],
          rowData: Array.from({ length: 50 }, (_, n) => ({ tea: 'Blend ' + n, tins: 100 + n, price: 900 - n })),
        })`)}`),
    );
    await expectAgreementAfter(wait('Blend 49'));
  });

  test('Monaco, CodeMirror 5 and 6, and Ace', async () => {
    await openModule(
      `import * as monaco from 'monaco-editor/editor';
      import { basicSetup, EditorView } from 'codemirror';
      import CodeMirror from 'codemirror5';
      import 'codemirror5/lib/codemirror.css';
      import { edit } from 'ace-code';
      const [first, second, third, fourth] = document.querySelectorAll('div');
      const textOf = (name, from) => Array.from({ length: 4 }, (_, n) => name + ' = ' + (from + n)).join('\\n');
      self.MonacoEnvironment = { getWorker: () => new Worker('data:text/javascript,') };
      monaco.editor.create(first, { value: textOf('assam', 100) }).render(true);
      new EditorView({ doc: textOf('keemun', 200), parent: second, extensions: [basicSetup] });
      CodeMirror(third, { value: textOf('sencha', 300), lineNumbers: true }).setSize(null, 120);
      edit(fourth, { value: textOf('oolong', 400) }).renderer.updateFull(true);
      document.body.append('Ready');`,
      '<div style="height:120px"></div>'.repeat(4),
    );
    await expectAgreementAfter(wait('Ready'));
  });
});
