import { readFileSync } from 'node:fs';

const from = 'src/wordpress';
const outdir = 'dist/playground';
const [beforeScript, afterScript] = readFileSync(`${from}/plugin/template.php`, 'utf8').split('\n/* script.ts */\n');

export default [
  {
    entryPoints: [
      { in: `${from}/shell/main.tsx`, out: 'shell' },
      { in: `${from}/shell/ui/shell.css`, out: 'shell' },
      { in: `${from}/shell/index.html`, out: 'index' },
      { in: `${from}/worker/main.ts`, out: 'worker' },
      { in: `${from}/plugin/playground-settings.php`, out: 'playground-settings' },
    ],
    outdir,
    format: 'esm',
    loader: { '.html': 'copy', '.php': 'copy' },
  },
  { entryPoints: [`${from}/service-worker.ts`], outdir, format: 'iife' },
  // The plugin is one file, with its script inside.
  {
    entryPoints: [`${from}/plugin/script.ts`],
    outfile: `${outdir}/pagewire-webmcp.php`,
    format: 'iife',
    banner: { js: beforeScript },
    footer: { js: afterScript },
  },
];
