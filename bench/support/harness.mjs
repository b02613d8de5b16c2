// The tests' own helpers, which are TypeScript files and so have to be bundled first.
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const outfile = '.cache/harness.mjs';
const contents = ['chromium', 'extension', 'heap', 'pages', 'pagewire', 'serve', 'site']
  .map((name) => `export * from './${name}.ts';`)
  .join('');
const stdin = { contents, resolveDir: 'test/support' };
await build({ stdin, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });

export const {
  CHROMIUM,
  connectMcp,
  freePort,
  HEAP_PROBE,
  installExtension,
  memoryOf,
  native,
  OFFLINE_FLAGS,
  script,
  tool,
  launchChromium,
  MCP_CLIENTS,
  startServe,
  startSite,
  textOf,
} = await import(pathToFileURL(outfile));
