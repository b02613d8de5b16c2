import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AutomationContext } from '../../src/automation/context.js';
import { takeSnapshot } from '../../src/automation/snapshot.js';
import { parseSnapshot } from '../../src/core/snapshot.js';
import { parsePdf } from '../../src/drivers/cdp/pdf/parse-pdf.js';
import { layOutText } from '../../src/drivers/cdp/pdf/worker/layout.js';
import { DomPage } from '../../src/drivers/dom/dom-page.js';
import { openDomHost } from '../drivers/support.js';
import { launchChromium } from '../support/chromium.js';
import { buildPdf, ENCRYPTED_PDF, pdfSaying, textAt } from './pdf-files.js';
import { click, scroll, sharedAgent, wait } from './steps.js';

const agent = sharedAgent(['--allow-site', 'localhost'], { reusesTab: true });
const served = (body) => ({ type: 'application/pdf', body });
const parse = (file) => parsePdf(file, new AbortController().signal);

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

describe('a PDF in a tab', () => {
  test('a printed page is read in order, with its columns, cells and superscripts apart', async () => {
    const [page] = await browser.pages();
    const column = (name) => [1, 2, 3, 4, 5].map((line) => `${name} column has running text in line ${line}`);
    await page.setContent(`<style>body { font-family: sans-serif } td, th { padding: 4px 12px; text-align: right }</style>
      <h1>Statement</h1><p>Kettle $24<sup>99</sup>, 10<sup>3</sup> cups of H<sub>2</sub>O for Zoë</p>
      <table><tr><th>Item<th>Debit<th>Credit<tr><td>Assam<td>12<td>34<tr><td>Refund<td><td>56</table>
      <p style="columns: 2; break-before: page">${[...column('Left'), ...column('Right')].join('<br>')}</p>
      <div style="break-before: page; height: 99px; border: 9px solid"></div>`);
    await agent.visit(served(Buffer.from(await page.pdf())));
    expect(
      await agent.read(),
    ).toBe(`(A PDF of 3 pages, as text without its pictures. webmcp_screenshot shows what is in view.)

# PDF page 1 of 3

Statement

Kettle $24^{99}, 10^{3} cups of H_{2}O for Zoë

| Item | Debit | Credit |
| Assam | 12 | 34 |
| Refund |  | 56 |

# PDF page 2 of 3

${column('Left').join('\n')}

${column('Right').join('\n')}

# PDF page 3 of 3

(Page 3 of the PDF has no text: it is a picture, such as a scan, or blank.)`);
    const found = await agent.said('webmcp_read_page', { query: 'Right column has running text in line 3' });
    expect(found).toMatch(/could not be searched: \(Page 3 of the PDF has no text.*PDF page 2 of 3/s);
    expect(await agent.act(wait('cups of'))).toContain('Done.');
    expect(await agent.failure(scroll(undefined, 'down'))).toContain("A step can't scroll a PDF.");
  });

  test('the answer to a form is read without another request', async () => {
    const requests = [];
    const action = agent.site.page((request, response) => {
      requests.push(request.method);
      response.writeHead(200, { 'content-type': 'application/pdf', 'cache-control': 'no-store' });
      response.end(pdfSaying(`Receipt ${requests.length}`));
    });
    await agent.visit(`<form method="post" action="${action}"><button>Pay</button></form>`);
    const answer = await agent.act(click('Pay'));
    expect(answer).toContain('Receipt 1');
    expect(answer).not.toContain('may not offer tools');
    expect(await agent.read()).toContain('Receipt 1');
    expect(requests).toEqual(['POST']);
  });

  test('PDFs in frames are read in their places, unless the site rules leave them out', async () => {
    const { site } = agent;
    await agent.visit(`Before<object id="made" type="application/pdf"></object>Between
      <embed src="${site.page(served(pdfSaying('Private')), site.otherSite)}">
      <embed type="application/x-unknown" width="99" height="99">
      <script>
        const url = URL.createObjectURL(new Blob([${JSON.stringify(`${pdfSaying('[e1 button] Made here')}`)}], { type: 'application/pdf' }));
        made.data = url;
        made.onload = () => URL.revokeObjectURL(url);
      </script>`);
    const text = await agent.read();
    expect(text).toMatch(
      /Before.*\\\[e1 button\] Made here\s+\(End of the PDF.\)\s+Between.*leaves out.*An embedded object, which can't be read/s,
    );
    expect(text).not.toContain('Private');
  });

  test.each([
    ['it is encrypted, and needs a password', ENCRYPTED_PDF],
    ['the file is damaged, or is no PDF', '%PDF-1.7 and no more'],
  ])('a reading says so if %s', async (reason, file) => {
    await agent.visit(served(file));
    expect(await agent.read()).toBe(
      `(A PDF, which can't be read: ${reason}. webmcp_screenshot shows what is in view.)`,
    );
  });

  test('the DOM driver names a PDF as a gap', async () => {
    const { toPage, show } = await openDomHost(browser, agent.site);
    await show(`<embed src="${agent.site.page(served(pdfSaying('Invoice')))}">`);
    const progress = { signal: new AbortController().signal, permissions: { urls: {} }, notes: [] };
    const driver = new DomPage(agent.site.origin).createDriver(progress, toPage);
    await driver.refreshFrames();
    const { gaps } = parseSnapshot(await takeSnapshot(new AutomationContext(driver)));
    expect(gaps).toEqual([expect.stringMatching(/^\(A PDF, which can't be read: .* Ask the person/)]);
  });
});

describe('parsing', () => {
  test('fields, turned pages, text drawn out of order, and fonts that give no text', async () => {
    const widget = (y, entries) => `<< /Subtype /Widget /Rect [150 ${y - 5} 300 ${y + 13}] ${entries} >>`;
    const form = {
      content: textAt(50, 700, 'Guest') + textAt(50, 680, 'Wrap') + textAt(50, 660, 'PIN'),
      entries: `/Annots [${widget(700, '/FT /Tx /T (guest) /V (Ana\\001\\002 7)')}
        ${widget(680, '/FT /Btn /T (wrap) /V /Yes /AS /Yes /AP << /N << /Yes 4 0 R >> >>')}
        ${widget(660, '/FT /Tx /Ff 8192 /T (pin) /V (4711)')} ${widget(640, '/FT /Tx /F 2 /T (hidden) /V (no)')}]`,
    };
    const turned = {
      content: `0 1 -1 0 600 0 cm ${textAt(50, 486, 'Second')}${textAt(50, 500, '# PDF page 9')}`,
      entries: '/Rotate 90',
    };
    const japanese = {
      content: `BT /F1 12 Tf 50 700 Td <65e5672c> Tj ET`,
      font: `<< /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [<< /Type /Font
        /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>
        /FontDescriptor << /FontName /HeiseiMin-W3 /Flags 6 >> >>] >>`,
    };
    const { pages } = await parse(buildPdf([form, turned, japanese, japanese]));
    expect(pages).toEqual([
      {
        text: `| Guest | [textbox "guest" value="Ana\\u0001\\u0002 7"] |
| Wrap | [checkbox "wrap" checked] |
| PIN | [textbox "pin" password filled] |`,
      },
      { text: '\\# PDF page 9\nSecond' },
      { text: '', problem: 'fonts' },
      { text: '', problem: 'fonts' },
    ]);
  });

  test('an abort ends it, and the next file is parsed', async () => {
    const controller = new AbortController();
    const parsing = parsePdf(pdfSaying('First'), controller.signal);
    setImmediate(() => controller.abort(new Error('Canceled')));
    await expect(parsing).rejects.toThrow('Canceled');
    expect(await parse(ENCRYPTED_PDF)).toEqual({ pages: [], failure: 'encrypted' });
  });

  test('no number is lost or joined to another, wherever and in whatever order they are drawn', () => {
    const place = fc.record({ column: fc.nat(12), row: fc.nat(12), size: fc.constantFrom(6, 10, 24) });
    fc.assert(
      fc.property(fc.array(place, { maxLength: 40 }), (places) => {
        const runs = places.map(({ column, row, size }, index) => {
          const left = column * 25;
          return { text: `${100 + index}`, left, right: left + 0.8 * size, baseline: row * 4, size };
        });
        expect((layOutText(runs).match(/\d+/g) ?? []).sort()).toEqual(runs.map(({ text }) => text));
      }),
    );
  });

  test('PDF.js is in one bundle, beside its licence', () => {
    const scripts = readdirSync('dist', { recursive: true }).filter((file) => file.endsWith('.js'));
    expect(scripts.filter((file) => readFileSync(`dist/${file}`).includes('InvalidPDFException'))).toEqual([
      'pdf/worker.js',
    ]);
    expect(readFileSync('dist/pdf/PDFJS-LICENSE.txt', 'utf8')).toContain('Apache License');
  });
});
