export default [
  { entryPoints: ['src/page/entries/script.ts'], outfile: 'dist/pagewire.page.js', format: 'iife' },
  { entryPoints: ['src/page/entries/injected.ts'], outdir: 'dist', format: 'iife', globalName: 'injected' },
  {
    entryPoints: ['src/page/entries/before-injection.ts', 'src/injected/entries/*.ts'],
    entryNames: '[name]',
    outdir: 'dist',
    format: 'iife',
    globalName: 'bundle',
  },
  {
    entryPoints: { page: 'src/page/entries/library.ts', react: 'src/page/entries/react.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    chunkNames: 'page-[hash]',
    external: ['react'],
    // A site's own bundler minifies what it keeps.
    minify: false,
  },
];
