export default [
  {
    entryPoints: { index: 'src/index.ts' },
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
