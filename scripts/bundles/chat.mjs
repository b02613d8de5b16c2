import { readFileSync } from 'node:fs';
import { transform } from 'esbuild';

/** The style sheet travels as a string, which the minifier would otherwise leave as it is. */
const minifiedCss = {
  name: 'minified-css',
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { code } = await transform(readFileSync(path), { loader: 'css', minify: true });
      return { contents: code, loader: 'text' };
    });
  },
};

const plugins = [minifiedCss];

export default [
  { entryPoints: ['src/apps/chat/script.ts'], outfile: 'dist/pagewire.chat.js', format: 'iife', plugins },
  {
    // One copy of the loop serves both, so that a provider's errors are the ones that the element knows.
    entryPoints: { agent: 'src/fronts/agent/index.ts', chat: 'src/apps/chat/index.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    chunkNames: 'agent-[hash]',
    plugins,
  },
];
