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

/** marked's last lines set up its HTML renderer, which keeps it in a bundle that needs only the lexer. */
const lexerOnly = {
  name: 'lexer-only',
  setup(build) {
    build.onLoad({ filter: /marked\.esm\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /var \w+=new \w+;function .*export\{.*?(\w+ as Lexer).*?(\w+ as Tokenizer).*/,
        'export{$1,$2}',
      ),
    }));
  },
};
const plugins = [minifiedCss, lexerOnly];

export default [
  { entryPoints: ['src/ui/chat/script.ts'], outfile: 'dist/pagewire.chat.js', format: 'iife', plugins },
  {
    // One copy of the loop serves both, so that a provider's errors are the ones that the element knows.
    entryPoints: { agent: 'src/fronts/agent/index.ts', chat: 'src/ui/chat/index.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    chunkNames: 'agent-[hash]',
    plugins,
  },
];
