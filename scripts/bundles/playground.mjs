import { readFileSync } from 'node:fs';

const from = 'src/apps/playground';
const outdir = 'dist/playground';
const template = readFileSync(`${from}/plugin/template.php`, 'utf8');
const [beforeScript, afterScript] = template.split(/\r?\n\/\* script\.ts \*\/\r?\n/);

export default [
  {
    entryPoints: [
      { in: `${from}/shell/main.tsx`, out: 'shell' },
      { in: `${from}/shell/ui/shell.css`, out: 'shell' },
      { in: `${from}/shell/index.html`, out: 'index' },
      { in: `${from}/worker/main.ts`, out: 'worker' },
    ],
    outdir,
    format: 'esm',
    loader: { '.html': 'copy', '.php': 'text' },
  },
  {
    entryPoints: [
      { in: `${from}/service-worker.ts`, out: 'service-worker' },
      { in: `${from}/in-site/main.ts`, out: 'in-site' },
      { in: `${from}/plugin/script.ts`, out: 'webmcp' },
    ],
    outdir,
    format: 'iife',
  },
  // The DOM driver runs this in a site's documents, where there is no debugger.
  { entryPoints: ['src/injected/dom/injected-script.ts'], outdir, format: 'iife', globalName: 'bundle' },
  // The plugin is one file, with its script inside.
  {
    entryPoints: [`${from}/plugin/script.ts`],
    outfile: `${outdir}/pagewire-webmcp.php`,
    format: 'iife',
    banner: { js: beforeScript },
    footer: { js: afterScript },
  },
];
