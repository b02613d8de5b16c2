export default [
  { entryPoints: ['src/page/script.ts'], outfile: 'dist/pagewire.page.js', format: 'iife' },
  {
    entryPoints: { page: 'src/page/index.ts', react: 'src/page/react.ts' },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    chunkNames: 'page-[hash]',
    external: ['react'],
    // A site's own bundler minifies what it keeps.
    minify: false,
  },
];
