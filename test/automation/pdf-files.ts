// PDFs with what a browser can't print: form fields, encryption, odd fonts and odd drawing orders.

const HELVETICA = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>';

/** The operators that draw ASCII text at a point. */
export const textAt = (x, y, text, size = 12) => `BT /F1 ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;

/** A PDF of these pages. Each is its content stream, or `{ content, filter, entries, font }`. */
export function buildPdf(pages, { trailer = '' } = {}) {
  const kids = pages.map((_, index) => `${3 + 2 * index} 0 R`).join(' ');
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Kids [${kids}] /Count ${pages.length} >>`,
    ...pages.flatMap((page, index) => {
      const { content, filter = '', entries = '', font = HELVETICA } = page.content ? page : { content: page };
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Contents ${4 + 2 * index} 0 R
          /Resources << /Font << /F1 ${font} >> >> ${entries} >>`,
        `<< /Length ${content.length} ${filter} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let file = '%PDF-1.7\n';
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${`${file.length}`.padStart(10, '0')} 00000 n \n`;
    file += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF\n`;
  return Buffer.from(file + table + end, 'latin1');
}

export const pdfSaying = (text) => buildPdf([textAt(50, 700, text)]);

/** The empty password does not match these keys. */
export const ENCRYPTED_PDF = buildPdf([textAt(50, 700, 'Secret')], {
  trailer: `/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <${'ab'.repeat(32)}> /U <${'cd'.repeat(32)}> >>`,
});
