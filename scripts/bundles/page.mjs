import { squeeze } from '../squeeze.mjs';

/** Members that never leave the script: not to the page, not over a wire, and not to another copy of the library. */
const PRIVATE_MEMBERS =
  /^(announcesChanges|choices|controls?|emit|fingerprint|home|isList|life|onChange|refresh|windowOf|withdraw)$/;

export default [
  {
    entryPoints: ['src/page/entries/script.ts'],
    outfile: 'dist/pagewire.page.js',
    format: 'iife',
    mangleProps: PRIVATE_MEMBERS,
    plugins: [squeeze],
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
