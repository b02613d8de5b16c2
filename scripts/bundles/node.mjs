export default [
  {
    entryPoints: ['src/page/entries/injected.ts'],
    outfile: 'dist/injected.js',
    format: 'iife',
    globalName: 'injected',
  },
  {
    entryPoints: { index: 'src/index.ts', cli: 'src/cli/main.ts' },
    outdir: 'dist',
    platform: 'node',
    format: 'esm',
    // Each command loads only its own chunks, which keeps start-up short.
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    // Bundled CommonJS libraries still require Node's own modules.
    banner: {
      js: "import{createRequire as _requireFrom}from'node:module';const require=_requireFrom(import.meta.url);",
    },
  },
];
