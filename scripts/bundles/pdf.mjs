const from = 'src/drivers/cdp/pdf/worker';

export default [
  {
    // unpdf has PDF.js inside it without that library's licence, so the build would not find it.
    entryPoints: { worker: `${from}/main.ts`, 'PDFJS-LICENSE': `${from}/PDFJS-LICENSE.txt` },
    outdir: 'dist/pdf',
    platform: 'node',
    format: 'esm',
    loader: { '.txt': 'copy' },
  },
];
